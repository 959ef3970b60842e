// How `verify` scales with its jobs, what its workers and a baseline cost, and how long `minimize`
// takes.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <future>

#include "bench/topics.h"
#include "colony/colony.h"
#include "hosts/plugin_model.h"
#include "ops/verify/verify.h"
#include "os/file.h"
#include "replay/reader.h"
#include "sim/model_wrapper.h"

namespace replay::bench {
namespace {

/// The least cost of each. They take turns, so that a busy spell cannot favour one.
std::pair<Cost, Cost> costsOf(int repeats, const std::function<void()>& first,
                              const std::function<void()>& second) {
  std::pair<Cost, Cost> costs;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (const auto& [cost, run] : {std::tie(costs.first, first), std::tie(costs.second, second)}) {
      const Cost now = costOf(run);
      cost = {std::min(cost.wall, now.wall), std::min(cost.cpu, now.cpu)};
    }
  }
  return costs;
}

void reportTwoJobs(const Setting& setting, std::string_view what, const std::string& oneJob,
                   const std::string& twoJobs) {
  const auto [one, two] = costsOf(
      setting.repeats(7), [&] { runProgram(setting, oneJob); },
      [&] { runProgram(setting, twoJobs); });
  report(fmt::format("{}, one job", what), one.wall, "s");
  report(fmt::format("{}, two jobs' speed over one's", what), one.wall / two.wall,
         "target: at least 1.8");
  report(fmt::format("{}, their processor time over one's", what), two.cpu / one.cpu);
  const double together = bestSeconds(setting.repeats(7), [&] {
    auto other = std::async(std::launch::async, [&] { runProgram(setting, oneJob); });
    runProgram(setting, oneJob);
    other.get();
  });
  report(fmt::format("{}, two unrelated runs at once", what), 2 * one.wall / together,
         "what the machine allows");
}

void corpus(const Setting& setting) {
  std::filesystem::create_directory(setting.scratch + "/corpus");
  for (std::int64_t seed = 1; seed <= (setting.quick ? 2 : 40); ++seed) {
    runProgram(
        setting,
        fmt::format("record -o corpus/{0:02}.rply --seed {0} --ai 2 --workers 100 --ticks {1}",
                    seed, setting.scaled(2000 + seed * 7 % 11 * 600)));
  }
  reportTwoJobs(setting, "a corpus of 40", "verify corpus -j 1", "verify corpus -j 2");
}

void split(const Setting& setting) {
  runProgram(setting, fmt::format("record -o long.rply --ai 2 --workers 100 --ticks {}",
                                  setting.scaled(216'000)));
  reportTwoJobs(setting, "--split of 216,000 ticks", "verify long.rply",
                "verify long.rply --split -j 2");
}

void isolation(const Setting& setting) {
  constexpr std::size_t distinct = 10;
  for (std::size_t seed = 0; seed < distinct; ++seed) {
    runProgram(setting, fmt::format("record -o short{0}.rply --seed {0} --ticks 600", seed));
  }
  const std::size_t count = setting.scaled(1000);
  const ModelFactory model = colony::factory();
  ReplaySelection selection;
  for (std::size_t index = 0; index < count; ++index) {
    selection.files.push_back({fmt::format("{}/short{}.rply", setting.scratch, index % distinct)});
  }
  Batch batch({.builtInModels = {model}}, selection);
  Job& job = batch.job;
  const auto requireOk = [](const CheckResult& result) {
    if (!result.isOk()) throw std::runtime_error(result.cause.text);
    return true;
  };
  const auto inWorker = [&](bool reusesProcess) {
    job.reusesProcess = reusesProcess;
    verifyReplays(batch, replaysOfShard(batch, {}), {},
                  [&](const VerifyReport& done) { return requireOk(done.result); });
  };
  const auto [inProcess, reused] = costsOf(
      setting.repeats(7),
      [&] {
        for (const JobInput& input : job.inputs) requireOk(verify(input.name, *model.create()));
      },
      [&] { inWorker(true); });
  report("1,000 replays of 600 ticks, in this process", inProcess.wall, "s");
  report("the same in one reused worker, over that", reused.wall / inProcess.wall,
         "target: at most 1.1");
  report("the same in processor time", reused.cpu / inProcess.cpu);
  for (const auto& [route, name] : {std::pair("built in", ""), {"a plug-in", COLONY_PLUGIN}}) {
    job.model.name = name;
    const auto [shared, fresh] = costsOf(
        setting.repeats(7), [&] { inWorker(true); }, [&] { inWorker(false); });
    report(fmt::format("a fresh process for each, {}", route),
           1000 * (fresh.wall - shared.wall) / static_cast<double>(count), "ms; target: at most 2");
  }
}

/// A game that shows no state, so that a check reads its keyframes and cannot compare them.
class Stateless final : public ModelWrapper {
 public:
  using ModelWrapper::ModelWrapper;

  std::optional<Bytes> saveIn(Buffer& /*spare*/) override { return std::nullopt; }
  std::optional<Bytes> viewIn(Buffer& /*spare*/) override { return std::nullopt; }
};

void keyframes(const Setting& setting) {
  for (const auto& [workers, ticks] : {std::pair(12, 144'000), {1000, 18'000}}) {
    runProgram(setting, fmt::format("record --force -o all.rply --ai 2 --workers {} --ticks {}",
                                    workers, setting.scaled(ticks)));
    for (const auto& route : {std::pair("built in", colony::factory()),
                              {"a plug-in", pluginFactory(COLONY_PLUGIN, {})}}) {
      const auto expect = [&](Verdict verdict, Model& model) {
        const CheckResult result = verify(setting.scratch + "/all.rply", model);
        if (result.verdict != verdict) throw std::runtime_error(describe(result));
      };
      const auto [none, all] = costsOf(
          setting.repeats(15),
          [&] {
            Stateless model(route.second.create());
            expect(Verdict::Unchecked, model);
          },
          [&] { expect(Verdict::Ok, *route.second.create()); });
      report(fmt::format("comparing all keyframes, {} workers, {}", workers, route.first),
             all.wall / none.wall, "times comparing none; target: at most 1.1");
    }
  }
}

void shrinking(const Setting& setting) {
  const Setting faulty = setting.withFaultyGames();
  outputOf(setting, fmt::format("awk -v count={} -f '{}/tests/faulty/haystack.awk' > hay.jsonl",
                                setting.quick ? 3000 : 100'000, REPLAY_SOURCE));
  runProgram(faulty, "record -o hay.rply --script hay.jsonl");
  const auto [plain, shrunk] = costsOf(
      setting.repeats(5), [&] { runProgram(faulty, "verify hay.rply"); },
      [&] { runProgram(faulty, "minimize hay.rply -o small.rply --force --model lock"); });
  report("verifying 100,000 commands", plain.wall, "s");
  report("shrinking them to three, in verifies", shrunk.wall / plain.wall, "target: at most 200");
  report("the same in processor time", shrunk.cpu / plain.cpu);
}

void mispredicting(const Setting& setting) {
  runProgram(setting, fmt::format("record -o sync.rply --ai 2 --ticks {}", setting.scaled(6000)));
  const std::string others = " --check twice --check fresh --check save-load --check rollback";
  const auto [without, with] = costsOf(
      setting.repeats(3), [&] { runProgram(setting, "synctest sync.rply" + others); },
      [&] { runProgram(setting, "synctest sync.rply"); });
  report("synctest without mispredict, processor time", without.cpu, "s");
  report("the default synctest, times that", with.cpu / without.cpu);
}

}  // namespace

void checks(const Setting& setting) {
  corpus(setting);
  split(setting);
  isolation(setting);
  keyframes(setting);
  shrinking(setting);
  mispredicting(setting);
}

void passingWithBaseline(const Setting& setting) {
  std::filesystem::create_directory(setting.scratch + "/suite");
  for (int seed = 1; seed <= (setting.quick ? 2 : 20); ++seed)
    runProgram(setting, fmt::format("record -o suite/{0}.rply --seed {0} --ticks 3600", seed));
  const std::string suite = "model = 'colony'\nreplays = 'suite'\n";
  os::writeFile(setting.scratch + "/without.toml", suite);
  os::writeFile(setting.scratch + "/with.toml", suite + "baseline = '" COLONY_PLUGIN "'\n");
  const auto [without, with] = costsOf(
      setting.repeats(15), [&] { runProgram(setting, "verify -j 1 --suite without.toml"); },
      [&] { runProgram(setting, "verify -j 1 --suite with.toml"); });
  report("a passing suite of 20 replays", without.wall, "s");
  report("the same with a baseline, times that", with.wall / without.wall, "target: 1");
  report("the same in processor time", with.cpu / without.cpu, "target: 1");
}

}  // namespace replay::bench
