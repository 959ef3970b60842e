// Measures the colony's own costs, in processor time. Cases that are compared run in short
// alternating stretches, so that a busy machine slows them equally.

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "bench/topics.h"
#include "colony/colony.h"
#include "core/game_map.h"

namespace replay::bench {
namespace {

constexpr std::uint64_t seed = 7;
/// Long enough for hunger and raids to have begun.
constexpr std::int64_t warmUpTicks = 3000;

class Colony {
 public:
  Colony(int workers, std::int64_t ticks) : workers_(workers) {
    model_->start(seed, fmt::format("{{\"workers\":{}}}", workers));
    play(ticks, true);
  }

  Model& model() { return *model_; }

  double nanosecondsPerWorkerTick(std::int64_t workerTicks, bool hashed) {
    const std::int64_t ticks = workerTicks / workers_ + 1;
    return 1e9 * bestCpuSeconds(1, [&] { play(ticks, hashed); }) /
           static_cast<double>(ticks * workers_);
  }

  [[nodiscard]] double busyShare() const {
    const auto units = mapOf(*model_)->units();
    const auto busy = std::ranges::count_if(
        units, [](const MapUnit& unit) { return unit.owner != 0 && unit.activity != "idle"; });
    return static_cast<double>(busy) / workers_;
  }

 private:
  void play(std::int64_t ticks, bool hashed) {
    for (std::int64_t tick = 0; tick < ticks; ++tick) {
      output_.clear();
      model_->step({}, output_);
      if (hashed) (void)model_->hash();
    }
  }

  int workers_;
  std::unique_ptr<Model> model_ = colony::factory().create();
  StepOutput output_;
};

void measureSteps(const Setting& setting) {
  struct Size {
    int workers;
    Colony bare;
    Colony hashed;
    std::vector<double> costs;
    std::vector<double> hashRatios;
  };
  std::vector<Size> sizes;
  for (const int workers : {12, 1000, 10'000}) {
    const std::int64_t ticks = setting.scaled(warmUpTicks);
    sizes.push_back({workers, {workers, ticks}, {workers, ticks}});
  }
  const std::int64_t stretch = setting.scaled(3'000'000);
  for (int round = 0; round < setting.repeats(21); ++round) {
    for (Size& size : sizes) {
      size.costs.push_back(size.bare.nanosecondsPerWorkerTick(stretch, false));
      size.hashRatios.push_back(size.hashed.nanosecondsPerWorkerTick(stretch, true) /
                                size.costs.back());
    }
  }
  for (const Size& size : sizes) {
    const std::string name = fmt::format("{} workers", size.workers);
    report(name + ": busy", 100 * size.bare.busyShare(), "%");
    report(name + ": a worker-tick", median(size.costs), "ns (target: 100 or less)");
    report(name + ": hashing every tick", median(size.hashRatios),
           "x a bare step (target: 1.15 or less)");
  }
  report("a worker-tick at 10000 workers", median(sizes[2].costs) / median(sizes[1].costs),
         "x one at 1000 (target: 1.5 or less)");
}

void measureLoading(const Setting& setting) {
  const Buffer save = Colony(12, setting.scaled(20'000)).model().save().value_or(Buffer());
  const std::int64_t loads = setting.scaled(2000);
  const double seconds = bestCpuSeconds(1, [&] {
    for (std::int64_t count = 0; count < loads; ++count) {
      const auto model = colony::factory().create();
      model->start(seed, "");
      (void)model->load(save);
    }
  });
  report("12 workers: create, start and load", 1e6 * seconds / static_cast<double>(loads), "us");
  report("12 workers: a save", static_cast<double>(save.size()), "bytes before compression");
}

void measureCommands(const Setting& setting) {
  const auto model = colony::factory().create();
  model->start(seed, "");
  const std::vector<std::string> sources = {"ai1"};
  const auto ai = model->createAi({sources[0], "restless", seed});
  std::int64_t given = 0;
  const double seconds = bestCpuSeconds(1, [&] {
    std::vector<Buffer> payloads;
    std::vector<Command> commands;
    StepOutput output;
    for (Tick tick; given < setting.scaled(500'000); ++tick) {
      payloads.clear();
      commands.clear();
      output.clear();
      ai->propose(tick, payloads);
      for (const Buffer& payload : payloads) commands.push_back({0, payload});
      model->step({tick, commands, sources}, output);
      (void)model->hash();
      given += std::ssize(commands);
    }
  });
  report("restless AI: propose, apply and hash", 1e6 * seconds / static_cast<double>(given),
         "us a command");
}

}  // namespace

void colonySpeed(const Setting& setting) {
  measureSteps(setting);
  measureLoading(setting);
  measureCommands(setting);
}

}  // namespace replay::bench
