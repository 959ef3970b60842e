#include "replay/diff.h"

#include <fmt/format.h>

#include "container/history.h"
#include "core/floats.h"
#include "edit/command_diff.h"
#include "edit/recent_hashes.h"
#include "edit/record_diff.h"
#include "edit/shift_finder.h"
#include "replay/error.h"

namespace replay {
namespace {

std::span<const Hash> sortedByChannel(std::span<const Hash> hashes, std::vector<Hash>& storage) {
  if (hashes.size() < 2) return hashes;
  storage.assign(hashes.begin(), hashes.end());
  std::ranges::stable_sort(storage, {}, &Hash::channel);
  return storage;
}

/// The schemas json and packed may give one state two hashes. Then only the states can be compared.
bool hashAlike(const Schema& a, const Schema& b) { return !a.isJson() || !b.isJson() || a == b; }

struct UnhashedDifference {
  Tick tick;
  std::optional<Tick> lastAgreeingTick;
  FieldDifferences fields;
};

class Differ {
 public:
  Differ(RecordReader& a, RecordReader& b)
      : a_(a), b_(b), commands_(a, b), shifts_(a, b, diff_.commands) {}

  ReplayDiff run() {
    const bool setUpDifferently = compareHeaders(a_.header(), b_.header(), diff_.header);
    std::int64_t ticksA = 0;
    std::int64_t ticksB = 0;
    const TickRecord* a = a_.next();
    const TickRecord* b = b_.next();
    while (a != nullptr || b != nullptr) {
      const bool takeA = a != nullptr && (b == nullptr || a->tick <= b->tick);
      const bool takeB = b != nullptr && (a == nullptr || b->tick <= a->tick);
      addTick(takeA ? a : nullptr, takeB ? b : nullptr);
      ticksA += takeA ? 1 : 0;
      ticksB += takeB ? 1 : 0;
      if (takeA) a = a_.next();
      if (takeB) b = b_.next();
    }
    if (differsDespiteHash_ && !diff_.firstStateTick) {
      diff_.firstStateTick = diff_.fieldsTick = differsDespiteHash_->tick;
      diff_.lastAgreeingTick = differsDespiteHash_->lastAgreeingTick;
      diff_.fields = std::move(differsDespiteHash_->fields);
    }
    shifts_.finish();
    mergeShiftedLengths();
    if (ticksA != ticksB) diff_.header.add("ticks", std::to_string(ticksA), std::to_string(ticksB));
    compareEndings(a_, b_, diff_.header);
    for (const auto& [channel, sides] : channels_) {
      if (sides != 3) diff_.uncheckedChannels.push_back(channel);
    }
    diff_.cause = causeOfSplit(setUpDifferently);
    return std::move(diff_);
  }

 private:
  /// A record is null where that replay lacks the tick.
  void addTick(const TickRecord* a, const TickRecord* b) {
    if (a != nullptr && !diff_.firstStateTick) viewsA_.add(*a);
    if (b != nullptr && !diff_.firstStateTick) viewsB_.add(*b);
    if (a == nullptr || b == nullptr) return shifts_.add(a, b, {});
    compareTick(*a, *b);
  }

  void compareTick(const TickRecord& a, const TickRecord& b) try {
    const std::span<const TickDifference> differences = commands_.compare(a, b);
    shifts_.add(&a, &b, differences);
    const bool otherCommands = !differences.empty();
    if (otherCommands && !diff_.firstCommandTick) diff_.firstCommandTick = a.tick;
    const bool otherLength = a.microseconds != b.microseconds;
    if ((otherCommands || otherLength) && !firstInputTick_) firstInputTick_ = a.tick;
    if (otherLength && otherLengths_++ == 0) firstOtherLength_ = a.tick;
    compareNotes(a, b, !otherCommands, diff_.notes);
    noteChannels(a, 1);
    noteChannels(b, 2);
    if (!diff_.firstStateTick && hashAlike_) compareHashes(a, b);
    // Equal entries keep two equal views equal, so few ticks need a closer look.
    const bool entriesDiffer =
        !differsDespiteHash_ && a.history && b.history && asText(*a.history) != asText(*b.history);
    if (diff_.firstStateTick ? diff_.firstStateTick == a.tick : entriesDiffer)
      compareHistories(a, b);
    if (a.history && b.history) lastHistoryTick_ = a.tick;
    if (a.keyframe != nullptr && b.keyframe != nullptr && !diff_.fieldsTick) compareKeyframes(a, b);
  } catch (const Error& error) {
    throw error.at(fmt::format("{} or {}: tick {}", a_.name(), b_.name(), a.tick.value));
  }

  /// Ticks that are put in move the lengths of all later ones too, so the first stands for them
  /// all.
  void mergeShiftedLengths() {
    const auto isShift = [](const CommandDifference& each) { return each.shift != 0; };
    if (otherLengths_ < 2 || std::ranges::none_of(diff_.commands.listed, isShift)) return;
    const std::string first = fmt::format("ticks[{}].microseconds", firstOtherLength_.value);
    std::erase_if(diff_.notes.listed, [&](const FieldDifference& note) {
      return note.path.ends_with("].microseconds") && note.path != first;
    });
    diff_.notes.total -= otherLengths_ - 1;
  }

  void noteChannels(const TickRecord& record, unsigned side) {
    for (const Hash& hash : record.hashes) {
      if (!hash.channel.empty()) channels_[std::string(hash.channel)] |= side;
    }
  }

  void count(std::optional<bool> agree, Tick tick, std::string_view channel) {
    if (!agree) return;
    ++diff_.hashesCompared;
    if (*agree || diff_.firstStateTick) return;
    diff_.firstStateTick = tick;
    diff_.firstStateChannel = channel;
  }

  void compareHashes(const TickRecord& a, const TickRecord& b) {
    const std::int64_t before = diff_.hashesCompared;
    recentA_.add(a);
    recentB_.add(b);
    count(RecentHashes::agree(a, recentA_, b, recentB_), a.tick, {});
    // A channel may have several hashes in a tick. The sort is stable, so they pair up in order.
    const auto left = sortedByChannel(a.hashes, sortedA_);
    const auto right = sortedByChannel(b.hashes, sortedB_);
    auto other = right.begin();
    for (const Hash& hash : left) {
      while (other != right.end() && other->channel < hash.channel) ++other;
      if (hash.channel.empty() || other == right.end() || other->channel != hash.channel) continue;
      const std::optional<bool> agree = hashesAgree(hash, *other++);
      if (agree == false) diff_.channels.emplace_back(hash.channel);
      count(agree, a.tick, hash.channel);
    }
    if (diff_.hashesCompared != before && !diff_.firstStateTick) diff_.lastAgreeingTick = a.tick;
  }

  void compareHistories(const TickRecord& a, const TickRecord& b) {
    const auto viewA = a.keyframe != nullptr ? a.keyframe->viewOrSave() : viewsA_.view();
    const auto viewB = b.keyframe != nullptr ? b.keyframe->viewOrSave() : viewsB_.view();
    if (!viewA || !viewB) return;
    const TypedValue stateA{a_.header().model.stateSchema, *viewA};
    const TypedValue stateB{b_.header().model.stateSchema, *viewB};
    if (!diff_.firstStateTick &&
        (asText(*viewA) == asText(*viewB) || compareValues(stateA, stateB).empty()))
      return;
    // A difference that the hash does not see, such as a new field, counts only if there is no
    // other.
    if (diff_.lastAgreeingTick == a.tick) {
      differsDespiteHash_ = {a.tick, lastHistoryTick_, explainDifference(stateA, stateB)};
      return;
    }
    if (!diff_.firstStateTick)
      diff_.lastAgreeingTick = std::max(diff_.lastAgreeingTick, lastHistoryTick_);
    diff_.fields = explainDifference(stateA, stateB);
    diff_.firstStateTick = diff_.fieldsTick = a.tick;
  }

  void compareKeyframes(const TickRecord& a, const TickRecord& b) {
    if (differsDespiteHash_ && diff_.lastAgreeingTick == a.tick) return;
    const TypedValue viewA{a_.header().model.stateSchema, a.keyframe->viewOrSave()};
    const TypedValue viewB{b_.header().model.stateSchema, b.keyframe->viewOrSave()};
    if (!diff_.firstStateTick && asText(viewA.bytes) == asText(viewB.bytes)) return;
    if (!diff_.firstStateTick && compareValues(viewA, viewB).empty()) return;
    diff_.fields = explainDifference(viewA, viewB);
    diff_.fieldsTick = a.tick;
    if (!diff_.firstStateTick) diff_.firstStateTick = a.tick;
  }

  [[nodiscard]] SplitCause causeOfSplit(bool setUpDifferently) const {
    const bool inputsFirst =
        firstInputTick_ && (!diff_.firstStateTick || firstInputTick_ <= diff_.firstStateTick);
    // Settings that had made no difference when the inputs parted are not to blame.
    if (inputsFirst && (!setUpDifferently || diff_.lastAgreeingTick)) return SplitCause::Inputs;
    if (!inputsFirst && !diff_.firstStateTick) return SplitCause::None;
    return setUpDifferently ? SplitCause::Setup : SplitCause::Simulation;
  }

  RecordReader& a_;
  RecordReader& b_;
  const bool hashAlike_ = hashAlike(a_.header().model.stateSchema, b_.header().model.stateSchema);
  CommandDiffer commands_;
  ReplayDiff diff_;
  ShiftFinder shifts_;
  std::optional<Tick> firstInputTick_;
  std::size_t otherLengths_ = 0;  // How many ticks differ in their length.
  Tick firstOtherLength_;
  std::map<std::string, unsigned> channels_;  // Bit 0 is set if `a` has it, and bit 1 if `b` does.
  std::optional<Tick> lastHistoryTick_;
  std::optional<UnhashedDifference> differsDespiteHash_;
  ViewTracker viewsA_;
  ViewTracker viewsB_;
  RecentHashes recentA_;
  RecentHashes recentB_;
  std::vector<Hash> sortedA_;
  std::vector<Hash> sortedB_;
};

}  // namespace

ReplayDiff diff(RecordReader& a, RecordReader& b) { return Differ(a, b).run(); }

}  // namespace replay
