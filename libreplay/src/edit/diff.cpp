#include "replay/diff.h"

#include <fmt/format.h>

#include <algorithm>

#include "edit/command_diff.h"
#include "edit/record_diff.h"
#include "edit/shift_finder.h"
#include "edit/state_comparer.h"
#include "replay/error.h"

namespace replay {
namespace {

class Differ {
 public:
  Differ(RecordReader& a, RecordReader& b)
      : a_(a), b_(b), commands_(a, b), shifts_(a, b, diff_.commands) {}

  PairDiff run(MetadataRule metadata) {
    const bool setUpDifferently = compareHeaders(a_.header(), b_.header(), diff_.header);
    if (metadata == MetadataRule::Compare) compareMetadata(a_.header(), b_.header(), diff_.header);
    compareHeaderAttachments(a_.header(), b_.header(), diff_.header);
    diff_.extents = {ReplayExtent(a_), ReplayExtent(b_)};
    auto& [extentA, extentB] = diff_.extents;
    const TickRecord* a = extentA.readNext(a_);
    const TickRecord* b = extentB.readNext(b_);
    while (a != nullptr || b != nullptr) {
      const bool takeA = a != nullptr && (b == nullptr || a->tick <= b->tick);
      const bool takeB = b != nullptr && (a == nullptr || b->tick <= a->tick);
      addTick(takeA ? a : nullptr, takeB ? b : nullptr);
      if (takeA) a = extentA.readNext(a_);
      if (takeB) b = extentB.readNext(b_);
    }
    states_.finish();
    states_.describeTicks(diff_);
    if (const auto tick = states_.fieldsTick())
      comparingAt(a_, b_, *tick, [&] { states_.describeFields(diff_); });
    shifts_.finish();
    mergeShiftedLengths();
    if (extentA.ticks != extentB.ticks)
      diff_.header.add("ticks", std::to_string(extentA.ticks), std::to_string(extentB.ticks));
    compareEndings(a_, b_, diff_.extents, diff_.header);
    for (const auto& [channel, sides] : channels_) {
      if (sides != 3) diff_.uncheckedChannels.push_back(channel);
    }
    // A recording ends with a hash, but that is left out if its tick is only predicted. Two copies
    // whose hashes stop at the same tick hold nothing that was not compared.
    const auto& [lastOfA, lastOfB] = lastHashed_;
    if (diff_.equal() && ((lastOfA && lastOfB && lastOfA != lastOfB) ||
                          extentA.predictedTicks + extentB.predictedTicks > 0))
      diff_.uncheckedFrom = extentA.firstAfter(diff_.lastAgreeingTick, extentA.end());
    diff_.cause = causeOfSplit(setUpDifferently);
    diff_.mayBeEarlier = diff_.cause == SplitCause::Simulation && !diff_.lastAgreeingTick &&
                         eitherStartsLate(a_.header(), b_.header());
    return std::move(diff_);
  }

 private:
  /// A record is null where that replay lacks the tick.
  void addTick(const TickRecord* a, const TickRecord* b) {
    if (a != nullptr && !states_.isDone()) trailA_.add(*a);
    if (b != nullptr && !states_.isDone()) trailB_.add(*b);
    if (a == nullptr || b == nullptr) return shifts_.add(a, b, {});
    comparingAt(a_, b_, a->tick, [&] { compareTick(*a, *b); });
  }

  void compareTick(const TickRecord& a, const TickRecord& b) {
    ++diff_.ticksCompared;
    const std::span<const TickDifference> differences = commands_.compare(a, b);
    shifts_.add(&a, &b, differences);
    const bool otherCommands = !differences.empty();
    if (otherCommands && !diff_.firstCommandTick) diff_.firstCommandTick = a.tick;
    const bool otherLength = a.microseconds != b.microseconds;
    if ((otherCommands || otherLength) && !diff_.firstInputTick) diff_.firstInputTick = a.tick;
    if (otherLength && otherLengths_++ == 0) firstOtherLength_ = a.tick;
    compareNotes(a, b, !otherCommands, diff_.notes);
    noteChannels(a, 1);
    noteChannels(b, 2);
    if (!states_.isDone()) states_.compare(trailA_, trailB_);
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
      if (hash.channel.empty()) {
        lastHashed_.at(side - 1) = record.tick;
      } else {
        channels_[std::string(hash.channel)] |= side;
      }
    }
  }

  [[nodiscard]] SplitCause causeOfSplit(bool setUpDifferently) const {
    const bool inputsFirst = diff_.firstInputTick && (!diff_.firstStateTick ||
                                                      diff_.firstInputTick <= diff_.firstStateTick);
    // Settings that had made no difference when the inputs parted are not to blame.
    if (inputsFirst && (!setUpDifferently || diff_.lastAgreeingTick)) return SplitCause::Inputs;
    if (!inputsFirst && !diff_.firstStateTick) return SplitCause::None;
    return setUpDifferently ? SplitCause::Setup : SplitCause::Simulation;
  }

  RecordReader& a_;
  RecordReader& b_;
  CommandDiffer commands_;
  PairDiff diff_;
  ShiftFinder shifts_;
  std::size_t otherLengths_ = 0;  // How many ticks differ in their length.
  Tick firstOtherLength_;
  std::map<std::string, unsigned> channels_;  // Bit 0 is set if `a` has it, and bit 1 if `b` does.
  std::array<std::optional<Tick>, 2> lastHashed_;  // In the default channel of `a` and of `b`.
  StateTrail trailA_{a_.header().model.stateSchema};
  StateTrail trailB_{b_.header().model.stateSchema};
  StateComparer states_;
};

}  // namespace

bool PairDiff::agreeWhereBothRun() const {
  const auto isOfExtent = [](const FieldDifference& field) {
    constexpr std::array<std::string_view, 5> paths = {"ticks", "firstTick", "startMicroseconds",
                                                       "startUnknown", "sources"};
    return std::ranges::count(paths, field.path) > 0;
  };
  return ticksCompared > 0 && commands.total == 0 && notes.empty() && !firstStateTick &&
         std::ranges::all_of(header.listed, isOfExtent);
}

PairDiff diffPair(RecordReader& a, RecordReader& b, MetadataRule metadata) {
  return Differ(a, b).run(metadata);
}

ReplayDiff diff(RecordReader& a, RecordReader& b) {
  PairDiff result = diffPair(a, b);
  return std::move(static_cast<ReplayDiff&>(result));
}

}  // namespace replay
