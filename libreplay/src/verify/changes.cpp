#include "verify/changes.h"

#include <algorithm>

#include "core/commands.h"
#include "core/error_from.h"
#include "core/floats.h"
#include "core/name_index.h"
#include "sim/states.h"

namespace replay {

using Hashes = RerunOptions::Hashes;

void ChangeCounter::add(const TickRecord& now) {
  const TickRecord& was = rerun_.recorded();
  tick_ = now.tick;
  ++changes_.ticks;
  changes_.rejectedBefore.add(was.rejections.size(), was.commands.size());
  changes_.rejectedNow.add(now.rejections.size(), now.commands.size());
  addHashes(was, now);
  addHistory(was, now);
  if (modelMarkersOf(was) != modelMarkersOf(now)) addMarkers(was, now);
  if (was.keyframe != nullptr || now.keyframe != nullptr) addKeyframe(was.keyframe, now.keyframe);
  if (!std::ranges::equal(was.rejections, now.rejections)) addRejections(was, now);
}

void ChangeCounter::count(std::int64_t& counter) {
  ++counter;
  if (!changes_.firstTick) changes_.firstTick = tick_;
}

void ChangeCounter::addHashes(const TickRecord& was, const TickRecord& now) {
  const Hash* oldHash = defaultHashOf(was);
  const Hash* newHash = defaultHashOf(now);
  if (changes_.hadHashes && (oldHash == nullptr) != (newHash == nullptr)) {
    changes_.form = true;
    if (rerun_.recordedHashes().differs) count(changes_.hashes);
    return;
  }
  const HashChecker::Finding& found = rerun_.recordedHashes();
  if (newHash != nullptr && (oldHash == nullptr || found.differs)) count(changes_.hashes);
  // An earlier version's lean hashes stand where today's do, but each covers only its own tick.
  const auto coversSpan = [](const Hash& hash) { return hash.span > 1; };
  changes_.form =
      changes_.form || found.isOutOfReach ||
      std::ranges::any_of(was.hashes, coversSpan) != std::ranges::any_of(now.hashes, coversSpan);
  std::optional<NameIndex> earlier;
  const auto isNew = [&](const Hash& hash) {
    if (hash.channel.empty()) return false;
    if (!earlier) earlier.emplace(was.hashes, &Hash::channel);
    return !earlier->contains(hash.channel);
  };
  if (!found.channels.empty() || std::ranges::any_of(now.hashes, isNew))
    count(changes_.channelHashes);
}

void ChangeCounter::addHistory(const TickRecord& was, const TickRecord& now) {
  if (!now.history && !rerun_.options().history.covers(now.tick)) {
    changes_.form = changes_.form || was.history;
    return;
  }
  if (!now.history) {
    throw Error(ErrorCode::Unsupported,
                "the game has neither a view nor a save, so it can have no history; give it one")
        .in(original_.name());
  }
  oldViews_.add(was);
  newViews_.add(now);
  if (was.history && asText(*was.history) == asText(*now.history)) return;
  // Another recorder may have written the same view with another patch.
  std::optional<Bytes> oldView;
  errorFrom([&] { oldView = oldViews_.compactView(); });
  const bool isSameView = oldView && changes_.history == 0 &&
                          std::ranges::equal(*oldView, newViews_.compactView().value_or(Bytes()));
  if (!isSameView) count(changes_.history);
}

/// Markers that kept their tick are left out. Of the others, those of one name are paired in order.
void ChangeCounter::addMarkers(const TickRecord& was, const TickRecord& now) {
  count(changes_.markers);
  const auto note = [&](const std::string& name, std::deque<Tick> Unpaired::*side) {
    Unpaired& ticks = markers_[name];
    (ticks.*side).push_back(tick_);
    if (ticks.was.empty() || ticks.now.empty()) return;
    addMove({name, ticks.was.front(), ticks.now.front()});
    ticks.was.pop_front();
    ticks.now.pop_front();
  };
  const auto noteUnpaired = [&](const std::vector<std::string>& own,
                                const std::vector<std::string>& other, auto side) {
    const NameIndex inOwn(own);
    const NameIndex inOther(other);
    for (std::size_t position = 0; position < own.size(); ++position) {
      const std::string& name = own[position];
      if (!inOther.find(name, inOwn.countBefore(name, position))) note(name, side);
    }
  };
  const std::vector<std::string> before = modelMarkersOf(was);
  const std::vector<std::string> after = modelMarkersOf(now);
  noteUnpaired(before, after, &Unpaired::was);
  noteUnpaired(after, before, &Unpaired::now);
}

void ChangeCounter::addMove(MarkerMove move) {
  if (changes_.markerMoves.size() < Changes::mostMarkerMoves)
    changes_.markerMoves.push_back(std::move(move));
}

void ChangeCounter::finish() {
  changes_.form = changes_.form || (changes_.hadHashes && rerun_.variation().storedTooLittle());
  // A marker that has gone or is new matters more than one that moved, so those come first.
  const std::vector<MarkerMove> moved = std::exchange(changes_.markerMoves, {});
  for (const auto& [name, ticks] : markers_) {
    for (const Tick tick : ticks.was) addMove({name, tick, std::nullopt});
    for (const Tick tick : ticks.now) addMove({name, std::nullopt, tick});
  }
  for (const MarkerMove& move : moved) addMove(move);
}

void ChangeCounter::addKeyframe(const Keyframe* was, const Keyframe* now) {
  if (now == nullptr && rerun_.options().hashes != Hashes::Lean) {
    throw Error(ErrorCode::Unsupported,
                "the model cannot save, so the replay would lose its keyframes; give it a save")
        .in(original_.name());
  }
  if (now == nullptr || (was == nullptr && changes_.hadHashes)) {
    changes_.form = true;
    return;
  }
  if (was != nullptr && *was == *now) return;
  count(changes_.keyframes);
  const bool isLast = tick_ == rerun_.options().last;
  if (was == nullptr || (changes_.fieldsTick && !isLast)) return;
  const FieldDifferences fields =
      explainDifference({original_.header().model.stateSchema, was->viewOrSave()},
                        {rerun_.header().model.stateSchema, now->viewOrSave()});
  if (isLast) changes_.finalState = fields;
  if (changes_.fieldsTick) return;
  changes_.fields = fields;
  changes_.fieldsTick = tick_;
}

void ChangeCounter::addRejections(const TickRecord& was, const TickRecord& now) {
  for (std::size_t position = 0; position < now.commands.size(); ++position) {
    const std::string* oldReason = rejectionOf(was, position);
    const std::string* newReason = rejectionOf(now, position);
    if (oldReason != nullptr && newReason == nullptr) count(changes_.nowAccepted);
    if (oldReason != nullptr && newReason != nullptr && *oldReason != *newReason) {
      count(changes_.reworded);
    }
    if (oldReason != nullptr || newReason == nullptr) continue;
    count(changes_.nowRejected);
    if (changes_.firstNowRejected) continue;
    changes_.firstNowRejected =
        showCommand(now, position, rerun_.sources(), rerun_.header().model.commandSchema);
  }
}

}  // namespace replay
