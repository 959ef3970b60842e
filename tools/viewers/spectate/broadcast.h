#pragma once

#include <chrono>
#include <deque>

#include "container/block_reader.h"
#include "os/writer_watch.h"
#include "replay/records.h"

namespace replay::spectate {

using Clock = std::chrono::steady_clock;

/// Where in the file a spectator comes in.
struct Entrance {
  /// The preamble and a header that starts from a keyframe; empty for the file's own.
  Buffer opening;
  BlockPosition position;
  std::int64_t ticksSkipped = 0;
  std::uint64_t fileSeed = 0;  ///< Of the file's frames.
  std::uint64_t ownSeed = 0;   ///< Of the frames that follow `opening`.
};

/// Keeps up with a .rply file that may be growing: how much of it is checked and due to be shown,
/// and where a newcomer starts. The file itself is the only backlog. Functions throw Error if it is
/// damaged or overwritten.
class Broadcast {
 public:
  /// `file` must be able to seek. Without a `writer` to watch, it has all that it ever will.
  Broadcast(std::unique_ptr<Input> file, std::optional<os::WriterWatch> writer,
            Clock::duration delay);

  /// Takes in the blocks that have become due.
  void update(Clock::time_point now);

  /// Null until the header is due. The start of a replay that is over, else its latest keyframe.
  [[nodiscard]] std::shared_ptr<const Entrance> entrance();
  /// The offset after the last whole block that is due.
  [[nodiscard]] std::uint64_t end() const { return end_; }
  /// Whether end() will stay as it is.
  [[nodiscard]] bool isOver() const { return isOver_; }
  /// Fills `buffer` from before end().
  void read(std::uint64_t offset, std::span<std::uint8_t> buffer);

 private:
  struct Sighting {
    Clock::time_point time;
    std::uint64_t size = 0;
    bool isFinal = false;
  };
  /// A keyframe, and what had gone before it.
  struct Landmark {
    Tick tick;
    Buffer save;
    BlockPosition after;
    std::size_t sources = 0;
  };

  void openHeader();
  void scan();
  void note(BlockType type, Bytes body);

  std::unique_ptr<Input> file_;
  std::optional<os::WriterWatch> writer_;
  Clock::duration delay_;
  std::deque<Sighting> notYetDue_;
  std::uint64_t seenSize_ = 0;
  std::uint64_t dueSize_ = 0;

  std::optional<BlockReader> blocks_;
  Header header_;
  std::vector<std::string> sources_;
  std::uint64_t seed_ = 0;
  std::uint64_t end_ = 0;
  bool isOver_ = false;
  std::optional<Landmark> newest_;  // No tick follows it yet, so there would be nothing to check.
  std::optional<Landmark> usable_;
  std::shared_ptr<const Entrance> entrance_;
};

}  // namespace replay::spectate
