#include "ops/inspect.h"

#include "container/crash_record.h"
#include "convert/formats.h"
#include "edit/filter_reader.h"

namespace replay {
namespace {

/// A replay, and the request's selection with its game times turned into ticks.
struct SelectedReplay {
  SelectedReplay(RecordReader& replay, const InspectRequest& request)
      : reader(request.from.time || request.to.time ? seekable(replay) : replay),
        selection(request.selection) {
    selection.from = request.from.tickIn(reader);
    selection.to = request.to.tickIn(reader);
    if (selection.from && selection.to && selection.from > selection.to)
      throw Error(ErrorCode::BadInput, "the range ends before it starts; swap its ends");
  }

  SeekableCopies seekable;
  RecordReader& reader;
  Selection selection;
};

/// Returns how many of the tick's commands match.
std::int64_t searchTick(const TickRecord& record, const RecordReader& reader, CommandFilter& filter,
                        const InspectRequest& request) try {
  std::int64_t matches = 0;
  for (std::size_t position = 0; position < record.commands.size(); ++position) {
    if (!filter.accepts(position)) continue;
    ++matches;
    if (request.onMatch)
      request.onMatch(record, position, reader.sources()[record.commands[position].source]);
  }
  return matches;
} catch (const Error& error) {
  throw error.at(record.tick).in(reader.name());
}

}  // namespace

void InspectResult::addFactsOf(const Reader& file) {
  formatVersion = file.formatVersion();
  bytesByContent = file.bytesByContent();
}

void InspectResult::forEachOtherKind(
    const std::function<void(std::string_view, std::int64_t)>& visit) const {
  forEachKind<kind::Joins, kind::TickLengths, kind::Rejections, kind::Hashes, kind::Markers,
              kind::Attachments, kind::History, kind::Rollbacks, kind::Keyframes>([&](auto each) {
    if (records.of(each) > 0) visit(each.facts.name, records.of(each));
  });
}

InspectResult inspectReplay(RecordReader& replay, const InspectRequest& request) {
  const SelectedReplay selected(replay, request);
  RecordReader& reader = selected.reader;
  std::optional<w3g::PlayerTally> tally = w3g::PlayerTally::of(reader.header());
  const auto addToTally = [&](const TickRecord& record) {
    if (tally) tally->add(record, reader.sources());
  };
  InspectResult result{summarise(reader, selected.selection, addToTally), reader.header()};
  result.details = detailsOf(reader.ending());
  if (tally) result.players = tally->players();
  result.complete = reader.ending().complete;
  result.crash = crashOf(reader.ending());
  result.survivedCrash = survivedCrashOf(reader.ending());
  if (const auto* file = dynamic_cast<const Reader*>(&reader)) result.addFactsOf(*file);
  return result;
}

SearchResult searchCommands(RecordReader& replay, const InspectRequest& request) {
  const SelectedReplay selected(replay, request);
  const auto& [copies, reader, selection] = selected;
  CommandFilter filter(selection, reader);
  const Tick first = reader.header().firstTick;
  if (selection.from > first && reader.canSeek() && !filter.needsEveryTick())
    reader.seek(std::min(selection.from.value_or(first), first + reader.tickCount().value_or(0)));
  std::int64_t total = 0;
  std::optional<Tick> predicted;
  while (const TickRecord* record = reader.next()) {
    filter.enter(*record);
    if (record->tick > selection.to.value_or(record->tick) && reader.canSeek()) {
      skipToEnding(reader);
      break;
    }
    const std::int64_t matches =
        selection.covers(record->tick) ? searchTick(*record, reader, filter, request) : 0;
    total += matches;
    if (matches > 0 && !predicted && isPredicted(*record)) predicted = record->tick;
    if (matches > 0 && request.afterMatches) request.afterMatches();
    if (matches > 0 && request.stopsAtMatch) return {total, {.wasTested = true}, true, predicted};
  }
  filter.checkSources();
  return {total, filter.checkExpression(), reader.ending().complete, predicted};
}

void listMembers(Members& members, const Summary::Source& source) {
  members.add("name", source.name)
      .add("commands", source.commands)
      .add("rejected", source.rejected);
}

void listMembers(Members& members, const Summary::TimedMarker& timed) {
  members.add("tick", timed.tick)
      .add("name", timed.marker.name)
      .add("byModel", timed.marker.byModel);
}

void listMembers(Members& members, const Summary::Moment& moment) {
  members.add("from", moment.from).add("to", moment.to).add("commands", moment.commands);
}

void w3g::listMembers(Members& members, const Player& player) {
  const auto ifKnown = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  members.add("name", player.name).add("id", player.id).add("team", player.team);
  members.add("colour", ifKnown(player.colour)).add("race", ifKnown(player.race));
  members.add("playedRace", ifKnown(player.playedRace)).add("observer", player.isObserver);
  members.add("computer", player.isComputer).add("actions", player.actions);
  // A computer's actions are not in the replay.
  members.add("apm", player.isComputer ? std::nullopt : std::optional(player.actionsPerMinute()));
}

void listMembers(Members& members, const InspectResult& result) {
  const Header& header = result.header;
  const ModelInfo& model = header.model;
  const std::string_view start = header.startUnknown ? "unknown"
                                 : header.startState ? "state"
                                                     : "seed";
  std::string seconds =
      result.duration ? JsonWriter().real(secondsOf(*result.duration)).text() : "null";
  members.add("formatVersion", result.formatVersion).add("model", model.name);
  members.add("modelVersion", model.version).add("content", model.content).add("seed", header.seed);
  members.add("config", header.config).add("metadata", header.metadata);
  members.add("tickRate", std::array{model.tickRate.ticks, model.tickRate.seconds});
  members.add("firstTick", header.firstTick).add("start", start).add("details", result.details);
  members.add("ticks", result.ticks).addJson("seconds", seconds).add("commands", result.commands);
  members.add("rejected", result.rejected)
      .add("sources", result.sources)
      .add("kinds", result.kinds);
  members.add("hashes", result.hashes).add("keyframes", result.records.of(kind::Keyframes()));
  members.add("attachments", result.attachments);
  members.add("historyTicks", result.records.of(kind::History()));
  if (const auto& spans = result.history.all(); !spans.empty()) {
    if (spans.front().from > header.firstTick) members.add("historyFrom", spans.front().from);
    members.addIfSet("historyStopsAt", spans.back().stop);
  }
  if (result.records.of(kind::Rollbacks()) > 0) {
    const RollbackCounts& rollbacks = result.rollbacks;
    members.add("rollbacks", rollbacks.loads).add("discardedPlays", rollbacks.plays);
    members.add("deepestRollback", rollbacks.deepest);
    if (rollbacks.ticksLackingSteps > 0)
      members.add("ticksWithOmittedRollbacks", rollbacks.ticksLackingSteps);
  }
  members.addIfSet("predictedFrom", result.firstPredicted);
  result.forEachOtherKind(
      [&](std::string_view name, std::int64_t count) { members.add(name, count); });
  members.add("markers", result.markers).add("busiest", result.busiest);
  members.addIfSet("bytes", result.bytesByContent).add("complete", result.complete);
  members.addIfSet("crash", result.crash).addIfSet("survivedCrash", result.survivedCrash);
  members.addIfSet("players", result.players);
}

}  // namespace replay
