#pragma once

#include <chrono>
#include <deque>

#include "container/block_reader.h"
#include "container/game_time.h"
#include "container/group_reader.h"
#include "container/keyframe_codec.h"
#include "os/writer_watch.h"
#include "replay/records.h"

namespace replay::spectate {

using Clock = std::chrono::steady_clock;

/// Where in the file a spectator starts. A late spectator gets a new header that starts from a
/// keyframe, and then the file's blocks from `position`.
struct JoinPoint {
  /// The new preamble and header. Empty if the spectator gets the file from its start.
  Buffer opening;
  BlockPosition position;
  std::int64_t ticksSkipped = 0;
  std::uint64_t fileSeed = 0;  ///< The checksum seed of the block frames in the file.
  std::uint64_t ownSeed = 0;   ///< The checksum seed of the frames sent after `opening`.
};

/// Follows a .rply file that may be growing, and tracks how much of it can be sent and where a new
/// spectator starts. A block is *due*, and can be sent, once it has been in the file for `delay`.
/// Blocks are not kept in memory. Functions throw Error if the file is damaged or overwritten.
class Broadcast {
 public:
  /// `file` must be seekable. With no `writer` to watch, the file is taken not to grow.
  Broadcast(std::unique_ptr<Input> file, std::optional<os::WriterWatch> writer,
            Clock::duration delay, std::uint32_t maxExpansion = defaultMaxExpansion);

  /// Reads and checks the blocks that have become due.
  void update(Clock::time_point now);

  /// Where a new spectator starts: at the latest keyframe, or at the start if the replay is over.
  /// Returns null until the header is due.
  [[nodiscard]] std::shared_ptr<const JoinPoint> joinPoint();
  /// The offset after the last whole block that is due.
  [[nodiscard]] std::uint64_t end() const { return end_; }
  /// Whether the broadcast has ended, so that end() no longer grows.
  [[nodiscard]] bool isOver() const { return isOver_; }
  /// Fills `buffer` from `offset`. The range must lie before end().
  void read(std::uint64_t offset, std::span<std::uint8_t> buffer);

 private:
  /// The size that the file had at some time. `isFinal` means that its writer had left by then.
  struct SizeSample {
    Clock::time_point time;
    std::uint64_t size = 0;
    bool isFinal = false;
  };
  /// A keyframe, the position after its block, and how many sources had joined by then.
  struct KeyframePosition {
    Tick tick;
    Buffer save;
    BlockPosition after;
    std::size_t sources = 0;
    std::optional<GameTime> time;  ///< See CutPoint.
  };

  void openHeader();
  void scan();
  void trackBlock(const Frame& frame, Bytes body);
  void passGroup();
  KeyframePosition positionAfterGroup();
  void trackKeyframe(const StoredBlock& block, KeyframePosition position);

  std::unique_ptr<Input> file_;
  std::optional<os::WriterWatch> writer_;
  Clock::duration delay_;
  std::uint32_t maxExpansion_;
  std::deque<SizeSample> notYetDue_;
  std::uint64_t seenSize_ = 0;
  std::uint64_t dueSize_ = 0;

  std::optional<BlockReader> blocks_;
  Header header_;
  std::vector<std::string> sources_;
  GroupReader group_;
  Tick nextTick_;  // The first tick of group_ that the clock has not passed.
  GameClock clock_{Header()};
  bool hasTickLengths_ = false;
  bool hasPredicted_ = false;  // No spectator may start from a state that was only predicted.
  std::uint64_t seed_ = 0;
  std::uint64_t end_ = 0;
  bool isOver_ = false;
  KeyframeDecoder decoder_{Header()};
  KeyframePieces pieces_;
  std::optional<KeyframePosition>
      promised_;  // Where the keyframe that is arriving in pieces belongs.
  // A keyframe becomes joinable only once a tick follows it, or a spectator could get no ticks.
  std::optional<KeyframePosition> newestKeyframe_;
  std::optional<KeyframePosition> joinableKeyframe_;
  std::shared_ptr<const JoinPoint> joinPoint_;
};

/// Broadcasts a .rply file that may still be growing. A flight recorder's files are joined into one
/// temporary file, so that spectators get a single replay.
Broadcast broadcastOfRecording(const std::string& path, Clock::duration delay,
                               std::uint32_t maxExpansion = defaultMaxExpansion);

}  // namespace replay::spectate
