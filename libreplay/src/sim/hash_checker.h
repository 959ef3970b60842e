#pragma once

#include <set>

#include "core/endian.h"
#include "core/name_index.h"
#include "replay/failure.h"
#include "sim/simulation.h"

namespace replay {

/// Compares each tick's recorded hashes with those that the game gives now.
class HashChecker {
 public:
  /// The most ticks that one hash covers.
  static constexpr std::size_t longestSpan = UINT8_MAX;

  struct Finding {
    bool agrees = false;   ///< The tick has a hash in the default channel, and all of those agree.
    bool differs = false;  ///< One of those differs.
    /// A hash covers ticks that were not played here, so it could not be compared.
    bool isOutOfReach = false;
    std::vector<std::string> channels;  ///< The named channels that differ, or have gone.
    Failure failure;                    ///< None if nothing differs.
  };

  /// Call this for every tick that `simulation` plays. The result lasts until the next call.
  const Finding& check(const TickRecord& record, Simulation& simulation);
  /// A quicker check() for the usual tick, which has one short hash. If it returns true, the hash
  /// agrees. Otherwise call check().
  bool agreesAtOnce(const TickRecord& record, Simulation& simulation) {
    if (record.hashes.size() != 1 || unhashedTicks_ != 0) return false;
    const Hash& hash = record.hashes.front();
    if (!hash.channel.empty() || hash.value.size() != usualHashBytes || hash.span > 1) return false;
    const std::uint8_t* bytes = hash.value.data();
    if (hash.span == 0) {
      return (std::uint32_t{bytes[0]} << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3]) ==
             simulation.hash() >> 32;
    }
    marksChannels_ = true;
    return loadLittle<std::uint32_t>(bytes) ==
           static_cast<std::uint32_t>(simulation.gameHash().mix());
  }

  /// The named channels that both the replay and the game have had a hash in.
  [[nodiscard]] const auto& sharedChannels() const { return sharedChannels_; }

 private:
  void checkDefault(const Hash& recorded, GameHash now);
  void checkChannel(const Hash& recorded, const TickRecord& record, const StepOutput& output);
  const ChannelHash* counterpartOf(const Hash& recorded, const TickRecord& record,
                                   const StepOutput& output);
  bool isTheGames(const Hash& recorded, const StepOutput& output);
  void channelDiffers(const Hash& recorded, std::optional<Bytes> now);

  Finding finding_;
  SpanHasher span_;
  std::size_t unhashedTicks_ = 0;
  bool isSampled_ = false;      // The replay leaves ticks out, so they need no hash.
  bool marksChannels_ = false;  // The replay is of a version that marks the game's channels.
  std::set<std::string, std::less<>> sharedChannels_;

  // These are of the current tick, and are filled in when they are first needed.
  bool isIndexed_ = false;
  NameIndex recordedChannels_;
  NameIndex givenChannels_;
  std::optional<bool> hasNewChannel_;
};

}  // namespace replay
