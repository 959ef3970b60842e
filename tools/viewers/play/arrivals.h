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

/// Reads the part of a live replay that has arrived so far. A background thread copies the ticks to
/// a scratch file, so reading never blocks and can seek. As more ticks arrive, next() may return
/// one after it has returned null.
class Arrivals final : public RecordReader {
 public:
  using Open = std::function<std::unique_ptr<RecordReader>(spectate::GoOn)>;

  /// Blocks until the header has arrived.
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
  /// Returns the markers that have arrived since the last call. If an error ended the input, the
  /// next call throws it, once.
  std::vector<TimedMarker> takeNewMarkers();

 private:
  void receive();

  std::atomic<bool> keepReceiving_ = true;
  std::unique_ptr<RecordReader> live_;
  os::ScratchFile file_;
  BlockWriter blocksOut_;
  GroupWriter groupsOut_;
  std::optional<BlockReader> blocksIn_;
  std::optional<GroupStream> groupsIn_;
  KeyframeDecoder decoder_{header()};

  std::mutex mutex_;  // Guards the five members below.
  std::vector<IndexEntry> index_;
  std::vector<LateSource> lateSources_;
  std::set<Tick> keyframes_;
  std::vector<TimedMarker> markers_;
  std::exception_ptr receiveError_;

  std::atomic<std::int64_t> ticks_ = 0;
  std::atomic<bool> hasEnded_ = false;
  std::thread receiver_;
};

}  // namespace replay::play
