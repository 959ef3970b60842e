// The subcommands on a card game's JSON commands, and on the colony's for comparison.

#include <fmt/format.h>

#include <random>

#include "bench/topics.h"
#include "container/tick_buffer.h"
#include "replay/writer.h"

namespace replay::bench {
namespace {

/// Cards and units have ids that are strings, lists vary in length, and some commands name a
/// player.
std::string cardCommand(std::mt19937& random, const std::vector<std::string>& players) {
  const auto below = [&](std::size_t bound) { return random() % bound; };
  const auto card = [&] { return fmt::format(R"("card_{}")", below(900)); };
  const auto choice = below(20);
  if (choice < 8) {
    const std::string played = card();
    return fmt::format(R"({{"type":"play","card":{},"target":"u{}"}})", played, below(5000));
  }
  if (choice < 12) {
    std::string cards = card();
    for (auto more = below(4); more > 0; --more) cards += "," + card();
    return fmt::format(R"({{"type":"discard","cards":[{}]}})", cards);
  }
  if (choice < 17) {
    const auto cell = below(81);
    return fmt::format(R"({{"type":"move","to":{{"x":{},"y":{}}}}})", cell % 9, cell / 9);
  }
  if (choice == 17)
    return fmt::format(R"({{"type":"give","to":"{}"}})", players[below(players.size())]);
  return R"({"type":"pass"})";
}

/// Each player gives commands in turn, four to a tick.
void writeCardGame(const Setting& setting, const std::string& name, std::int64_t commands,
                   std::int64_t players) {
  Header header{.model = {.name = "cards", .commandSchema = Schema::json()}};
  for (std::int64_t player = 0; player < players; ++player)
    header.sources.push_back(fmt::format("Ida{:x}son", player));
  Writer writer(fmt::format("{}/{}.rply", setting.scratch, name), header);
  std::mt19937 random(1);
  TickBuffer tick;
  for (std::int64_t first = 0; first < commands; first += 4) {
    tick.reset({first / 4});
    for (std::int64_t each = first; each < first + 4; ++each) {
      tick.addCommand(static_cast<SourceId>(each % players),
                      asBytes(cardCommand(random, header.sources)));
    }
    writer.write(tick.record());
  }
  writer.finish({});
}

/// `call` has `{0}` for the replay's name. It may find a difference or free text, but no trouble.
double cpuSecondsOf(const Setting& setting, std::string_view call, std::string_view name) {
  const std::string script = fmt::format("\"$replay\" {} >/dev/null 2>&1; test $? != 2",
                                         fmt::format(fmt::runtime(call), name));
  return costOf([&] { outputOf(setting, script); }, setting.repeats(3)).cpu;
}

constexpr std::string_view toText = "convert {0}.rply -o out.jsonl --force";
constexpr std::string_view toCsv = "convert {0}.rply -o out.csv --force";
constexpr std::string_view shift = "edit {0}.rply -o shifted.rply --force --shift 3";
constexpr std::string_view diffShifted = "diff {0}.rply shifted.rply";
constexpr std::string_view anonymize = "edit {0}.rply -o out.rply --force --anonymize";

void compareWithTextForm(const Setting& setting, std::string_view what, std::string_view name,
                         bool isJson) {
  const double commands = std::stod(
      outputOf(setting, fmt::format("\"$replay\" inspect {}.rply --commands | wc -l", name)));
  const auto microseconds = [&](std::string_view call) {
    return cpuSecondsOf(setting, call, name) / commands * 1e6;
  };
  const double text = microseconds(toText);
  report(fmt::format("{}: to the text form", what), text, "µs a command");
  report("  to CSV, times as long", microseconds(toCsv) / text, "target: 1");
  report("  inspect, times as long", microseconds("inspect {0}.rply") / text);
  report("  inspect --commands, times as long", microseconds("inspect {0}.rply --commands") / text);
  // The colony would be played again after an edit.
  if (!isJson) return;
  const double anonymous = microseconds(anonymize);
  report("  edit --anonymize", anonymous, "µs a command; target: 1");
  report("    times as long as edit --shift", anonymous / microseconds(shift));
}

}  // namespace

void cardGame(const Setting& setting) {
  // Eight restless AIs give 76 commands a tick.
  runProgram(setting, fmt::format("record -o typed.rply --ticks {} --ai 8 --ai-style restless",
                                  setting.quick ? 10 : 19'700));
  outputOf(setting,
           R"((echo '{"replay":{"model":"json","commandSchema":"json"}}';
               "$replay" inspect typed.rply --commands --json) | "$replay" convert - -o json.rply)");
  writeCardGame(setting, "cards", setting.quick ? 400 : 1'500'000, 4);
  compareWithTextForm(setting, "the colony, typed", "typed", false);
  compareWithTextForm(setting, "the colony as JSON", "json", true);
  compareWithTextForm(setting, "cards", "cards", true);

  const std::int64_t few = setting.scaled(6000);
  writeCardGame(setting, "few", few, few);
  writeCardGame(setting, "many", 10 * few, 10 * few);
  const auto growthOf = [&](std::string_view call) {
    const auto secondsFor = [&](std::string_view name) {
      cpuSecondsOf(setting, shift, name);
      return cpuSecondsOf(setting, call, name);
    };
    return secondsFor("many") / secondsFor("few");
  };
  report("ten times the players: edit --anonymize", growthOf(anonymize), "times as long");
  report("ten times the players: diff of a shifted copy", growthOf(diffShifted), "times as long");
  reportFiguresOfPython(setting, "python_reading.py");
}

}  // namespace replay::bench
