#include "convert/exporter.h"

#include <fmt/format.h>

#include <algorithm>

#include "container/record_checks.h"
#include "container/rollbacks.h"
#include "convert/formats.h"

namespace replay {
namespace {

/// Whether a value of `theirs` means the same when read as `ours`.
bool readsAs(const TypeTable& theirs, std::size_t theirIndex, const TypeTable& ours,
             std::size_t ourIndex) {
  const StructType& their = theirs.structs()[theirIndex];
  const StructType& our = ours.structs()[ourIndex];
  if (their.discriminantOffset != our.discriminantOffset) return false;
  return std::ranges::all_of(their.fields, [&](const FieldType& field) {
    const FieldType* match = our.find(field.name);
    if (match == nullptr) return false;
    FieldType renumbered = field;
    renumbered.type.index = match->type.index;
    const bool nested = field.type.kind == TypeKind::Struct || field.type.kind == TypeKind::Group;
    return renumbered == *match &&
           (!nested || readsAs(theirs, field.type.index, ours, match->type.index));
  });
}

bool contains(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

Exporter::Exporter(std::unique_ptr<Output> output, const Header& header, Capacity capacity,
                   std::function<void(const std::string&)> note)
    : output_(std::move(output)),
      capacity_(std::move(capacity)),
      note_(std::move(note)),
      order_(output_->name(), header.firstTick),
      normalise_(header.model.commandSchema),
      sources_(header.sources) {
  checkHeader(header);
}

void Exporter::write(const TickRecord& record) {
  Tick tick = record.tick - order_.advanceTo(record.tick);
  try {
    for (; tick < record.tick; ++tick) writeTick({.tick = tick});
    checkTick(record);
    sources_.insert(sources_.end(), record.joined.begin(), record.joined.end());
    writeTick(record);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::Io) throw;
    throw error.at(tick).in(output_->name());
  }
}

void Exporter::finish(const Ending& ending) try {
  order_.close();
  checkAttachments(ending.attachments);
  writeEnd(ending);
  flush();
  output_->commit();
} catch (const Error& error) {
  throw error.in(output_->name());
}

void Exporter::checkHeader(const Header& header) const {
  if (!contains(capacity_.models, header.model.name)) {
    cannotHold(capacity_.format,
               fmt::format("a replay of \"{}\", only one of \"{}\"", header.model.name,
                           capacity_.models.front()),
               "write .rply or .jsonl instead");
  }
  if (capacity_.commandSchema && !readsAs(header.model.commandSchema, *capacity_.commandSchema)) {
    cannotHold(capacity_.format,
               fmt::format("commands of this \"{}\" schema", header.model.commandSchema.name()),
               "use the schema that importing such a file gives");
  }
  refuseIf(header.startState.has_value(), "a start state");
  refuseIf(!capacity_.seed && header.seed != 0, "a seed");
  refuseIf(!capacity_.config && !header.config.empty() && header.config != "{}", "a config");
  for (const auto& [key, value] : header.metadata) {
    if (capacity_.metadata || contains(capacity_.metadataKeys, key)) continue;
    refuseIf(true, fmt::format("the metadata \"{}\"", key));
  }
  checkAttachments(header.attachments);
}

void Exporter::checkTick(const TickRecord& record) const {
  if (isPredicted(record)) {
    cannotHold(capacity_.format, "a tick that is only predicted",
               "cut the replay before it with `replay truncate`, or write .rply");
  }
  forEachKind<kind::Joins, kind::Hashes, kind::Attachments>([&]<typename Kind>(Kind each) {
    const bool fits = std::same_as<Kind, kind::TickLengths> && capacity_.tickLengths;
    if (!fits && !each.in(record).empty()) refuseIf(true, describeRecord<Kind>(each.in(record)[0]));
  });
  for (const Hash& hash : record.hashes) {
    if (contains(capacity_.hashChannels, hash.channel)) continue;
    refuseIf(true, hash.channel.empty() ? "a hash of the default channel"
                                        : fmt::format("a hash of channel \"{}\"", hash.channel));
  }
  checkAttachments(record.attachments);
}

void Exporter::checkAttachments(std::span<const Attachment> attachments) const {
  for (const Attachment& attachment : attachments) {
    if (attachment.name.starts_with(std::string(capacity_.format) + '/')) continue;
    refuseIf(true, describeRecord<kind::Attachments>(attachment));
  }
}

void Exporter::refuseIf(bool present, std::string_view what) const {
  if (present) cannotHold(capacity_.format, what, "remove it in the text form, or write .rply");
}

const std::string& Exporter::sourceOf(const Command& command) const {
  checkSource(command.source, sources_.size());
  return sources_[command.source];
}

std::uint32_t Exporter::millisecondsOf(const TickRecord& record, std::uint32_t usual) const {
  const std::uint32_t microseconds = record.microseconds.value_or(usual * 1000);
  if (microseconds % 1000 != 0) {
    cannotHold(capacity_.format, fmt::format("a tick of {} microseconds", microseconds),
               "round it to whole milliseconds");
  }
  return microseconds / 1000;
}

const Buffer* Exporter::findAtEnd(const Ending& ending, std::string_view name) const {
  return findAttachment(ending.attachments, nameAtEnd(name, order_.next()));
}

void Exporter::noteStale(std::string_view what) const {
  if (!note_) return;
  note_(fmt::format("{}: left out {}, which the edit made stale", output_->name(), what));
}

void Exporter::put(std::string_view text) {
  if (text.empty()) return;
  pending_ += text;
  atLineStart_ = text.back() == '\n';
  if (pending_.size() >= std::size_t{1} << 16) flush();
}

void Exporter::putLines(std::string_view text, std::string_view lineEnd) {
  if (!atLineStart_ && !text.empty()) put(lineEnd);
  put(text);
}

void Exporter::putAll(Input& input) {
  flush();
  os::copyBytes(input, *output_);
}

void Exporter::holdBack() {
  flush();
  heldBack_.emplace(output_->name());
}

std::unique_ptr<Input> Exporter::release() {
  flush();
  std::unique_ptr<Input> held = heldBack_ ? std::move(heldBack_->input) : nullptr;
  heldBack_.reset();
  atLineStart_ = true;
  return held;
}

void Exporter::flush() {
  (heldBack_ ? heldBack_->output : output_)->write(asBytes(pending_));
  pending_.clear();
}

bool readsAs(const Schema& theirs, const Schema& ours) {
  if (theirs.encoding() != ours.encoding()) return false;
  return TypeTable::of(ours) == nullptr ||
         readsAs(*TypeTable::of(theirs), 0, *TypeTable::of(ours), 0);
}

void cannotHold(std::string_view format, std::string_view what, std::string_view remedy) {
  throw Error(ErrorCode::Unsupported, fmt::format("{} cannot hold {}; {}", format, what, remedy));
}

}  // namespace replay
