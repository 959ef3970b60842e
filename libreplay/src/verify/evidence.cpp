#include "verify/evidence.h"

#include <fmt/format.h>

#include "core/text.h"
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

void Evidence::compareOutput(const TickRecord& record, const StepOutput& output) {
  if (!firstOtherMarker_ && modelMarkersOf(record) != output.markers)
    firstOtherMarker_ = record.tick;
  if (!firstOtherReason_ && record.rejections.size() == output.rejections.size() &&
      !std::ranges::equal(record.rejections, output.rejections)) {
    firstOtherReason_ = record.tick;
  }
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
  const auto noteFrom = [&](std::optional<Tick> tick, std::string_view what) {
    // A tick after the last hash may have no recorded outcomes at all.
    if (!tick || !result_.isOk() || tick > result_.lastAgreeingTick) return;
    result_.notes.push_back(
        fmt::format("{} from tick {} on, which is no failure.", what, tick->value));
  };
  noteFrom(firstOtherMarker_, "The game's markers differ from the recorded ones");
  noteFrom(firstOtherReason_, "The game gives other reasons for its rejections");
  if (const std::size_t count = reader_.ending().unknownBlocks.size(); count > 0) {
    result_.notes.push_back(
        fmt::format("Not checked: {} that only a newer version reads.", counted(count, "block")));
  }
  const Tick last = reader_.header().firstTick + (result_.ticks - 1);
  if (result_.isOk() && result_.lastAgreeingTick.value_or(last) < last) {
    result_.notes.push_back(fmt::format("Not checked: ticks {} to {}, since no hash follows them.",
                                        result_.lastAgreeingTick.value_or(last).value + 1,
                                        last.value));
  }
  settleVerdict(result_);
}

void settleVerdict(CheckResult& result) {
  if (!result.isOk()) return;
  if (result.hashesChecked == 0) {
    result.verdict = Verdict::Unchecked;
    result.cause = "it has no hashes to compare; `replay bless` gives it some";
  } else if (!result.complete) {
    result.verdict = Verdict::Incomplete;
    result.cause = "it is cut off; `replay recover` makes a finished copy";
  }
}

CheckResult withEvidence(CheckResult failure, RecordReader& reader) {
  const bool isCounted = failure.hashesChecked > 0;
  failure.ticks = 0;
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
