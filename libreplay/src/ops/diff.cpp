#include "ops/diff.h"

#include "core/error_from.h"
#include "edit/filter_reader.h"
#include "edit/state_at.h"

namespace replay {
namespace {

/// Whether one model can have made the hashes of both. Named channels come from other games' files,
/// and where the same inputs gave two results, a model can reproduce only one of them.
bool isFromOneModel(const Header& a, const Header& b, const ReplayDiff& diff) {
  return diff.firstStateChannel.empty() && diff.cause != SplitCause::Simulation &&
         !a.startUnknown && !b.startUnknown && a.model.name == b.model.name &&
         a.model.content == b.model.content;
}

}  // namespace

DiffResult diffReplays(RecordReader& a, RecordReader& b, const DiffRequest& request,
                       const ModelFinder& models) {
  std::optional<ModelFactory> otherBuild;
  if (!request.otherBuild.empty()) otherBuild = models.inNewProcess(request.otherBuild);
  const auto game = otherBuild ? models.require(a) : models.find(a.header());
  SeekableCopies seekable;
  RecordReader& left = game ? seekable(a) : a;
  RecordReader& right = game ? seekable(b) : b;
  DiffResult result{diff(left, right)};
  for (const RecordReader* each : {&left, &right}) {
    if (!each->ending().complete) result.cutOffInputs.push_back(each->name());
  }
  result.modelWouldHelp = !game && isFromOneModel(a.header(), b.header(), result);
  result.whyInexact = errorFrom([&] {
    if (game) findExactFields(result, left, right, *game, otherBuild, request.playback);
  });
  return result;
}

std::string_view nameOf(SplitCause cause) {
  constexpr std::array names = {"none", "setup", "inputs", "simulation"};
  return names[static_cast<std::size_t>(cause)];
}

void listMembers(Members& members, const CommandDifference& difference) {
  members.add("a", difference.a).add("b", difference.b).add("fields", difference.fields.listed);
  if (difference.shift == 0) return;
  members.add("shift", [&](Members& shift) {
    shift.add("ticks", difference.shift).add("commands", difference.shiftedCommands);
    shift.add("lastTick", difference.lastShiftedTick)
        .addIfSet("sources", difference.shiftedSources);
  });
}

void listMembers(Members& members, const DiffResult& result) {
  members.add("equal", result.equal()).add("firstCommandTick", result.firstCommandTick);
  members.add("firstStateTick", result.firstStateTick);
  members.add("lastAgreeingTick", result.lastAgreeingTick).add("cause", result.cause);
  members.add("fields", result.fields.listed).add("fieldsTick", result.fieldsTick);
  members.add("hashesCompared", result.hashesCompared).add("header", result.header.listed);
  members.add("commandDifferences", result.commands.total).add("commands", result.commands.listed);
  members.add("notes", result.notes.listed).addIfSet("uncheckedChannels", result.uncheckedChannels);
  members.addIfSet("channels", result.channels);
}

}  // namespace replay
