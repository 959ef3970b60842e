#include "container/template_encoder.h"

#include "container/chunk_format.h"
#include "container/varint.h"

namespace replay {
namespace {

constexpr std::size_t firstTemplateSlots = 256;

bool isSlot(char byte) { return byte > 0 && byte <= static_cast<char>(chunk::Slot::Long); }

/// Whether a template that is valid JSON with some numbers is so with any. It may not be where a
/// slot is only a part of an escape or of a longer number.
bool holdsForAnyNumbers(std::string_view text) {
  const auto startsExponent = [](char a, char b) { return isSlot(a) && (b == 'e' || b == 'E'); };
  return text.find_first_of("\\0123456789") == std::string_view::npos &&
         std::adjacent_find(text.begin(), text.end(), startsExponent) == text.end();
}

}  // namespace

TemplateEncoder::TemplateEncoder(Compression compression)
    : records_(Schema(), compression), slots_(firstTemplateSlots) {}

std::string TemplateEncoder::textOf(const Template& each) const {
  std::string text(reinterpret_cast<const char*>(words_.data() + each.firstWord),
                   each.wordCount * sizeof(std::uint64_t));
  std::erase(text, '\0');
  return text;
}

void TemplateEncoder::placeInSlots(std::uint32_t position) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = templates_[position].hash >> 40 & mask;
  while (slots_[slot] != 0) slot = (slot + 1) & mask;
  slots_[slot] = position + 1;
}

TemplateEncoder::Template& TemplateEncoder::addTemplate(Bytes payload) {
  json_.findMember(asText(payload), {});
  const std::span words = splitter_.words();
  Template& added = templates_.emplace_back(Template{splitter_.hash(), splitter_.counts(),
                                                     static_cast<std::uint32_t>(words_.size()),
                                                     static_cast<std::uint32_t>(words.size())});
  words_.insert(words_.end(), words.begin(), words.end());
  const std::string text = textOf(added);
  added.holdsForAnyNumbers = holdsForAnyNumbers(text);

  // Templates that start alike and have the same slots are taken for one kind of command, with
  // other flags or names. They share a table, so that each of its fields is one column.
  constexpr std::size_t kindBytes = 12;
  std::string kind = text.substr(0, kindBytes);
  std::copy_if(text.begin(), text.end(), std::back_inserter(kind), isSlot);
  added.table = tables_.try_emplace(kind, tables_.size()).first->second;

  const auto count = static_cast<std::uint32_t>(templates_.size());
  const bool crowded = count > slots_.size() / 4;
  if (crowded) slots_.assign(2 * slots_.size(), 0);
  for (std::uint32_t position = crowded ? 0 : count - 1; position < count; ++position)
    placeInSlots(position);
  return added;
}

/// Checks the payload, and splits it.
inline TemplateEncoder::Template& TemplateEncoder::findOrAdd(Bytes payload) {
  splitter_.split(payload);
  const std::span words = splitter_.words();
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t slot = splitter_.hash() >> 40 & mask; slots_[slot] != 0;
       slot = (slot + 1) & mask) {
    Template& found = templates_[slots_[slot] - 1];
    if (found.hash != splitter_.hash() || found.counts != splitter_.counts() ||
        !std::ranges::equal(words, std::span(words_).subspan(found.firstWord, found.wordCount))) {
      continue;
    }
    if (!found.holdsForAnyNumbers) json_.findMember(asText(payload), {});
    return found;
  }
  return addTemplate(payload);
}

void TemplateEncoder::addAsText(const Command& command) {
  if (command.payload.size() > limits::payloadBytes) wire::tooLarge();
  json_.findMember(asText(command.payload), {});
  scratch_.clear();
  storeLittle<std::uint16_t>(scratch_.extend(chunk::templateNumberBytes), 0);
  scratch_.append(command.payload);
  records_.addPayload(command.source, 0, scratch_.bytes(), false);
}

void TemplateEncoder::add(std::uint32_t tick, std::span<const Command> commands) {
  if (commands.empty()) return;
  for (const Command& command : commands) {
    if (command.payload.size() > JsonSplitter::longestText ||
        used_.size() == chunk::mostTemplates) {
      addAsText(command);
      continue;
    }
    Template& found = findOrAdd(command.payload);
    if (found.number == 0) {
      used_.push_back(&found - templates_.data());
      found.number = used_.size();
    }
    const std::span record = splitter_.record();
    storeLittle(record.data(), found.number);
    records_.addPayload(command.source, found.table, record, record.size() <= chunk::longestRow);
  }
  records_.endTick(tick, commands.size());
}

ChunkEncoder::Encoded TemplateEncoder::finish(Tick firstTick, std::uint32_t ticks) {
  scratch_.clear();
  scratch_.append(chunk::templateCodec);
  appendVarint(scratch_, used_.size());
  for (const std::uint32_t position : used_) {
    scratch_.append(asBytes(textOf(templates_[position])));
    scratch_.append(0);
    templates_[position].number = 0;
  }
  used_.clear();
  // Free text makes new templates without end.
  constexpr std::size_t mostKeptWords = limits::mebibyte / 8;
  if (words_.size() > mostKeptWords) {
    templates_.clear();
    words_.clear();
    tables_.clear();
    slots_.assign(firstTemplateSlots, 0);
  }
  return records_.finish(firstTick, ticks, scratch_.bytes());
}

}  // namespace replay
