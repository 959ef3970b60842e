#include "container/group_reader.h"

#include <fmt/format.h>

#include "container/entry_list.h"
#include "core/limits.h"

namespace replay {
namespace {

/// Limits the total size of strings that a block stores once and refers to many times.
void checkExpansion(std::size_t bytes, const char* what) {
  if (bytes <= limits::blockBytes) return;
  throw Error(ErrorCode::Limit, std::string("its ") + what + " expand past the limit of 256 MiB");
}

}  // namespace

void GroupReader::loadCommands(Bytes body, work::Meter& meter) {
  lastLoaded_ = BlockType::Commands;
  lists_[kind::Hashes()].clear();
  if (std::exchange(hasMoreThanHashes_, false))
    forEachKind([&](auto each) { lists_[each].clear(); });
  record_ = {.workLimit = meter.limit()};
  chunk_.load(body);
  meter.spend(work::ofTick * chunk_.ticks() + work::of(chunk_.commands()),
              "its ticks and commands");
}

bool GroupReader::loadOutcome(BlockType type, Bytes body, work::Meter& meter) {
  if (type == BlockType::SpanHashes) type = BlockType::Hashes;
  if (type <= lastLoaded_) return false;
  lastLoaded_ = type;
  record_.workLimit = meter.limit();
  const bool fits = loadRecords(type, body);
  meter.spend(workOf(type), "its records");
  return fits;
}

std::uint64_t GroupReader::workOf(BlockType type) const {
  const auto workOfAll = [&](auto... kinds) { return (work::of(lists_[kinds].all()) + ...); };
  if (type == BlockType::Hashes) return workOfAll(kind::Hashes());
  if (type == BlockType::Notes)
    return workOfAll(kind::Rejections(), kind::Markers(), kind::Attachments());
  if (type == BlockType::Rollbacks)
    return work::ofRollbackByte * lists_[kind::Rollbacks()].bytes.size();
  return 0;
}

bool GroupReader::loadRecords(BlockType type, Bytes body) {
  if (type == BlockType::Hashes) return loadHashes(body);
  hasMoreThanHashes_ = true;
  if (type == BlockType::Notes) return loadNotes(body);
  bool fits = false;
  forEachKindWithEntries([&](auto each) {
    if (each.facts.block == type) fits = loadEntries(lists_[each], body);
  });
  return fits;
}

template <typename Kind>
bool GroupReader::loadEntries(TimedList<Kind>& list, Bytes body) try {
  const std::uint32_t ticks = chunk_.ticks();
  return readMessage<format::History>(body, [&](format::History::Reader in) {
    if (in.getFirstTick() != firstTick().value) return false;
    const auto lengths = in.getLengths();
    if (lengths.size() != ticks)
      malformed(fmt::format("the {} has other ticks than its chunk", Kind::facts.name));
    list.bytes.assign(in.getEntries().begin(), in.getEntries().end());
    forEachEntry(lengths, list.bytes, Kind::facts.name, [&](std::uint32_t tick, Bytes entry) {
      Kind::unpack(entry, [&](auto record) { list.add(tick, ticks, std::move(record)); });
    });
    return true;
  });
} catch (const Error&) {
  // Recovery goes on past a damaged block, and must get none of its records.
  list.clear();
  throw;
}

bool GroupReader::loadNotes(Bytes body) {
  const std::uint32_t ticks = chunk_.ticks();
  return readMessage<format::Notes>(body, [&](format::Notes::Reader notes) {
    if (notes.getFirstTick() != firstTick().value) return false;
    std::vector<std::string_view> reasons;
    for (const auto reason : limited(notes.getReasons(), limits::commandsPerChunk, "reasons")) {
      reasons.emplace_back(reason.cStr(), reason.size());
    }
    std::pair<std::uint32_t, std::uint32_t> least;
    std::size_t reasonBytes = 0;
    for (const auto in : notes.getRejections()) {
      const std::pair place(in.getTick(), in.getCommand());
      if (place < least || place.first >= ticks ||
          place.second >= chunk_.commandsAt(place.first).size() ||
          in.getReason() >= reasons.size()) {
        malformed("a rejection names no command");
      }
      least = {place.first, place.second + 1};
      reasonBytes += reasons[in.getReason()].size();
      checkExpansion(reasonBytes, "reasons");
      lists_[kind::Rejections()].add(place.first, ticks,
                                     {place.second, std::string(reasons[in.getReason()])});
    }
    for (const auto in : limited(notes.getMarkers(), limits::recordsPerBlock, "markers")) {
      lists_[kind::Markers()].add(in.getTick(), ticks, {toString(in.getName()), in.getByModel()});
    }
    for (const auto in : limited(notes.getAttachments(), limits::recordsPerBlock, "attachments")) {
      lists_[kind::Attachments()].add(in.getTick(), ticks, decodeAttachment(in));
    }
    const auto lengths = notes.getTickLengths();
    if (lengths.size() != 0 && lengths.size() != ticks) malformed("tick lengths are missing");
    std::uint32_t tick = 0;
    for (const std::uint32_t length : lengths) {
      if (length != 0) lists_[kind::TickLengths()].add(tick, ticks, length - 1);
      ++tick;
    }
    return true;
  });
}

bool GroupReader::loadHashes(Bytes body) {
  return readMessage<format::Hashes>(body, [&](format::Hashes::Reader in) {
    if (in.getFirstTick() != firstTick().value) return false;
    hashShapes_.clear();
    for (const auto shape : limited(in.getShapes(), limits::hashChannels, "hash channels")) {
      hashShapes_.push_back(
          {toString(shape.getChannel()), shape.getBytes(), shape.getSpan(), shape.getByModel()});
      const bool isShort = hashShapes_.back().channel.empty() || shape.getSpan() != 0;
      if (shape.getBytes() == 0 || (isShort && shape.getBytes() > 8)) {
        malformed("a hash has an impossible size");
      }
    }
    const auto shapeOfHash = limited(in.getShapeOfHash(), limits::recordsPerBlock, "hashes");
    TimedList<kind::Hashes>& hashes = lists_[kind::Hashes()];
    hashes.bytes.assign(in.getValues().begin(), in.getValues().end());
    ByteCursor values(hashes.bytes);
    const auto steps = in.getTickSteps();
    if (steps.size() != shapeOfHash.size()) malformed("the lists of hashes differ in length");
    std::uint64_t tick = 0;
    std::size_t channelBytes = 0;
    for (unsigned i = 0; i < steps.size(); ++i) {
      if (shapeOfHash[i] >= hashShapes_.size()) malformed("a hash has no channel");
      const HashShape& shape = hashShapes_[shapeOfHash[i]];
      tick += steps[i];
      hashes.add(tick, chunk_.ticks(),
                 {shape.channel, values.take(shape.bytes), shape.span, shape.byModel});
      channelBytes += shape.channel.size();
    }
    checkExpansion(channelBytes, "channel names");
    return true;
  });
}

void GroupReader::setJoined(std::span<const LateSource> joined, std::size_t sourcesBefore) {
  if (sourcesUsed() > sourcesBefore + joined.size()) malformed("a command has no source");
  if (joined.empty()) return;
  hasMoreThanHashes_ = true;
  for (const LateSource& source : joined) {
    const std::int64_t offset = source.joins < firstTick() ? -1 : source.joins - firstTick();
    lists_[kind::Joins()].add(offset, chunk_.ticks(), source.name);
  }
  for (std::uint32_t tick = 0; tick < chunk_.ticks(); ++tick) {
    for (const Command& command : chunk_.commandsAt(tick)) {
      if (command.source >= sourcesBefore &&
          joined[command.source - sourcesBefore].joins > firstTick() + tick) {
        malformed("a command comes before its source joins");
      }
    }
  }
}

void GroupReader::fillOtherRecords(std::uint32_t tick) {
  forEachKind<kind::Hashes, kind::Keyframes>([&](auto each) {
    auto& member = record_.*each.viewed;
    if constexpr (requires { member.reset(); }) {
      const auto* only = lists_[each].onlyOneAt(tick);
      only != nullptr ? void(member = *only) : member.reset();
    } else {
      member = lists_[each].at(tick);
    }
  });
}

JoinedSources decodeSources(Bytes body) {
  return readMessage<format::Sources>(body, [](format::Sources::Reader in) {
    return JoinedSources{in.getFirstId(), decodeSourceList(in.getSources())};
  });
}

}  // namespace replay
