#include "support/host_test.h"

namespace replay::test {
namespace {

using TwoEngines = HostTest;

// One process would load only the first of two libraries with the same soname.
TEST_F(TwoEngines, WithOneSonameAreEachPlayedByTheirOwnPlugin) {
  folder.write("engine.c", "long gain(long tick) { return tick == 40 ? BONUS : 1; }\n");
  folder.write("game.c", R"(#include <replay/replay.h>
long gain(long tick);
static uint64_t total;
static void start(void* game, uint64_t seed, const char* config, replay_host* host) { total = 0; }
static void step(void* game, const replay_tick* tick, replay_host* host) { total += gain(tick->number); }
static uint64_t hash(void* game, replay_host* host) { return total << 40; }
const replay_plugin* replay_get_plugin(void) {
  static replay_plugin plugin = {.abi_version = REPLAY_ABI_VERSION, .start = start, .step = step, .hash = hash};
  return &plugin;
})");
  must(R"(for n in 1 2; do mkdir $n
      cc -shared -fPIC -DBONUS=$n engine.c -Wl,-soname,libengine.so -o $n/libengine.so
      cc -shared -fPIC -I')" +
       sourcePath("libreplay/include") +
       R"(' game.c -L$n -lengine -Wl,-rpath,"$PWD/$n" -o $n/game.so
    done
    replay record -o game.rply --ticks 100 --model 2/game.so)");
  const std::string builds = " game.rply --model 2/game.so --against 1/game.so --json";
  const Ran verified = run("replay verify" + builds);
  EXPECT_EQ(verified.status, 1);
  EXPECT_EQ(jsonAt(verified.out, "firstDivergentTick"), "40");
  EXPECT_EQ(jsonAt(must("replay minimize -o small.rply" + builds), "failingTick"), "40");
}

}  // namespace
}  // namespace replay::test
