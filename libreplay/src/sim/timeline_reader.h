#pragma once

#include <array>
#include <map>

#include "container/tick_buffer.h"
#include "replay/timeline.h"
#include "sim/keyframe_cache.h"

namespace replay {

/// A Timeline's game, read as one replay. It is a stored replay up to the tick at which the player
/// branched (the fork), and then ticks held in memory. Cached keyframes are added to both parts.
class TimelineReader final : public RecordReader {
 public:
  /// `stored` may be null.
  TimelineReader(RecordReader* stored, Header header, const TimelineOptions& options);

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] const Header& header() const override { return header_; }
  [[nodiscard]] const TickRecord* next() override;
  [[nodiscard]] std::span<const std::string> sources() const override { return sources_; }
  [[nodiscard]] const Ending& ending() const override { return ending_; }
  [[nodiscard]] std::optional<std::int64_t> tickCount() override;
  [[nodiscard]] bool canSeek() const override { return true; }
  void seek(Tick tick) override;
  [[nodiscard]] std::optional<Tick> keyframeAtOrBefore(Tick tick) override;

  /// The first tick that is not read from the stored replay. Before any cut(), it is that replay's
  /// end, which moves if the replay is still being recorded.
  [[nodiscard]] Tick fork() const;
  [[nodiscard]] Tick endTick() const { return fork() + std::ssize(hashes_); }
  /// Of a tick from fork() on.
  [[nodiscard]] std::uint64_t hashAt(Tick tick) const { return hashes_[tick - fork()]; }

  /// Drops the ticks that next() has not returned.
  void cut();
  /// Adds a tick after a cut. next() gives it without its outcome, until setOutcome().
  void append(TickBuffer tick);
  const TickRecord& setOutcome(const StepOutput& output, std::uint64_t hash);

  KeyframeCache keyframes;

 private:
  const TickRecord& ownRecord(Tick tick);

  RecordReader* stored_;
  Header header_;
  std::string name_;
  bool usesStoredKeyframes_;
  Ending ending_;
  std::optional<Tick> fork_;
  std::vector<std::uint64_t> hashes_;
  std::map<Tick, TickBuffer> eventful_;  // Most ticks have only a hash.
  bool awaitsOutcome_ = false;

  Tick next_;
  std::vector<std::string> sources_;
  TickRecord record_;
  std::array<std::uint8_t, 8> hashValue_{};
  Hash hash_;
};

}  // namespace replay
