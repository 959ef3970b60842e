#include "verify/evidence.h"

#include <fmt/format.h>

#include "core/text.h"
#include "sim/simulation.h"
#include "sim/states.h"

namespace replay {

void Evidence::addCommands(const TickRecord& record, std::span<const std::string> sources) {
  constexpr std::size_t mostFollowing = 3;
  const std::size_t count = record.commands.size();
  if (!result_.failingTick || record.tick <= *result_.failingTick) {
    for (std::size_t index = count - std::min(count, recent_.size()); index < count; ++index) {
      recent_[recentCount_++ % recent_.size()].assign(record, index, sources);
    }
    return;
  }
  for (std::size_t index = 0; index < count && following_.size() < mostFollowing; ++index) {
    following_.push_back(showCommand(record, index, sources, reader_.header().model.commandSchema));
  }
}

void Evidence::addRollbacks(const TickRecord& record) {
  if (record.rollbacks->size() > (isPredicted(record) ? 1 : 0)) ++result_.ticksWithRollbacks;
  if (!firstPredicted_ && isPredicted(record)) firstPredicted_ = record.tick;
}

std::optional<std::string> Evidence::unchecked() const {
  if (result_.hashesChecked == 0 && !result_.complete)
    return "it is cut off, and what is left has no hashes to compare";
  if (result_.ticks == 0) return "it has no ticks to play; check a saved game with `replay state`";
  if (flawOfRollbacks) return flawOfRollbacks;
  if (result_.hashesChecked == 0)
    return "it has no hashes to compare; `replay bless` gives it some";
  if (flawOfHashes) return flawOfHashes;
  const Tick last = reader_.header().firstTick + (result_.ticks - 1);
  const Tick checked = std::max(result_.lastAgreeingTick, lastComparedState_).value_or(last);
  // A recording that is cut off has not had the time to hash its last ticks.
  if (checked < last && result_.complete) {
    return fmt::format("no hash follows tick {}, though it goes on to {}; `replay bless` adds them",
                       checked.value, last.value);
  }
  const std::int64_t states =
      result_.keyframesSkipped + (records_.of(kind::History()) - comparedHistoryTicks_);
  if (states > 0) {
    return fmt::format(
        "{} that it stores could not be compared with the game's; let the game show its state as "
        "before, or run `replay bless`",
        counted(states, "state"));
  }
  std::optional<std::string> uncompared;
  forEachKind<kind::Rejections, kind::Hashes, kind::Markers, kind::History, kind::Keyframes>(
      [&](auto each) {
        if (each.facts.role != kind::Input && each.facts.role != kind::Authored &&
            records_.of(each) > 0)
          uncompared = fmt::format("its {} cannot be compared with the game's", each.facts.name);
      });
  if (uncompared) return uncompared;
  // A block that cannot be copied into a changed replay depends on what the game did.
  constexpr std::uint16_t lastReservedType = 255;
  for (const UnknownBlock& block : reader_.ending().unknownBlocks) {
    if (!block.safeToCopy && block.type <= lastReservedType)
      return fmt::format("only a newer version can check its block of type {}; upgrade",
                         block.type);
  }
  return std::nullopt;
}

void Evidence::noteLackOfHistory(Tick tick) {
  if (tick == never || history_.empty() || history_.covers(tick)) return;
  std::string cause = fmt::format("starts only at tick {}", history_.all().front().from.value);
  for (const auto& [from, stop] : history_.all()) {
    if (stop && stop <= tick)
      cause = fmt::format("stops at tick {}, as it does past its budget", stop->value);
  }
  result_.notes.push_back(
      fmt::format("The replay holds no fields of tick {}, since its history {}. To get them, bless "
                  "it with ",
                  tick.value, cause) +
      Remedy::History + " on the build that recorded it.");
}

void Evidence::finish() {
  result_.complete = reader_.ending().complete;
  result_.uncheckedChannels.assign(channels_.begin(), channels_.end());
  if (result_.failingTick) {
    const Schema& schema = reader_.header().model.commandSchema;
    for (auto index = recentCount_ - std::min(recentCount_, recent_.size()); index < recentCount_;
         ++index) {
      result_.commandsAround.push_back(recent_[index % recent_.size()].shown(schema));
    }
    std::ranges::move(following_, std::back_inserter(result_.commandsAround));
  }
  if (result_.verdict == Verdict::Diverged &&
      result_.fieldsTick.value_or(never) > result_.failingTick)
    noteLackOfHistory(result_.failingTick.value_or(never));
  if (firstPredicted_ && result_.failingTick >= firstPredicted_)
    result_.notes.push_back(noteOnPredicted(*result_.failingTick));
  if (!result_.isOk()) return;
  result_.keyframesSkipped = records_.of(kind::Keyframes()) - result_.keyframesChecked;
  if (std::optional<std::string> cause = unchecked()) {
    result_.verdict = Verdict::Unchecked;
    result_.cause = std::move(*cause);
  }
  settleVerdict(result_);
}

Message noteOnPredicted(Tick tick) {
  return fmt::format(
      "Tick {} was only predicted: its commands were never confirmed, and may be wrong guesses.",
      tick.value);
}

void settleVerdict(CheckResult& result) {
  if (result.isOk() && !result.complete) {
    result.verdict = Verdict::Incomplete;
    result.cause = "it is cut off; `replay recover` makes a finished copy";
  }
}

CheckResult withEvidence(CheckResult failure, RecordReader& reader) {
  const bool isCounted = failure.hashesChecked > 0;
  failure.ticks = failure.ticksWithRollbacks = 0;
  failure.commandsAround.clear();
  Evidence evidence(reader, failure);
  while (const TickRecord* record = reader.next()) {
    evidence.add(*record, reader.sources());
    if (isCounted || record->tick >= failure.failingTick || defaultHashOf(*record) == nullptr)
      continue;
    ++failure.hashesChecked;
    failure.lastAgreeingTick = record->tick;
  }
  evidence.finish();
  return failure;
}

}  // namespace replay
