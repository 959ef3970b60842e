// Whatever a game does differently, by any route and with any hash, `verify` does not pass it.

#include <random>

#include "planted_folder.h"
#include "programs/planted.h"
#include "replay/reader.h"
#include "replay/recorder.h"
#include "replay/verify.h"

namespace replay::test {
namespace {

constexpr std::array kinds = {
    "state",           "view",    "marker",  "no-marker", "channel", "no-channel",
    "renamed-channel", "accepts", "rejects", "reason",    "rate"};
constexpr int keyframeInterval = 25;

/// Each parameter is a seed, which chooses the game's length, its hash and each plant's ticks.
class PlantedChanges : public PlantedFolder, public testing::WithParamInterface<unsigned> {
 protected:
  Plant plantOf(const std::string& kind) {
    const auto from = static_cast<std::int64_t>(random() % ticks);
    const auto length = static_cast<std::int64_t>(random() % 2 == 0 ? 0 : random() % 40);
    return {kind, from, std::min<std::int64_t>(from + length, ticks - 1), hashBits};
  }
  /// What is not in the hash is recorded only where the state is.
  [[nodiscard]] bool coversKeyframe(const Plant& plant) const {
    return plant.to == ticks - 1 ||
           (plant.to + 1) / keyframeInterval > plant.from / keyframeInterval;
  }

  void expectAllCaught(const std::string& model) {
    writeScript(ticks);
    const std::string width = fmt::format("export HASH_BITS={}; ", hashBits);
    const std::string record = fmt::format(
        "game record --script script.jsonl --keyframe-interval {}{}", keyframeInterval, model);
    must(width + record + " -o plain.rply; " + record + " -o history.rply --history");
    must(width + "game bless plain.rply --lean -o lean.jsonl" + model);
    const auto verdictsWith = [&](const Plant& plant) {
      const Ran ran =
          run(fmt::format("{}PLANT='{} {} {}' game verify plain.rply history.rply "
                          "lean.jsonl --json{}",
                          width, plant.kind, plant.from, plant.to, model));
      std::string verdicts = std::to_string(ran.status);
      for (const std::string& line : ran.lines()) verdicts += " " + jsonAt(line, "verdict");
      return verdicts;
    };
    EXPECT_EQ(verdictsWith({}), "0 ok ok ok");
    EXPECT_EQ(verdictsWith(plantOf("gain")), "0 ok ok ok");
    for (const std::string kind : kinds) {
      const Plant plant = plantOf(kind);
      // A binding hashes the whole view.
      const bool isInHash = kind != "view" || model == binding;
      EXPECT_EQ(
          verdictsWith(plant),
          fmt::format("1 {} diverged {}", isInHash || coversKeyframe(plant) ? "diverged" : "ok",
                      isInHash ? "diverged" : "ok"))
          << kind << " in ticks " << plant.from << " to " << plant.to;
    }
  }

  std::mt19937 random{GetParam()};
  int ticks = static_cast<int>(40 + random() % 90);
  int hashBits = 8 << GetParam() % 4;
};

TEST_P(PlantedChanges, AreCaughtInABuiltInGame) { expectAllCaught(""); }
TEST_P(PlantedChanges, AreCaughtInAPlugin) { expectAllCaught(plugin); }
TEST_P(PlantedChanges, AreCaughtOverTheProtocol) { expectAllCaught(protocol); }
TEST_P(PlantedChanges, AreCaughtInABinding) {
  if (SANITIZED) GTEST_SKIP() << "An interpreter cannot load a library with the sanitizers.";
  expectAllCaught(binding);
}

TEST_P(PlantedChanges, AreCaughtAtTheirTickByTheLibrary) {
  const auto game = plantedGame({.hashBits = hashBits});
  game->start(0, "");
  Recorder recorder(folder / "game.rply", {.model = game->info()}, {.history = true});
  for (int tick = 0; tick < ticks; ++tick) {
    for (const char* source : {"p1", "p2"}) recorder.add(recorder.source(source), asBytes("1"));
    recorder.step(*game);
  }
  recorder.finish(*game);
  EXPECT_TRUE(verify(folder / "game.rply", *game).isOk());
  for (int round = 0; round < 20; ++round) {
    for (const std::string kind : kinds) {
      const Plant plant = plantOf(kind);
      const CheckResult result = verify(folder / "game.rply", *plantedGame(plant));
      EXPECT_EQ(result.verdict, Verdict::Diverged) << kind;
      EXPECT_EQ(result.failingTick, kind == "rate" ? std::nullopt : std::optional(Tick{plant.from}))
          << describe(result);
    }
  }
}

TEST_P(PlantedChanges, AreCaughtInAnyCutOfALeanReplay) {
  writeScript(ticks);
  must(
      "game record --script script.jsonl -o plain.rply; game bless plain.rply --lean -o lean.rply");
  for (const std::string kind : {"state", "channel", "state", "no-channel"}) {
    const Plant cut = plantOf(kind);
    must(fmt::format("game truncate lean.rply -o clip.rply --force --from {} --to {}", cut.from,
                     cut.to));
    EXPECT_EQ(verdictOf("game verify clip.rply"), "ok") << cut.from << " to " << cut.to;
    const std::int64_t tick =
        cut.from + static_cast<std::int64_t>(random() % (cut.to - cut.from + 1));
    exits(1, fmt::format("PLANT='{0} {1} {1}' game verify clip.rply", kind, tick));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, PlantedChanges, testing::Values(1, 2, 3, 4));

}  // namespace
}  // namespace replay::test
