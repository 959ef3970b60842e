#include "report/overview.h"

#include <fmt/format.h>

#include "convert/w3g/players.h"
#include "core/commands.h"
#include "core/kind_finder.h"
#include "edit/filter_reader.h"
#include "edit/summary.h"
#include "os/paths.h"
#include "replay/error.h"
#include "report/activity.h"
#include "report/chat.h"
#include "report/command_pages.h"
#include "report/controls.h"
#include "report/machine_paths.h"
#include "report/packing.h"
#include "report/time_scale.h"

namespace replay::report {
namespace {

template <typename Range>
auto firstOf(const Range& all, std::size_t most) {
  return std::span(all).first(std::min(all.size(), most));
}

void writeFacts(JsonWriter& out, const Header& header) {
  constexpr std::size_t mostNotes = 50;
  const auto fact = [&](std::string_view name, std::string_view value) {
    if (value.empty()) return;
    out.beginArray()
        .value(clipped(name))
        .value(clipped(withoutMachinePaths(value), 1000))
        .endArray();
  };
  out.beginArray();
  fact("version", header.model.version);
  fact("content", header.model.content);
  fact("seed", std::to_string(header.seed));
  fact("start", header.startUnknown ? "unknown" : header.startState ? "a stored state" : "");
  fact("config", header.config);
  std::size_t notes = 0;
  for (const auto& [key, value] : header.metadata) {
    if (++notes <= mostNotes) fact(key, value);
  }
  out.endArray();
}

constexpr std::string_view aboutActions =
    "APM is actions a minute, as sites for Warcraft III count them: only some kinds of command, "
    "and only up to the player's last one. The column counts all commands, over the whole match.";

/// Such as "team 1, red, orc, 95 APM".
std::string describe(const w3g::Player& player) {
  if (player.isObserver) return "observer";
  std::string text = player.team ? fmt::format("team {}, ", *player.team + 1) : "";
  const std::string& race = player.playedRace.empty() ? player.race : player.playedRace;
  for (const std::string& part : {player.colour, race}) text += part.empty() ? "" : part + ", ";
  return text + fmt::format("{} APM", player.actionsPerMinute());
}

void writeSources(JsonWriter& out, const Summary& summary, std::span<const w3g::Player> players) {
  out.beginArray();
  for (const Summary::Source& source : firstOf(summary.sources, mostNames)) {
    const auto player = std::ranges::find(players, source.name, &w3g::Player::name);
    out.beginObject().member("name", clipped(source.name)).member("commands", source.commands);
    out.member("rejected", source.rejected);
    out.member("about", player == players.end() ? "" : describe(*player)).endObject();
  }
  out.endArray();
}

void writeTotals(JsonWriter& out, const Summary& summary) {
  out.member("ticks", summary.ticks).member("commands", summary.commands);
  out.member("rejected", summary.rejected).key("microseconds");
  summary.duration ? out.real(static_cast<double>(summary.duration->count())) : out.null();
  out.key("kinds").beginArray();
  std::size_t kinds = 0;
  for (const auto& [kind, count] : summary.kinds) {
    if (++kinds <= mostNames) out.value(clipped(kind));
  }
  constexpr std::size_t mostMarkers = 1000;
  out.endArray()
      .member("markerCount", summary.records.of(kind::Markers()))
      .key("markers")
      .beginArray();
  for (const Summary::TimedMarker& each : firstOf(summary.markers, mostMarkers)) {
    out.beginArray().value(each.tick).value(clipped(each.marker.name, 80)).endArray();
  }
  out.endArray();
}

}  // namespace

void writeOverview(JsonWriter& out, RecordReader& replay, std::optional<Tick> focus,
                   std::size_t budget) {
  const Header& header = replay.header();
  const Schema& schema = header.model.commandSchema;
  KindFinder kindOf(schema);
  Activity activity;
  CommandPages pages(schema, focus.value_or(header.firstTick), budget);
  Chat chat(schema);
  TimeScale times(header);
  InputFrameFinder frames;
  std::optional<w3g::PlayerTally> tally = w3g::PlayerTally::of(header);

  const auto addCommands = [&](const TickRecord& record) {
    for (std::size_t position = 0; position < record.commands.size(); ++position) {
      const Command& command = record.commands[position];
      const std::string& source = replay.sources()[command.source];
      const std::string_view kind = kindOf(command.payload);
      const std::string* rejection = rejectionOf(record, position);
      activity.add(record.tick - header.firstTick, source, kind);
      pages.add({record.tick, source, kind, command.payload, rejection});
      if (rejection == nullptr && isChatKind(kind)) chat.add(record.tick, source, command.payload);
    }
  };
  const Summary summary = summarise(rewound(replay), {}, [&](const TickRecord& record) {
    times.add(record);
    frames.add(record);
    try {
      if (tally) tally->add(record, replay.sources());
      addCommands(record);
    } catch (const Error& error) {
      throw error.at(record.tick).in(replay.name());
    }
  });

  // A server's address ends in its token.
  const bool isServer = replay.name().starts_with("tcp://");
  out.beginObject().member("name", clipped(isServer ? withoutMachinePaths(replay.name())
                                                    : os::fileNameOf(replay.name())));
  out.member("model", clipped(header.model.name)).member("firstTick", header.firstTick);
  out.member("isComplete", replay.ending().complete);
  out.member("firstPredicted", summary.firstPredicted);
  writeFacts(out.key("facts"), header);
  writeTotals(out, summary);
  writeSources(out.key("sources"), summary,
               tally ? std::span(tally->players()) : std::span<const w3g::Player>());
  out.member("sourcesNote", tally ? aboutActions : "");
  times.write(out.key("times"));
  chat.write(out.key("chat"));
  activity.write(out.key("activity"));
  pages.write(out.key("pages"));
  writeControls(out.key("controls"), replay, frames);
  out.endObject();
}

}  // namespace replay::report
