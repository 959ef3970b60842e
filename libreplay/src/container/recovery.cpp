#include "container/recovery.h"

#include <fmt/format.h>

#include <utility>

#include "container/clip_start.h"
#include "container/crash_record.h"
#include "container/envelope.h"
#include "container/group_reader.h"
#include "container/history.h"
#include "container/keyframe_codec.h"
#include "container/late_history.h"
#include "container/play_log.h"
#include "container/rollbacks.h"
#include "core/error_from.h"
#include "core/limits.h"

namespace replay {
namespace {

class Salvager {
 public:
  Salvager(std::unique_ptr<Input> input, const RunWriterFactory& createWriter,
           std::uint32_t maxExpansion)
      : blocks_(std::move(input), maxExpansion),
        header_(readHeader(blocks_)),
        createWriter_(createWriter),
        sources_(header_.sources),
        next_(header_.firstTick) {
    result_.runs.push_back({next_, 0, !header_.startUnknown});
  }

  Recovery run() {
    while (!ended_ && readBlock()) {
    }
    writeGroup();
    if (!ended_) writeLastPlays();
    if (!ended_ && !sawIndex_ && !result_.losses.empty()) result_.losses.back().from = next_;
    result_.losses.insert(result_.losses.begin(), lostSteps_.begin(), lostSteps_.end());
    std::ranges::stable_sort(result_.losses, {}, &Loss::offset);
    if (ended_ && !blocks_.atEnd()) skipRest("more data follows the end block");
    // A whole replay of no ticks, such as a saved game, is worth keeping too.
    if (!writer_ && result_.losses.empty()) writer_ = createWriter_(header_, false);
    crashes_.storeIn(ending_);
    if (writer_) writer_->finish(ending_);
    return std::move(result_);
  }

 private:
  /// Reads one block, or skips past damage. Returns false at the end of the input.
  bool readBlock() {
    const std::uint64_t start = blocks_.position().offset;
    bool framed = false;
    try {
      const auto frame = blocks_.peek();
      framed = true;
      if (frame && (isKeyframe(frame->type) || frame->type == BlockType::KeyframePromise) &&
          readKeyframe(*frame))
        return true;
      const auto body = frame ? blocks_.take(*frame) : std::nullopt;
      if (!body) {
        stopsAfterChunk_ = start == chunkEnd_;
        skipRest("the file is cut off");
        return false;
      }
      use(*frame, *body);
      return true;
    } catch (const Error& error) {
      if (writing_ || error.code() == ErrorCode::Io) throw;
      if (error.code() == ErrorCode::Unsupported || work::isRefusal(error))
        throw blocks_.located(error);
      // If the frame was intact but out of sequence, resume at that frame. If its body failed, move
      // past it.
      const bool stuck = framed && blocks_.position().offset == start;
      const bool more = blocks_.resynchronise(stuck ? 1 : 0);
      // What was lost may have discarded these plays.
      plays_ = {};
      result_.losses.push_back({start, blocks_.position().offset - start, error.what()});
      return more;
    }
  }

  /// Returns false if the input ends inside the block.
  bool readKeyframe(const Frame& frame) {
    std::optional<StoredBlock> stored;
    if (!blocks_.takeKeyframe(frame, stored)) return false;
    const Keyframe* keyframe = stored ? decoder_.decode(*stored, blocks_.work()) : nullptr;
    if (keyframe == nullptr) return true;
    const Tick tick = decoder_.tick().value_or(Tick());
    writeGroup(loaded_ && tick == group_.endTick() - 1 ? keyframe : nullptr);
    // Even if this keyframe's chunk was lost, it can be the start state of the next clip.
    if (keyframe->canResume)
      afterKeyframe_ =
          CutPoint::after({.tick = tick, .keyframe = keyframe, .history = Bytes()}, {});
    return true;
  }

  void skipRest(const char* cause) {
    const std::uint64_t start = blocks_.position().offset;
    while (blocks_.resynchronise(1)) {
    }
    result_.losses.push_back({start, blocks_.position().offset - start, cause});
  }

  void use(const Frame& frame, Bytes body) {
    if (frame.type == crashesBlock) {
      crashes_.add(frame, body);
    } else if (!isKnown(frame.type)) {
      unknownBlocks_.add(frame, body, ending_);
    } else if (isOutcome(frame.type)) {
      if (loaded_) group_.loadOutcome(frame.type, body, blocks_.work());
    } else if (frame.type == BlockType::Play) {
      plays_.add(body);
    } else if (frame.type == BlockType::LateHistory) {
      LateHistory::check(frame, body);
    } else if (!standsAnywhere(frame.type)) {
      writeGroup();
      useBetweenGroups(frame.type, body);
    }
  }

  void useBetweenGroups(BlockType type, Bytes body) {
    if (type == BlockType::Sources) {
      joined_ = decodeSources(body);
    } else if (type == BlockType::Commands) {
      loadGroup(body);
    } else if (type == BlockType::Trailer) {
      readTrailer(body, ending_);
    } else if (type == BlockType::Index) {
      sawIndex_ = true;
    } else if (type == BlockType::End) {
      const std::int64_t ticks =
          std::clamp<std::int64_t>(EndBody::load(body).ticks, 0, limits::ticks);
      noteLostTicks(header_.firstTick + ticks);
      ended_ = true;
    }
  }

  void loadGroup(Bytes body) {
    JoinedSources joined = std::exchange(joined_, {});
    group_.loadCommands(body, blocks_.work());
    if (group_.firstTick() < next_) malformed("the chunk repeats earlier ticks");
    const bool usable = !joined.sources.empty() && joined.firstId >= sources_.size() &&
                        joined.firstId < limits::sources &&
                        joined.sources.front().joins >= group_.firstTick();
    if (!usable) joined = {std::max(sources_.size(), group_.sourcesUsed())};
    // Commands may come from sources whose names were lost, so give those placeholder names.
    std::vector<LateSource> all;
    for (std::size_t id = sources_.size(); id < joined.firstId; ++id) {
      all.push_back({fmt::format("lost source {}", id), group_.firstTick()});
    }
    all.insert(all.end(), joined.sources.begin(), joined.sources.end());
    group_.setJoined(all, sources_.size());
    loaded_ = true;
    plays_.passChunk(group_.endTick());
    chunkEnd_ = blocks_.position().offset;
    noteLostTicks(group_.firstTick());
    if (group_.firstTick() > next_ ||
        (!result_.runs.back().canResimulate && inClip() && afterKeyframe_)) {
      beginClip();
    }
    afterKeyframe_.reset();
  }

  void noteLostTicks(Tick resumesAt) {
    if (resumesAt <= next_) return;
    if (result_.losses.empty()) result_.losses.push_back({blocks_.position().offset, 0, "a gap"});
    result_.losses.back().from = next_;
    result_.losses.back().to = resumesAt - 1;
  }

  [[nodiscard]] bool inClip() const { return result_.runs.size() > 1; }

  void beginClip() {
    writing_ = true;
    Header header = header_;
    const bool hasState = afterKeyframe_ && afterKeyframe_->firstTick == group_.firstTick();
    CutPoint cut = hasState ? std::move(*afterKeyframe_) : CutPoint{group_.firstTick()};
    cut.sources = sources_.names();
    mend_ = startClip(header, std::move(cut));
    // Create the next output first. If that fails, the previous run is not written either.
    if (const auto previous = std::exchange(writer_, createWriter_(header, true))) {
      previous->finish({});
    }
    result_.runs.push_back({header.firstTick, 0, !header.startUnknown});
    writing_ = false;
  }

  void writeGroup(const Keyframe* keyframe = nullptr) {
    if (!std::exchange(loaded_, false)) return;
    for (Tick tick = group_.firstTick(); tick < group_.endTick(); ++tick) {
      const bool isLast = tick + 1 == group_.endTick();
      const TickRecord& record = group_.at(tick, isLast ? keyframe : nullptr);
      write(isLast && stopsAfterChunk_ ? plays_.remainder().addTo(record) : record);
    }
  }

  /// A game with rollback has played some ticks that have no group yet.
  void writeLastPlays() {
    std::vector<TickBuffer> ticks;
    SourceList sources = sources_;
    errorFrom([&] { ticks = plays_.ticksFrom(next_, sources); });
    for (TickBuffer& tick : ticks) write(tick.record());
  }

  void write(const TickRecord& tick) {
    writing_ = true;
    if (!writer_) writer_ = createWriter_(header_, false);
    TickRecord record = mend_(lateHistory_.addTo(tick));
    // An entry that patches a lost one gives no view, so nothing could ever check it.
    views_.add(record);
    if (!views_.hasView()) record.history.reset();
    const std::optional<Buffer> rollbacks = mendRollbacks(record);
    record.rollbacks = rollbacks;
    for (const std::string& name : record.joined) sources_.add(name);
    writer_->write(record);
    ++result_.runs.back().ticks;
    next_ = record.tick + 1;
    writing_ = false;
  }

  /// Leaves out steps that cannot be read. A tick after a predicted one is predicted too, even if
  /// the block that said so was lost.
  std::optional<Buffer> mendRollbacks(const TickRecord& record) {
    std::optional<Tick>& firstPredicted = result_.runs.back().firstPredicted;
    if (!firstPredicted && isPredicted(record)) firstPredicted = record.tick;
    std::optional<Buffer> entry;
    if (record.rollbacks) {
      const auto fault = errorFrom([&] { DiscardedPlays::decode(*record.rollbacks, record.tick); });
      if (fault) lostSteps_.push_back({chunkEnd_, 0, fault->at(record.tick).what()});
      entry = fault ? DiscardedPlays{.lacksSteps = true}.encode(record.tick)
                    : toBuffer(*record.rollbacks);
    }
    markPredicted(entry, firstPredicted.has_value());
    return entry;
  }

  BlockReader blocks_;
  const Header header_;
  const RunWriterFactory& createWriter_;
  SourceList sources_;
  Tick next_;

  LateHistory lateHistory_{blocks_};
  PlayLog plays_;
  std::uint64_t chunkEnd_ = 0;  // The offset after the last chunk.
  bool stopsAfterChunk_ = false;
  JoinedSources joined_;
  GroupReader group_;
  KeyframeDecoder decoder_{header_};
  ClipMender mend_;
  ViewTracker views_;
  bool loaded_ = false;                    // Whether group_ is still to be written.
  std::optional<CutPoint> afterKeyframe_;  // Set if a keyframe followed the last chunk.
  std::unique_ptr<RecordWriter> writer_;
  // While set, an error comes from the output and must not be skipped as damage.
  bool writing_ = false;
  bool sawIndex_ = false;
  bool ended_ = false;
  Ending ending_;
  UnknownBlockCollector unknownBlocks_;
  LastCrashesBlock crashes_;
  Recovery result_;
  std::vector<Loss> lostSteps_;  // They join the result last, as they cost no ticks.
};

}  // namespace

Recovery recover(std::unique_ptr<Input> input, const RunWriterFactory& createWriter,
                 std::uint32_t maxExpansion) {
  return Salvager(std::move(input), createWriter, maxExpansion).run();
}

}  // namespace replay
