#include "ops/diff.h"

#include <algorithm>

#include "edit/ask_game.h"
#include "edit/filter_reader.h"

namespace replay {
namespace {

/// Whether one model can have made the hashes of both. Named channels come from other games' files,
/// and where the same inputs gave two results, a model can reproduce only one of them.
bool isFromOneModel(const Header& a, const Header& b, const ReplayDiff& diff) {
  return diff.firstStateChannel.empty() && diff.cause != SplitCause::Simulation &&
         !a.startUnknown && !b.startUnknown && a.model.name == b.model.name &&
         a.model.content == b.model.content;
}

std::optional<GameToAsk> findGame(const RecordReader& replay, const DiffRequest& request,
                                  const ModelFinder& models) {
  std::optional<ModelFactory> otherBuild;
  if (!request.otherBuild.empty()) otherBuild = models.inNewProcess(request.otherBuild);
  const auto game = otherBuild ? models.require(replay) : models.find(replay.header());
  if (!game) return std::nullopt;
  return GameToAsk{*game, otherBuild, request.playback};
}

void listSplit(Members& members, const PairDiff& diff) {
  members.add("firstCommandTick", diff.firstCommandTick).add("firstStateTick", diff.firstStateTick);
  members.add("lastAgreeingTick", diff.lastAgreeingTick);
  members.add("cause", diff.mayBeEarlier ? "unknown" : nameOf(diff.cause));
  members.add("fields", diff.fields.listed).add("fieldsTick", diff.fieldsTick);
}

void listGameAnswer(Members& members, const PairDiff& diff) {
  if (diff.fieldsTick) members.add("fieldsFrom", diff.fieldsFrom);
  if (diff.reproduced != std::array<Reproduced, 2>{}) members.add("reproduced", diff.reproduced);
}

void listVerdict(Members& members, const Parting& parting) {
  listSplit(members, parting);
  listGameAnswer(members, parting);
}

}  // namespace

DiffResult diffReplays(RecordReader& a, RecordReader& b, const DiffRequest& request,
                       const ModelFinder& models) {
  const std::optional<GameToAsk> game = findGame(a, request, models);
  SeekableCopies seekable;
  RecordReader& left = game ? seekable(a) : a;
  RecordReader& right = game ? seekable(b) : b;
  DiffResult result{diffPair(left, right, request.metadata)};
  result.modelWouldHelp = !game && isFromOneModel(a.header(), b.header(), result);
  if (game) result.whyInexact = askGame(result, left, right, *game);
  return result;
}

MatchDiff diffPeers(std::span<RecordReader* const> readers, const DiffRequest& request,
                    const ModelFinder& models) {
  requirePeerCount(readers.size());
  // A stray replay of another game must not choose the model.
  const RecordReader* typical = std::ranges::max(readers, {}, [&](const RecordReader* reader) {
    return std::ranges::count_if(readers, [&](const RecordReader* other) {
      return other->header().model.name == reader->header().model.name;
    });
  });
  const std::optional<GameToAsk> game = findGame(*typical, request, models);
  if (!game) return diffMatch(readers);
  SeekableCopies seekable;
  std::vector<RecordReader*> copies;
  copies.reserve(readers.size());
  for (RecordReader* reader : readers) copies.push_back(&seekable(*reader));
  MatchDiff match = diffMatch(copies);
  askGame(match, copies, *game);
  return match;
}

std::string_view nameOf(FieldSource source) {
  constexpr std::array names = {"none", "history", "keyframe", "model"};
  return names[static_cast<std::size_t>(source)];
}

std::string_view nameOf(Reproduced answer) {
  constexpr std::array names = {"unknown", "no", "yes", "as-played"};
  return names[static_cast<std::size_t>(answer)];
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
  members.add("equal", result.agree()).addIfSet("uncheckedFrom", result.uncheckedFrom);
  listSplit(members, result);
  members.add("hashesCompared", result.hashesCompared).add("header", result.header.listed);
  members.add("commandDifferences", result.commands.total).add("commands", result.commands.listed);
  members.add("notes", result.notes.listed).addIfSet("uncheckedChannels", result.uncheckedChannels);
  members.addIfSet("channels", result.channels).add("ticksCompared", result.ticksCompared);
  const auto& [a, b] = result.extents;
  if (a.predictedTicks + b.predictedTicks > 0)
    members.add("predictedTicks", std::array{a.predictedTicks, b.predictedTicks});
  listGameAnswer(members, result);
  using Groups = std::vector<std::vector<std::string>>;
  const bool agree = (result.equal() && !result.comparedNothing()) || result.agreeWhereBothRun();
  members.add("groups", agree ? Groups{std::vector{a.name, b.name}} : Groups{{a.name}, {b.name}});
}

void listMembers(Members& members, const PeerFile& file) {
  members.add("file", file.name).add("firstTick", file.firstTick).add("ticks", file.ticks);
  members.add("ticksCompared", file.ticksCompared).add("complete", file.isComplete);
  members.add("lastAgreeingTick", std::max(file.agreement.inDefault, file.agreement.inViews));
  members.addIfSet("lastAgreeingTickByChannel", file.agreement.inChannels);
  members.addIfSet("uncheckedChannels", file.uncheckedChannels);
  members.addIfSet("uncheckedFrom", file.uncheckedFrom);
  members.addIfSet("predictedTicks", file.predictedTicks).addIfSet("undecided", file.isUndecided);
  if (file.damage) members.add("error", file.damage->message());
}

void listMembers(Members& members, const Parting& parting) {
  members.add("group", parting.groups[1]).add("from", parting.groups[0]).add("tick", parting.tick);
  listVerdict(members, parting);
  members.add("header", parting.header.listed).add("commands", parting.commands.listed);
  members.add("notes", parting.notes.listed).addIfSet("channels", parting.channels);
}

void listMembers(Members& members, const MatchDiff& match) {
  std::vector<std::vector<std::string>> groups;
  for (const std::vector<std::size_t>& group : match.groups) {
    groups.emplace_back();
    for (const std::size_t file : group) groups.back().push_back(match.files[file].name);
  }
  members.add("groups", groups).add("tied", match.isTied);
  const Parting none;
  const bool isOfFirstTwo = !match.partings.empty() && match.partings.front().groups[1] == 1;
  listVerdict(members, isOfFirstTwo ? match.partings.front() : none);
  members.add("partings", match.partings).add("files", match.files);
}

}  // namespace replay
