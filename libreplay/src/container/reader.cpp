#include "replay/reader.h"

#include <fmt/format.h>

#include <utility>

#include "container/envelope.h"
#include "container/group_stream.h"
#include "container/late_history.h"
#include "container/tick_range.h"

namespace replay {

class Reader::Impl {
 public:
  Impl(std::unique_ptr<Input> input, std::uint32_t maxExpansion)
      : blocks(std::move(input), maxExpansion),
        header(readHeader(blocks)),
        start{header.firstTick, blocks.position()},
        stream(blocks, start, header.firstTick, header.sources),
        sourceCount(header.sources.size()),
        lateHistory_(blocks),
        next_(header.firstTick),
        groupEnd_(next_) {}

  const TickRecord* next() {
    const TickRecord* record = nullptr;
    if (next_ < groupEnd_ || (!isInTail_ && locating([&] { return advance(); }))) {
      record = &stream.group().at(next_, next_ + 1 == groupEnd_ ? keyframeOfGroup() : nullptr);
      if (stream.stopsAfterChunk() && next_ + 1 == groupEnd_) record = &withRemainder(*record);
    } else if (record = nextOfTail(); record == nullptr) {
      return nullptr;
    }
    ++next_;
    sourceCount += record->joined.size();
    return &locating([&]() -> const TickRecord& { return lateHistory_.addTo(*record); });
  }

  [[nodiscard]] std::span<const std::string> sources() const {
    return (isInTail_ ? tail_->sources : stream.sources()).names().first(sourceCount);
  }

  /// One past the last tick.
  Tick endTick() {
    const Tick groupsEnd = index().endTick();
    return tail_ && tail_->first == groupsEnd ? groupsEnd + std::ssize(tail_->ticks) : groupsEnd;
  }

  void seek(Tick tick) {
    const Index& found = index();
    if (tick < header.firstTick || tick > endTick())
      throw outsideReplay(blocks.name(), tick, header.firstTick, endTick());
    if (tick > found.endTick()) {
      for (seek(found.endTick()); next_ < tick && next() != nullptr;) {
      }
      return;
    }
    isInTail_ = false;
    // The limit is for one pass, since a viewer may seek for hours.
    blocks.work().spent = 0;
    locating([&] {
      const IndexEntry entry = found.find(blocks, tick);
      stream.restart(entry, sourcesAt(entry));
      groupEnd_ = entry.tick;
      next_ = tick;
      if (tick > groupEnd_ && !advance() && tick != groupEnd_) malformed("the index is too long");
      sourceCount = sourcesBefore(tick);
    });
  }

  std::optional<Tick> keyframeAtOrBefore(Tick tick) {
    const Index& found = index();
    if (tick < header.firstTick) return std::nullopt;
    const Tick after = std::min(tick, found.endTick() - 1) + 1;
    return locating([&] { return found.find(blocks, after).keyframeBefore; });
  }

  const Index& index() {
    if (!blocks.canSeek()) {
      throw Error(ErrorCode::Unsupported, blocks.name(), "a pipe cannot seek; use a file");
    }
    if (index_) return *index_;
    // A scan is a pass of its own.
    const std::uint64_t spent = std::exchange(blocks.work().spent, 0);
    index_ = locating([&] { return Index::read(blocks, header.firstTick); });
    if (!index_) index_ = locating([&] { return scan(); });
    blocks.work().spent = spent;
    return *index_;
  }

  BlockReader blocks;
  const Header header;
  const IndexEntry start;
  GroupStream stream;
  std::size_t sourceCount;

 private:
  /// The ticks after the last group of a journal that was cut off, which only its plays hold.
  struct Tail {
    explicit Tail(const GroupStream& groups)
        : first(groups.nextEntry().tick),
          remainder(groups.plays().remainder()),
          sources(groups.sources()),
          ticks(groups.plays().ticksFrom(first, sources)) {}

    Tick first;
    PlayLog::Remainder remainder;  ///< It is of the tick before `first`.
    SourceList sources;
    std::vector<TickBuffer> ticks;
  };

  /// Without this, a predicted tick whose group is cut short would pass for a final one.
  const TickRecord& withRemainder(const TickRecord& record) {
    const bool wasScanned = index_ && tail_ && tail_->first == groupEnd_;
    lastOfGroups_ = (wasScanned ? tail_->remainder : stream.plays().remainder()).addTo(record);
    return lastOfGroups_;
  }

  const TickRecord* nextOfTail() {
    if (stream.ending().complete) return nullptr;
    // After a seek the stream has missed some plays, but the scan for the index has not.
    if (!isInTail_ && (!index_ || !tail_ || tail_->first != next_))
      locating([&] { tail_.emplace(stream); });
    if (next_ < tail_->first || next_ - tail_->first >= std::ssize(tail_->ticks)) return nullptr;
    isInTail_ = true;
    tail_->ticks[next_ - tail_->first].workLimit = blocks.work().limit();
    return &tail_->ticks[next_ - tail_->first].record();
  }

  template <typename Function>
  std::invoke_result_t<Function> locating(Function function) {
    try {
      return function();
    } catch (const Error& error) {
      throw blocks.located(error);
    }
  }

  [[nodiscard]] std::size_t sourcesBefore(Tick tick) const {
    const auto later = [&](const LateSource& source) { return source.joins >= tick; };
    return stream.sources().size() - std::ranges::count_if(stream.joined(), later);
  }

  std::vector<std::string> sourcesAt(const IndexEntry& entry) {
    std::vector<std::string> sources = header.sources;
    for (const LateSource& source : index().lateSources) {
      if (source.joins < entry.tick) sources.push_back(source.name);
    }
    return sources;
  }

  const Keyframe* keyframeOfGroup() {
    return locating(
        [&] { return stream.decodeKeyframe(keyframes_, [this](Tick base) { loadBase(base); }); });
  }

  /// After a seek, a delta's chain is read through the index.
  void loadBase(Tick tick) {
    if (!blocks.canSeek() || tick >= index().endTick()) return;
    const IndexEntry entry = index().find(blocks, tick);
    GroupStream groups(blocks, entry, header.firstTick, sourcesAt(entry));
    while (groups.nextEntry().tick <= tick && groups.advance()) {
    }
    if (groups.nextEntry().tick == tick + 1)
      groups.decodeKeyframe(keyframes_, [this](Tick base) { loadBase(base); });
  }

  bool advance() {
    while (next_ >= groupEnd_) {
      if (!stream.advance()) return false;
      groupEnd_ = stream.group().endTick();
    }
    return true;
  }

  Index scan() {
    Index found{.entries = {start}};
    GroupStream groups(blocks, start, header.firstTick, header.sources);
    IndexEntry last = start;
    while (groups.advance()) {
      found.lateSources.insert(found.lateSources.end(), groups.joined().begin(),
                               groups.joined().end());
      last = groups.nextEntry();
      // A journal has a group for every tick, which is too many to index. So index only the
      // keyframes, and one group in every 64 KiB.
      constexpr std::uint64_t spacing = 1 << 16;
      if (groups.storedKeyframe() ||
          last.position.offset - found.entries.back().position.offset >= spacing) {
        found.entries.push_back(last);
      }
    }
    if (last.tick > found.endTick()) found.entries.push_back(last);
    if (!groups.ending().complete && !isInTail_) tail_.emplace(groups);
    stream.takeCrashesFrom(groups);
    return found;
  }

  KeyframeDecoder keyframes_{header};
  LateHistory lateHistory_;
  Tick next_;
  Tick groupEnd_;
  TickRecord lastOfGroups_;
  std::optional<Tail> tail_;
  bool isInTail_ = false;
  std::optional<Index> index_;
};

Reader::Reader(std::unique_ptr<Input> input, std::uint32_t maxExpansion)
    : impl_(std::make_unique<Impl>(std::move(input), maxExpansion)) {}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

const std::string& Reader::name() const { return impl_->blocks.name(); }
const Header& Reader::header() const { return impl_->header; }
const TickRecord* Reader::next() { return impl_->next(); }
const Ending& Reader::ending() const { return impl_->stream.ending(); }
bool Reader::canSeek() const { return impl_->blocks.canSeek(); }
void Reader::seek(Tick tick) { impl_->seek(tick); }

std::span<const std::string> Reader::sources() const { return impl_->sources(); }

std::optional<std::int64_t> Reader::tickCount() {
  if (!canSeek()) return std::nullopt;
  return impl_->endTick() - header().firstTick;
}

std::optional<Tick> Reader::keyframeAtOrBefore(Tick tick) {
  return canSeek() ? impl_->keyframeAtOrBefore(tick) : std::nullopt;
}

std::string Reader::formatVersion() const {
  return fmt::format("{}.{}", majorVersion, impl_->blocks.minor());
}

std::map<std::string, std::uint64_t> Reader::bytesByContent() const {
  return impl_->stream.bytesByContent();
}

}  // namespace replay
