#include <fmt/format.h>

#include "bench/topics.h"
#include "os/shell.h"

namespace replay::bench {
namespace {

void compareSearches(const Setting& setting, std::string_view what, const std::string& file) {
  std::string ours;
  std::string theirs;
  const double search = bestSeconds(setting.repeats(5), [&] {
    ours = outputOf(setting, fmt::format("\"$replay\" inspect {} --commands --json --where "
                                         "'move.x > 30' | wc -l",
                                         file));
  });
  const double filter = bestSeconds(setting.repeats(2), [&] {
    theirs = outputOf(setting, fmt::format("\"$replay\" convert {} -o - --format jsonl | jq -c "
                                           "'select(.command.move.x > 30)' | wc -l",
                                           file));
  });
  if (ours != theirs) throw std::runtime_error("the two searches found different commands");
  report(fmt::format("search {} commands", what), search, "s");
  report("  times as fast as convert piped into jq", filter / search, "target: 20 or more");
}

}  // namespace

void bulk(const Setting& setting) {
  // Eight restless AIs give 76 commands a tick, so the larger replay has a million.
  const std::int64_t ticks = setting.quick ? 10 : 1320;
  for (const auto& [name, length] : {std::pair("small", ticks), {"large", 10 * ticks}}) {
    runProgram(setting, fmt::format("record -o {}.rply --ticks {} --ai 8 --ai-style restless", name,
                                    length));
  }
  outputOf(setting,
           R"((echo '{"replay":{"model":"json","commandSchema":"json"}}';
               "$replay" inspect large.rply --commands --json) | "$replay" convert - -o json.rply)");
  compareSearches(setting, "a million typed", "large.rply");
  compareSearches(setting, "the same as JSON", "json.rply");

  for (const auto& [name, call] :
       {std::pair("search", "inspect {}.rply --commands --where 'move.x > 30'"),
        {"edit", "edit {}.rply -o out.rply --force --drop-where 'move.x > 30' --shift 5"}}) {
    const Usage small = runProgram(setting, fmt::format(fmt::runtime(call), "small"));
    const Usage large = runProgram(setting, fmt::format(fmt::runtime(call), "large"));
    report(fmt::format("{}: peak memory for a million", name), large.peakMebibytes, "MiB");
    report("  times that for a tenth", large.peakMebibytes / small.peakMebibytes, "target: flat");
  }
  reportFiguresOfPython(setting, "python_tables.py", os::shellWord(setting.program));
}

}  // namespace replay::bench
