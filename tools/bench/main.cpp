#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "bench/topics.h"
#include "colony/colony.h"
#include "ops/tasks.h"
#include "os/paths.h"

namespace replay::bench {
namespace {

struct Topic {
  std::string_view name;
  void (*run)(const Setting&);
};

constexpr auto topics = std::to_array<Topic>({
    {"container", containerSpeed},
    {"json", jsonCommands},
    {"json-states", jsonStates},
    {"text", textSpeed},
    {"scaling", scaling},
    {"resimulation", resimulation},
    {"colony", colonySpeed},
    {"foreign-formats", foreignFormats},
    {"hosted", hostedGames},
    {"engines", engines},
    {"checks", checks},
    {"baseline", passingWithBaseline},
    {"suite", suiteGrowth},
    {"peers", peerFiles},
    {"referee", refereeQueue},
    {"bulk", bulk},
    {"cards", cardGame},
    {"large-state", largeState},
    {"history", historyOfPacked},
    {"exact-fields", exactFields},
    {"described", describedState},
    {"rollback", rollbackRecording},
    {"one-field", oneField},
    {"blame", plantedBugs},
    {"bindings", bindings},
    {"lua-states", luaStates},
    {"js-states", jsStates},
    {"report", reportPage},
});

int usage() {
  fmt::print(stderr,
             "Usage: replay-bench [--quick] [--corpus FOLDER] [--bugs SET] [TOPIC...]\nTopics:");
  for (const Topic& topic : topics) fmt::print(stderr, " {}", topic.name);
  fmt::print(stderr, "\n");
  return 2;
}

int run(const std::vector<std::string_view>& arguments) {
  Setting setting{.corpus = REPLAY_CORPUS, .program = REPLAY_PROGRAM};
  std::vector<Topic> chosen;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const auto* topic = std::ranges::find(topics, arguments[index], &Topic::name);
    if (topic != topics.end()) {
      chosen.push_back(*topic);
    } else if (arguments[index] == "--quick") {
      setting.quick = true;
    } else if (arguments[index] == "--corpus" && index + 1 < arguments.size()) {
      setting.corpus = arguments[++index];
    } else if (arguments[index] == "--bugs" && index + 1 < arguments.size()) {
      setting.bugs = arguments[++index];
    } else {
      return usage();
    }
  }
  if (chosen.empty()) chosen.assign(topics.begin(), topics.end());
  for (const Topic& topic : chosen) {
    const os::TemporaryFolder scratch(os::temporaryFolder());
    setting.scratch = scratch.path();
    fmt::print("{}\n", topic.name);
    topic.run(setting);
  }
  return 0;
}

}  // namespace
}  // namespace replay::bench

int main(int count, char** arguments) try {
  if (replay::serveIfWorker({replay::colony::factory()})) return 0;
  return replay::bench::run({arguments + 1, arguments + count});
} catch (const std::exception& error) {
  std::fprintf(stderr, "replay-bench: %s\n", error.what());
  return 2;
}
