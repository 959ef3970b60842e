#pragma once

#include <chrono>
#include <future>

#include "container/crash_record.h"
#include "container/group_writer.h"
#include "container/keyframe_codec.h"
#include "container/tick_buffer.h"
#include "container/tick_order.h"

namespace replay {

/// Writes a live recording with one group of blocks per tick, so that a crash loses no command. The
/// result is an ordinary .rply file, only larger and with no index.
class Journal {
 public:
  /// Checks and queues the header, and does not touch `output` yet.
  Journal(std::unique_ptr<Output> output, const Header& header, bool mayGetLateHistory = false);

  /// Writes the tick's new sources and commands, along with whatever end() queued for the tick
  /// before.
  void begin(const TickRecord& record);
  /// Queues the rest of the tick that begin() started, and takes its keyframe away from it. With
  /// `inBackground`, all but a small keyframe is compressed on another thread and written during
  /// later ticks.
  void end(TickBuffer& tick, bool inBackground);
  /// Queues a Play block. Its body comes from PlayLog.
  void addPlay(Bytes body) { blocks_.addBorrowed({BlockType::Play, false, body}); }
  void addLateHistory(Bytes body) { blocks_.addBorrowed({BlockType::LateHistory, false, body}); }
  void addCrashes(const Crashes& crashes) {
    blocks_.addBorrowed({crashesBlock, false, asBytes(crashes.encode())});
  }
  /// See BlockWriter::writeInHandler().
  bool writeCrashesInHandler(std::span<std::uint8_t> block, const auto& write) {
    return blocks_.writeInHandler(crashesBlock, block, write);
  }
  /// Whether a keyframe is still being compressed or written. The next one would have to wait for
  /// it.
  [[nodiscard]] bool isBusy() const { return compressing_.valid() || late_; }
  /// Whether that keyframe is so large that a live game should not wait for it.
  [[nodiscard]] bool isBusyForLong() const { return isBusy() && wasLarge_; }
  /// Waits for that keyframe, and writes it.
  void completeKeyframe();

  /// Gives the memory of an earlier keyframe, to be filled with the next. The journal keeps such
  /// memory only for as long as it is taken.
  Keyframe takeSpare();
  void keepSpare(Keyframe spare) { spare_ = std::move(spare); }
  /// For a journal that takes the place of `old`.
  void takeSpareFrom(Journal& old) {
    wasSpareTaken_ = old.wasSpareTaken_;
    keepSpare(std::move(old.spare_));
  }

  /// Writes what is queued to the output.
  void flush() { blocks_.flush(); }
  /// Writes the ending and the end block.
  void finish(const Ending& ending);
  void commit() { blocks_.commit(); }
  [[nodiscard]] const std::string& name() const { return blocks_.name(); }

 private:
  using Clock = std::chrono::steady_clock;

  struct Encoded {
    BorrowedBlock block;
    Keyframe spare;
  };

  Encoded encode(Tick tick, bool keepsSpare);
  void collect(bool waits);
  bool queuePiece();

  BlockWriter blocks_;
  GroupWriter group_;
  TickOrder order_;
  KeyframeEncoder encoder_{Compression::Fast};
  Keyframe unencoded_;
  Keyframe spare_;
  bool wasSpareTaken_ = false;
  bool wasLarge_ = false;
  std::optional<BorrowedBlock> late_;  // What is left of the keyframe that is being written.
  std::size_t pieceBytes_ = 0;
  ScratchBytes piece_;
  Clock::time_point nextPieceTime_;
  std::future<Encoded> compressing_;  // It uses encoder_, so it has to be destroyed first.
};

}  // namespace replay
