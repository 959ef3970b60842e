#include "sim/comparison.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/compare.h"
#include "core/error_from.h"
#include "core/floats.h"
#include "core/text.h"
#include "sim/states.h"

namespace replay {

// Reasons are not compared: rewording one changes nothing in the game.
void Comparison::checkRejections(const TickRecord& record, const StepOutput& output) {
  const auto [recorded, now] = std::ranges::mismatch(record.rejections, output.rejections, {},
                                                     &Rejection::command, &Rejection::command);
  const bool hasRecorded = recorded != record.rejections.end();
  const bool hasNow = now != output.rejections.end();
  if (hasNow && (!hasRecorded || now->command < recorded->command)) {
    if (newRejection) return;
    newRejection = {record.tick, fmt::format("command {} was accepted, and is now rejected ({})",
                                             now->command, now->reason)};
  } else if (hasRecorded) {
    diverge(record.tick, fmt::format("command {} was rejected ({}), and is now accepted",
                                     recorded->command, recorded->reason));
  }
}

void Comparison::checkHashes(const TickRecord& record, Simulation& simulation) {
  const Hash* differing = nullptr;
  for (const Hash& recorded : record.hashes) {
    if (!recorded.channel.empty()) {
      checkChannel(recorded, simulation.output());
    } else if (differing == nullptr) {
      ++agreement_.hashesChecked;
      if (!isPrefixOf(recorded, simulation.hash()) || newRejection) differing = &recorded;
    }
  }
  if (differing != nullptr) {
    const std::string now =
        toHex(hashBytes(simulation.hash())).substr(0, 2 * differing->value.size());
    diverge(record.tick,
            fmt::format("the hash was {}, and is now {}", toHex(differing->value), now));
  } else if (!agreement_.channels.empty()) {
    diverge(record.tick, channelCause_);
  } else if (defaultHashOf(record) != nullptr) {
    agreement_.lastAgreeingTick = record.tick;
  }
}

void Comparison::checkChannel(const Hash& recorded, const StepOutput& output) {
  const auto now = std::ranges::find(output.hashes, recorded.channel, &ChannelHash::channel);
  if (now == output.hashes.end()) return;
  if (!checkedChannels.contains(recorded.channel)) checkedChannels.emplace(recorded.channel);
  if (std::ranges::equal(recorded.value, now->value)) return;
  agreement_.channels.push_back(now->channel);
  channelCause_ = fmt::format("the hash of {} was {}, and is now {}", now->channel,
                              toHex(recorded.value), toHex(now->value));
}

void Comparison::diverge(Tick tick, std::string cause) {
  std::tie(agreement_.firstDivergentTick, agreement_.cause) =
      newRejection.value_or(std::pair(tick, std::move(cause)));
}

std::optional<FieldDifferences> compareWithKeyframe(const Keyframe& keyframe,
                                                    const Schema& recorded, Model& model) {
  std::optional<Buffer> state = model.view();
  // A game that has gained a view since the recording is compared by its save.
  const bool gainedView = state && !keyframe.view;
  if (!keyframe.view || (!state && !keyframe.canResume)) state = model.save();
  if (!state) return std::nullopt;
  const Bytes expected = keyframe.viewOrSave();
  if (std::ranges::equal(expected, *state)) return FieldDifferences();
  const Schema current = model.info().stateSchema;
  if (gainedView || current.encoding() != recorded.encoding()) return std::nullopt;

  FieldDifferences fields;
  if (errorFrom([&] {
        fields = compareValues({recorded, expected}, {current, *state}, mostRankedFields);
      })) {
    return compareValues({Schema(), expected}, {Schema(), *state});  // One does not fit its schema.
  }
  fields.total -= std::erase_if(fields.listed, [isSameSchema = current == recorded](
                                                   const FieldDifference& field) {
    return !isSameSchema && (field.a == "null" || field.b == "null") && !field.path.ends_with(']');
  });
  if (fields.listed.empty() && fields.total > 0) return std::nullopt;
  rankFloats(fields, current);
  return fields;
}

}  // namespace replay
