#include "play/panels.h"

#include <fmt/format.h>

#include "os/paths.h"

namespace replay::play {
namespace {

std::pair<std::string_view, Colour> modeOf(const Session& session) {
  if (session.isRecording()) return {session.isPlaying() ? " PLAY " : " DEMO ", Colour::Red};
  if (session.isArriving()) return {" LIVE ", Colour::Magenta};
  return {session.isCutOff() ? " CUT OFF " : " REPLAY ", Colour::Green};
}

std::string motionOf(const Pace& pace) {
  if (pace.isPaused) return "paused";
  return fmt::format("{} {:g}x", pace.isBackwards ? "<<" : ">>", pace.speed);
}

void drawProgress(Terminal& terminal, int left, int width, const Session& session) {
  if (width < 4) return;
  const std::int64_t ticks = std::max<std::int64_t>(session.lastTick() - session.start(), 1);
  const auto columnOf = [&](Tick tick) {
    return static_cast<int>(std::min(tick - session.start(), ticks) * (width - 1) / ticks);
  };
  const int played = columnOf(session.tick());
  terminal.put(left, 0, std::string(width, '-'), {.dim = true});
  terminal.put(left, 0, std::string(played, '='), {Colour::Cyan});
  for (const TimedMarker& marker : session.markers()) {
    terminal.put(left + columnOf(marker.tick), 0, "*", {Colour::Yellow, true});
  }
  terminal.put(left + played, 0, "|", {.colour = Colour::Cyan, .reverse = true});
}

struct HelpLine {
  std::string keys;
  std::string meaning;
};

std::vector<HelpLine> helpLines(const KeyTable& keys, const Schema& commandSchema, bool hasMap) {
  std::vector<HelpLine> lines;
  for (const ActionInfo& each : allActions()) {
    if (!hasMap && (isMapAction(each.action) || each.action == Action::Fields)) continue;
    const std::string bound = keys.keysOf(each.action);
    if (!each.help.empty()) lines.push_back({"", std::string(each.help)});
    lines.back().keys += (bound.empty() ? "(none)" : bound) + " ";
  }
  for (const auto& [key, binding] : keys.bindings()) {
    if (const Buffer* payload = std::get_if<Buffer>(&binding)) {
      lines.push_back({key + " ", commandSchema.toJson(*payload)});
    }
  }
  return lines;
}

}  // namespace

void drawStatusBar(Terminal& terminal, int width, const Session& session, const Pace& pace) {
  const auto [mode, colour] = modeOf(session);
  int x = terminal.put(0, 0, mode, {.colour = colour, .bold = true, .reverse = true});
  const std::string& name = session.name();
  x = terminal.put(x + 1, 0, spectate::isServer(name) ? name : os::fileNameOf(name),
                   {.bold = true});
  x = terminal.put(x + 2, 0, fmt::format("{:<7}", motionOf(pace)), {Colour::Yellow});

  const std::string last = std::to_string(session.lastTick().value);
  const std::string place =
      session.tick() == session.start()
          ? "start"
          : fmt::format("tick {:>{}}/{}", session.tick().value, last.size(), last);
  x = terminal.put(x + 1, 0, place);
  if (session.isPredicted()) x = terminal.put(x + 1, 0, "predicted", {Colour::Yellow});
  if (const TickRate rate = session.header().model.tickRate; rate.ticks != 0) {
    const std::int64_t tick = std::max<std::int64_t>(session.tick().value, 0);
    const std::string time =
        formatTickTime(GameClock::timeOf(tick, rate), GameClock::timeOf(tick + 1, rate));
    // The padding keeps the bar still while the digits come and go.
    const std::size_t widest = std::min(time.find('.'), time.size()) + 4;
    x = terminal.put(x + 2, 0, fmt::format("{:<{}}", time, widest));
  }
  drawProgress(terminal, x + 2, width - x - 3, session);
}

void drawLog(Terminal& terminal, Area area, const Session& session) {
  if (area.height < 2) return;
  terminal.put(area.x, area.y, fmt::format("{:-<{}}", "-- Commands ", area.width), {.dim = true});
  const std::deque<KeptCommand>& commands = session.commands();
  const int shown = std::min(area.height - 1, static_cast<int>(commands.size()));
  const Schema& schema = session.header().model.commandSchema;
  for (int row = 0; row < shown; ++row) {
    const KeptCommand& command = commands[commands.size() - shown + row];
    const int y = area.y + 1 + row;
    int x = terminal.put(area.x, y, fmt::format("{:>7} ", command.tick.value), {.dim = true});
    x = terminal.put(x, y, fmt::format(" {:<5} ", command.source), {.bold = true});
    x = terminal.put(x, y, schema.toJson(command.payload));
    if (command.rejection) terminal.put(x + 2, y, *command.rejection, {Colour::Red});
  }
}

void drawHints(Terminal& terminal, int y, const KeyTable& keys, bool isPlaying, bool hasMap) {
  using enum Action;
  using Hints = std::vector<std::pair<Action, std::string_view>>;
  Hints hints = {{Help, "keys"}, {Quit, "quit"}, {Pause, "pause"}, {Reverse, "reverse"}};
  const Hints more =
      !isPlaying
          ? Hints{{Faster, "faster"}, {Step, "step"}, {GoTo, "go to"}, {TakeOver, "take over"}}
      : hasMap ? Hints{{NextUnit, "unit"}, {Move, "move"}, {Build, "build"}, {Undo, "undo"}}
               : Hints{{Step, "step"}, {TypeCommand, "command"}};
  hints.insert(hints.end(), more.begin(), more.end());
  int x = 1;
  for (const auto& [action, meaning] : hints) {
    const std::string bound = keys.keysOf(action);
    if (bound.empty()) continue;
    x = terminal.put(x, y, bound, {Colour::Cyan, true});
    x = terminal.put(x + 1, y, meaning) + 2;
  }
}

void drawHelp(Terminal& terminal, Area area, const KeyTable& keys, const Schema& commandSchema,
              bool hasMap) {
  constexpr int columnWidth = 39;
  const std::vector<HelpLine> lines = helpLines(keys, commandSchema, hasMap);
  const int count = static_cast<int>(lines.size());
  const int columns = std::max({(count + area.height - 1) / area.height, 1, hasMap ? 2 : 1});
  const int rows = (count + columns - 1) / columns;
  const int top = area.y + (rows < area.height ? 1 : 0);
  for (int index = 0; index < count; ++index) {
    const int y = top + index % rows;
    const int x = terminal.put(area.x + 1 + index / rows * columnWidth, y,
                               fmt::format("{:<18}", lines[index].keys), {Colour::Cyan, true});
    terminal.put(x, y, lines[index].meaning);
  }
}

}  // namespace replay::play
