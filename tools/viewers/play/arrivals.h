#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <thread>

#include "container/group_stream.h"
#include "container/group_writer.h"
#include "os/file.h"
#include "replay/stream.h"
#include "spectate/live_input.h"

namespace replay::play {

struct TimedMarker {
  Tick tick;
  std::string name;
};

/// A live replay as far as it has arrived. A thread puts the ticks in a scratch file, so reading
/// never waits, and can seek. It grows: next() may give a tick after it has given null.
class Arrivals final : public RecordReader {
 public:
  using Open = std::function<std::unique_ptr<RecordReader>(spectate::GoOn)>;

  /// Waits for the header.
  explicit Arrivals(const Open& open);
  ~Arrivals() override;

  [[nodiscard]] const std::string& name() const override { return live_->name(); }
  [[nodiscard]] const Header& header() const override { return live_->header(); }
  [[nodiscard]] const TickRecord* next() override;
  [[nodiscard]] std::span<const std::string> sources() const override;
  /// Valid once hasEnded().
  [[nodiscard]] const Ending& ending() const override { return live_->ending(); }
  [[nodiscard]] std::optional<std::int64_t> tickCount() override { return ticks_; }
  [[nodiscard]] bool canSeek() const override { return true; }
  void seek(Tick tick) override;
  [[nodiscard]] std::optional<Tick> keyframeAtOrBefore(Tick tick) override;

  [[nodiscard]] bool hasEnded() const { return hasEnded_; }
  /// Those that have arrived since the last call. Throws, once, what ended the input early.
  std::vector<TimedMarker> collect();

 private:
  void receive();

  std::atomic<bool> isWanted_ = true;
  std::unique_ptr<RecordReader> live_;
  os::ScratchFile file_;
  BlockWriter blocksOut_;
  GroupWriter groupsOut_;
  std::optional<BlockReader> blocksIn_;
  std::optional<GroupStream> groupsIn_;

  std::mutex mutex_;  // Guards these five.
  std::vector<IndexEntry> index_;
  std::vector<LateSource> lateSources_;
  std::set<Tick> keyframes_;
  std::vector<TimedMarker> markers_;
  std::exception_ptr fault_;

  std::atomic<std::int64_t> ticks_ = 0;
  std::atomic<bool> hasEnded_ = false;
  std::thread receiver_;
};

}  // namespace replay::play
