#include "sim/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/compare.h"
#include "core/error_from.h"
#include "core/failure_text.h"
#include "core/floats.h"
#include "core/packed.h"
#include "sim/states.h"

namespace replay {
namespace {

/// A rejection that was recorded with no reason agrees with any.
bool isSameRejection(const Rejection& recorded, const Rejection& now) {
  return recorded.command == now.command &&
         (recorded.reason.empty() || recorded.reason == now.reason);
}

std::optional<FieldDifferences> differencesOf(TypedValue recorded, TypedValue now) {
  if (recorded.schema.encoding() != now.schema.encoding()) return std::nullopt;
  FieldDifferences fields;
  if (errorFrom([&] {
        fields = compareValues(recorded, now, mostRankedFields, NewMembers::AreLeftOut);
      })) {
    // One does not fit its schema.
    return compareValues({Schema(), recorded.bytes}, {Schema(), now.bytes});
  }
  rankFloats(fields, now.schema);
  return fields;
}

}  // namespace

void Comparison::checkOutput(const TickRecord& record, const StepOutput& output) {
  const auto [recorded, now] =
      std::ranges::mismatch(record.rejections, output.rejections, isSameRejection);
  const bool hasRecorded = recorded != record.rejections.end();
  const bool hasNow = now != output.rejections.end();
  if (hasNow && (!hasRecorded || now->command < recorded->command)) {
    if (!newRejection_) {
      newRejection_ = {record.tick,
                       {Failure::Kind::NewRejection, {std::to_string(now->command), now->reason}}};
    }
  } else if (hasRecorded) {
    const bool isRejected = hasNow && now->command == recorded->command;
    Failure failure{isRejected ? Failure::Kind::OtherReason : Failure::Kind::LostRejection,
                    {std::to_string(recorded->command), recorded->reason}};
    if (isRejected) failure.details.push_back(now->reason);
    return diverge(record.tick, std::move(failure));
  }
  if (Failure lost = lostMarker(modelMarkersOf(record), output.markers))
    diverge(record.tick, std::move(lost));
}

void Comparison::checkHashes(const TickRecord& record, Simulation& simulation) {
  const HashChecker::Finding& found = hashes_.check(record, simulation);
  const bool isHashed = found.agrees || found.differs;
  if (isHashed) ++agreement_.hashesChecked;
  if (found.isOutOfReach && !firstHashOutOfReach) firstHashOutOfReach = record.tick;
  agreement_.channels = found.channels;
  if (found.failure || (isHashed && newRejection_)) {
    diverge(record.tick, found.failure);
  } else if (isHashed) {
    agreement_.lastAgreeingTick = record.tick;
  }
}

void Comparison::checkLoaded(const TickRecord& record, Simulation& simulation) {
  // A load gives the game's 64-bit hash, and none of the rest that a step gives.
  if (const Hash* hash = defaultHashOf(record); hash != nullptr && hash->span <= 1)
    checkHashes({.tick = record.tick, .hashes = {hash, 1}}, simulation);
}

void Comparison::diverge(Tick tick, Failure failure) {
  std::tie(agreement_.firstDivergentTick, agreement_.failure) =
      newRejection_.value_or(std::pair(tick, std::move(failure)));
  agreement_.cause = describe(agreement_.failure);
}

Failure lostMarker(std::span<const std::string> recorded, std::span<const std::string> now) {
  const auto quoted = [](std::span<const std::string> names) {
    return names.empty() ? "nothing" : fmt::format("\"{}\"", fmt::join(names, "\", \""));
  };
  auto next = now.begin();
  for (const std::string& name : recorded) {
    next = std::find(next, now.end(), name);
    if (next == now.end()) return {Failure::Kind::LostMarker, {quoted(recorded), quoted(now)}};
    ++next;
  }
  return {};
}

std::optional<FieldDifferences> compareWithView(Bytes view, const Schema& schema, Model& model,
                                                Buffer& spare) {
  const std::optional<Bytes> state = viewOf(model, spare);
  return state ? compareWithState(view, schema, model, *state) : std::nullopt;
}

std::optional<FieldDifferences> compareWithState(Bytes view, const Schema& schema,
                                                 const Model& model, Bytes state) {
  if (asText(view) == asText(state)) return FieldDifferences();
  return differencesOf({schema, view}, {model.info().stateSchema, state});
}

std::optional<FieldDifferences> compareWithKeyframe(const Keyframe& keyframe, const Schema& schema,
                                                    Model& model, Buffer& spare) {
  const std::optional<Bytes> save = keyframe.view ? std::nullopt : model.saveIn(spare);
  if (!save) return compareWithView(keyframe.viewOrSave(), schema, model, spare);
  if (asText(keyframe.save) == asText(*save)) return FieldDifferences();
  // If the game has gained a view since the recording, its schema no longer describes its save.
  const Buffer own = toBuffer(*save);
  const std::optional<Buffer> view = model.view();
  // A packed save that had the same bytes as its view stands for both. The two may differ by now.
  if (view && packed::isPacked(keyframe.save)) {
    auto fields = differencesOf({schema, keyframe.save}, {model.info().stateSchema, *view});
    if (fields && fields->empty()) return fields;
  }
  return differencesOf({schema, keyframe.save}, {view ? schema : model.info().stateSchema, own});
}

}  // namespace replay
