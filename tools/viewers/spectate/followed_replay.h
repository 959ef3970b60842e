#pragma once

#include "replay/reader.h"
#include "spectate/live_input.h"

namespace replay::spectate {

/// Reads a .rply file as it grows, for as long as its recorder is running. When a flight recorder
/// replaces the file, it goes on in the new one. If that has already dropped the next tick, the
/// replay ends there, incomplete. Ticks that were only predicted are left out.
class FollowedReplay final : public RecordReader {
 public:
  FollowedReplay(std::string path, GoOn goOn, std::uint32_t maxExpansion = defaultMaxExpansion);
  /// Follows what a server sends.
  explicit FollowedReplay(std::unique_ptr<Input> server,
                          std::uint32_t maxExpansion = defaultMaxExpansion);

  [[nodiscard]] const std::string& name() const override { return path_; }
  [[nodiscard]] const Header& header() const override { return header_; }
  [[nodiscard]] const TickRecord* next() override;
  [[nodiscard]] std::span<const std::string> sources() const override { return reader_.sources(); }
  [[nodiscard]] const Ending& ending() const override { return reader_.ending(); }
  /// The reader of the file that is being followed now.
  [[nodiscard]] const Reader& current() const { return reader_; }

  /// If set, it is given the first predicted tick, at the end of a replay that has any.
  std::function<void(Tick)> onPredicted;

 private:
  /// Switches to the file that has replaced the current one, if that holds the next tick.
  bool moveToReplacement();

  std::string path_;
  GoOn goOn_;
  std::uint32_t maxExpansion_;
  std::shared_ptr<bool> isExhausted_ = std::make_shared<bool>();
  Reader reader_;
  Header header_;
  Tick next_;
  TickRecord record_{.workLimit = 0};
  std::uint64_t earlierWorkLimit_ = 0;  // What the files that were replaced have allowed.
};

/// Writes each tick of `live` as it arrives. If `live` is cut off, so is the copy.
void relay(RecordReader& live, std::unique_ptr<Output> output);

}  // namespace replay::spectate
