#include "container/template_encoder.h"

#include "container/chunk_format.h"
#include "container/varint.h"

namespace replay {

TemplateEncoder::TemplateEncoder(Compression compression) : records_(Schema(), compression) {}

std::uint32_t TemplateEncoder::idOf(std::span<const TemplatePiece> pieces) {
  std::string text;
  std::string slots;
  for (const TemplatePiece& piece : pieces) {
    text += asText(piece.text);
    if (piece.scan == Scan::End) break;
    text += static_cast<char>(piece.slot);
    slots += text.back();
  }
  const auto [entry, isNew] = ids_.try_emplace(text, templates_.size());
  if (!isNew) return entry->second;
  templateBytes_ += text.size();
  // Templates that start alike and have the same slots are taken for one kind of command, with
  // other flags or names. They share a table, so that each of its fields is one column.
  constexpr std::size_t kindBytes = 12;
  const auto table = tables_.try_emplace(text.substr(0, kindBytes) + slots, tables_.size()).first;
  templates_.push_back({&entry->first, table->second});
  return entry->second;
}

std::uint32_t TemplateEncoder::learn(Bytes text) {
  json_.findMember(asText(text.first(text.size() - 1)), {});
  const std::span pieces = maker_.split(text);
  if (maker_.hasChangedRules()) matcher_.clear();
  if (pieces.empty()) return TemplateMatcher::none;
  matcher_.add(pieces, idOf(pieces));
  return matcher_.match(words_);
}

void TemplateEncoder::addAsText(const Command& command) {
  if (command.payload.size() > limits::payloadBytes) wire::tooLarge();
  json_.findMember(asText(command.payload), {});
  scratch_.clear();
  storeLittle<std::uint16_t>(scratch_.extend(chunk::templateNumberBytes), 0);
  scratch_.append(command.payload);
  records_.addText(command.source, 0, scratch_.bytes());
}

void TemplateEncoder::add(std::uint32_t tick, std::span<const Command> commands) {
  if (commands.empty()) return;
  for (const Command& command : commands) {
    std::uint32_t id = TemplateMatcher::none;
    if (command.payload.size() <= TemplateMatcher::longestText &&
        used_.size() < chunk::mostTemplates) {
      const Bytes text = matcher_.load(command.payload);
      id = matcher_.match(words_);
      if (id == TemplateMatcher::none) id = learn(text);
    }
    if (id == TemplateMatcher::none) {
      addAsText(command);
      continue;
    }
    Template& found = templates_[id];
    if (found.number == 0) {
      used_.push_back(id);
      found.number = used_.size();
    }
    const std::span record = matcher_.record();
    storeLittle(record.data(), found.number);
    if (record.size() > chunk::longestRow) {
      records_.addText(command.source, found.table, record);
      continue;
    }
    // The record's buffer is longer than a row's room, so copies of one size will do.
    std::uint8_t* row = records_.addRow(command.source, found.table, record.size());
    std::size_t at = 0;
    do {
      std::memcpy(row + at, record.data() + at, ChunkEncoder::spareBytes);
    } while ((at += ChunkEncoder::spareBytes) < record.size());
  }
  records_.endTick(tick, commands.size());
}

ChunkEncoder::Encoded TemplateEncoder::finish(Tick firstTick, std::uint32_t ticks) {
  scratch_.clear();
  scratch_.append(chunk::templateCodec);
  appendVarint(scratch_, used_.size());
  for (const std::uint32_t id : used_) {
    scratch_.append(asBytes(*templates_[id].text));
    templates_[id].number = 0;
  }
  used_.clear();
  const std::array seams = {words_.store(scratch_), scratch_.size()};
  words_.clear();
  // Commands with no common shape make new templates and fields without end.
  constexpr std::size_t mostFields = 1 << 14;
  if (templateBytes_ > limits::mebibyte || maker_.fieldCount() > mostFields) {
    templates_.clear();
    ids_.clear();
    templateBytes_ = 0;
    tables_.clear();
    matcher_.clear();
    maker_ = {};
  }
  return records_.finish(firstTick, ticks, {scratch_.bytes(), seams});
}

}  // namespace replay
