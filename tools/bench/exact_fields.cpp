// What history costs, and how well history and suspects find the field that a changed rule hits
// first.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bench/topics.h"
#include "colony/colony.h"
#include "edit/filter_reader.h"
#include "os/paths.h"
#include "replay/reader.h"
#include "verify/compare_runs.h"

namespace replay::bench {
namespace {

constexpr std::array ruleChanges = {R"({"raidEvery":1700})",
                                    R"({"raidSize":4})",
                                    R"({"hungerEvery":1100})",
                                    R"({"units":{"worker":{"pace":5}}})",
                                    R"({"units":{"worker":{"carries":3}}})",
                                    R"({"units":{"worker":{"damage":4}}})",
                                    R"({"units":{"worker":{"sight":3}}})",
                                    R"({"units":{"worker":{"health":31}}})",
                                    R"({"units":{"raider":{"health":19}}})",
                                    R"({"units":{"raider":{"damage":3}}})",
                                    R"({"units":{"raider":{"pace":5}}})",
                                    R"({"units":{"raider":{"sight":6}}})",
                                    R"({"terrain":{"mud":{"delay":4}}})",
                                    R"({"buildings":{"quarry":{"period":31}}})",
                                    R"({"buildings":{"grove":{"period":17}}})",
                                    R"({"buildings":{"sawmill":{"period":101}}})",
                                    R"({"buildings":{"smithy":{"period":199}}})",
                                    R"({"buildings":{"sawmill":{"takes":{"wood":3}}}})",
                                    R"({"buildings":{"wall":{"work":21}}})",
                                    R"({"buildings":{"wall":{"health":41}}})"};

void historyCost(const Setting& setting) {
  const std::int64_t ticks = setting.scaled(36'000);
  const auto record = [&](const char* name, const char* options) {
    return runProgram(setting,
                      fmt::format("record -o {} --force --ticks {} {}", name, ticks, options))
        .cpuSeconds;
  };
  const double plain = record("plain.rply", "");
  const double withHistory = record("history.rply", "--history");
  const auto sizeOf = [&](const char* name) {
    return static_cast<double>(os::sizeOf(os::joinPath(setting.scratch, name)));
  };
  report("history of the default colony, a tick",
         (sizeOf("history.rply") - sizeOf("plain.rply")) / static_cast<double>(ticks),
         "bytes; target: 40 or less");
  report("  time to record it, a tick", (withHistory - plain) * 1e6 / static_cast<double>(ticks),
         "microseconds");
}

}  // namespace

void exactFields(const Setting& setting) {
  historyCost(setting);
  const auto game = colony::factory().create();
  int changes = 0;
  int exact = 0;
  std::array<int, 3>
      ranked{};  // How often a true field is a suspect, in the first three, and first.
  for (const std::string config :
       std::span(ruleChanges).first(setting.quick ? 2 : ruleChanges.size())) {
    const std::string record =
        fmt::format("record --force --ai 2 --ticks 6000 --seed {} -o ", ++changes);
    runProgram(setting, record + "plain.rply");
    runProgram(setting, record + "history.rply --history");
    const VerifyOptions options{{.config = config}};
    const CheckResult bySuspects = verify(setting.scratch + "/plain.rply", *game, options);
    const CheckResult byHistory = verify(setting.scratch + "/history.rply", *game, options);
    if (!bySuspects.failingTick) throw std::runtime_error(config + ": " + describe(bySuspects));

    Reader reader(setting.scratch + "/plain.rply");
    const Snapshot before = Snapshot::at(*bySuspects.failingTick, rewound(reader), *game, {});
    const auto truth = differenceOf(before, Snapshot::at(*bySuspects.failingTick, rewound(reader),
                                                         *game, options.playback))
                           .fields.listed;
    exact +=
        byHistory.fields.listed == truth && byHistory.fieldsTick == bySuspects.failingTick ? 1 : 0;
    // Where the divergent tick has a keyframe, the fields are exact and there are no suspects.
    const auto& leads = bySuspects.fieldsTick == bySuspects.failingTick
                            ? bySuspects.fields.listed
                            : bySuspects.suspects.listed;
    const auto found = std::ranges::find_first_of(leads, truth, {}, &FieldDifference::path,
                                                  &FieldDifference::path);
    const auto place = found == leads.end() ? 0 : found - leads.begin() + 1;
    report("  " + config, static_cast<double>(place),
           fmt::format("is the place of a true field among {} suspects", leads.size()));
    for (std::size_t index = 0; index < ranked.size(); ++index) {
      ranked[index] += place > 0 && place <= std::array{1000, 3, 1}[index] ? 1 : 0;
    }
  }
  report("rule changes for which history gives exactly the true fields", exact,
         fmt::format("of {}", changes));
  report("  the suspects hold a true field", ranked[0], "target: all");
  report("  it is among the first three", ranked[1]);
  report("  it is the first", ranked[2]);
}

}  // namespace replay::bench
