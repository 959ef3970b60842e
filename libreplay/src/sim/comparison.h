#pragma once

// Compares what a model does with what a replay recorded. Every check finds its first divergence
// here: to compare two runs, one of them is first turned into a replay (see Rerun).

#include <set>

#include "replay/diff.h"
#include "sim/simulation.h"

namespace replay {

/// Whether `recorded`, a hash of the default channel, holds the leading bytes of `hash`.
inline bool isPrefixOf(const Hash& recorded, std::uint64_t hash) {
  if (recorded.value.size() == 4) {
    const std::uint8_t* bytes = recorded.value.data();
    return (std::uint32_t{bytes[0]} << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3]) ==
           hash >> 32;
  }
  std::uint64_t stored = 0;
  for (const std::uint8_t byte : recorded.value) stored = stored << 8 | byte;
  const std::size_t width = recorded.value.size();
  return width >= 1 && width <= sizeof hash && stored == hash >> (64 - 8 * width);
}

class Comparison {
 public:
  /// Compares the rejections and hashes of the tick that `simulation` has just played. Does
  /// nothing once they have diverged.
  void check(const TickRecord& record, Simulation& simulation) {
    if (hasDiverged()) return;
    if (!record.rejections.empty() || !simulation.output().rejections.empty()) {
      checkRejections(record, simulation.output());
    }
    if (hasDiverged()) return;
    // Nearly every tick has one hash, which agrees.
    if (record.hashes.size() == 1 && record.hashes[0].channel.empty() && !newRejection &&
        isPrefixOf(record.hashes[0], simulation.hash())) {
      ++agreement_.hashesChecked;
      agreement_.lastAgreeingTick = record.tick;
      return;
    }
    checkHashes(record, simulation);
  }
  void checkHashes(const TickRecord& record, Simulation& simulation);

  [[nodiscard]] const Agreement& agreement() const { return agreement_; }
  [[nodiscard]] bool hasDiverged() const { return agreement_.firstDivergentTick.has_value(); }

  /// The tick and the description of a rejection that the recording does not have. It counts as a
  /// divergence only once a hash follows, because a script, or the last tick before a crash, has no
  /// outcomes at all.
  std::optional<std::pair<Tick, std::string>> newRejection;
  /// The named channels that the model has given a hash for.
  std::set<std::string, std::less<>> checkedChannels;

 private:
  void checkRejections(const TickRecord& record, const StepOutput& output);
  void checkChannel(const Hash& recorded, const StepOutput& output);
  void diverge(Tick tick, std::string cause);

  Agreement agreement_;
  std::string channelCause_;
};

/// How the model's state differs from `keyframe`, whose schema is `recorded`. Fields that were
/// added to the schema or removed from it are no difference. Returns nothing if the two cannot be
/// compared, as when the model cannot show its state.
std::optional<FieldDifferences> compareWithKeyframe(const Keyframe& keyframe,
                                                    const Schema& recorded, Model& model);

}  // namespace replay
