#include "replay/plugin.h"

#include <fmt/format.h>

#include "fixtures/counter.h"
#include "hosts/plugin_model.h"
#include "support/host_test.h"

REPLAY_PLUGIN(replay::test::Counter)

namespace replay::test {
namespace {

class Plugin : public HostTest {
 protected:
  /// Returns the option that loads it.
  std::string build(const std::string& name, const std::string& flags = "") {
    must(fmt::format(
        "cc -std=c99 -Wall -Wextra -pedantic -Werror -shared -fPIC -fvisibility=hidden -I'{}' '{}' "
        "-o {}.so {}",
        sourcePath("libreplay/include"), sourcePath("tests/hosts/games/least.c"), name, flags));
    return " --model ./" + name + ".so";
  }
};

TEST_F(Plugin, NeedsOnlyStartStepAndHashAndIsToldWhatElseAToolNeeds) {
  const std::string least = build("least");
  must("replay record -o game.rply --ticks 20" + least);
  EXPECT_EQ(jsonAt(must("replay verify game.rply --json" + least), "hashesChecked"), "20");
  EXPECT_THAT(refusalOf("replay state game.rply" + least), HasSubstr("neither save nor view"));
  EXPECT_THAT(refusalOf("replay record -o ai.rply --ai 1" + least), HasSubstr("no AI"));
}

TEST_F(Plugin, ThatDoesNotFitIsRefusedByNameBeforeTheFirstTick) {
  const auto refusal = [&](const std::string& model) {
    return refusalOf("replay record -o game.rply" + model);
  };
  EXPECT_THAT(refusal(build("newer", "-DVERSION=99")),
              AllOf(HasSubstr("newer.so"), HasSubstr("ABI version 99")));
  EXPECT_THAT(refusal(build("bare", "-DNO_ENTRY")),
              HasSubstr("lacks the symbol replay_get_plugin"));
  EXPECT_THAT(refusal(build("hashless", "-DNO_HASH")), HasSubstr("no hash function"));
  EXPECT_THAT(refusal(build("loose", "-DUNRESOLVED")), HasSubstr("function_that_nothing_defines"));
  EXPECT_THAT(refusal(" --model ./absent.so"), HasSubstr("absent.so: cannot open it"));
  folder.write("text.so", "not a library");
  EXPECT_THAT(refusal(" --model text.so"), HasSubstr("text.so: cannot load it"));
  EXPECT_THAT(folder.files(), testing::Not(testing::Contains("game.rply")));
}

TEST_F(Plugin, MayHashItsPartsApart) {
  must("replay record -o game.rply --ticks 20" + build("old", "-DCHANNEL=99"));
  const Ran ran = run("replay verify game.rply --json" + build("new", "-DCHANNEL=7"));
  EXPECT_EQ(jsonAt(ran.out, "firstDivergentTick") + jsonAt(ran.out, "channels"), R"(7["physics"])");
}

TEST_F(Plugin, WithAnotherSchemaThanTheReplaysIsRefused) {
  folder.write("game.jsonl", R"({"replay":{"model":"game","ticks":9,"commandSchema":"json"}})");
  EXPECT_THAT(refusalOf("replay verify game.jsonl" + build("least")),
              HasSubstr("they were json and are now raw"));
}

TEST_F(Plugin, ThatFailsIsACrashAtItsTick) {
  must("replay record -o game.rply --ticks 20" + build("least"));
  for (const char* fault : {"FAILS", "OVERREJECTS"}) {
    const Ran ran = run("replay verify game.rply --json" + build(fault, std::string("-D") + fault));
    EXPECT_EQ(jsonAt(ran.out, "verdict"), "crashed");
    EXPECT_THAT(ran.out, HasSubstr("tick 7"));
  }
}

TEST_F(Plugin, ThatCrashesOrHangsLeavesARecordingUpToThatTick) {
  const std::string record = "replay record -o game.rply --force --ticks 20 --timeout 2";
  EXPECT_THAT(run(record + build("crashes", "-DCRASHES")).err,
              HasSubstr("tick 7: it was killed by signal 6"));
  EXPECT_THAT(run("replay check game.rply").err, HasSubstr("cut off after 8 ticks"));
  EXPECT_THAT(run(record + build("hangs", "-DHANGS")).err, HasSubstr("tick 7: it gave no answer"));
  EXPECT_THAT(run("replay check game.rply").err, HasSubstr("cut off after 8 ticks"));
}

TEST_F(Plugin, IsToldWhereItsContentIs) {
  const std::string game = build("game", "-DREADS_CONTENT");
  folder.write("suite/maps/a.wad", "a");
  folder.write("b.wad", "b");
  must("replay record -o suite/game.rply --ticks 20 --content suite/maps/a.wad" + game);
  for (const char* model : {"../game.so", "exec:replay host --model ../game.so"}) {
    folder.write("suite/replay.toml",
                 fmt::format("model = '{}'\ncontent = 'maps/a.wad'\nreplays = '.'", model));
    must("replay verify --suite suite; replay synctest --suite suite --check twice");
    EXPECT_EQ(run("replay verify --suite suite --content b.wad").status, 1);
  }
  EXPECT_THAT(refusalOf("replay verify --suite suite --content c.wad"),
              HasSubstr("c.wad: there is no such file"));
  EXPECT_THAT(refusalOf("replay record -o x.rply --content b.wad"), HasSubstr("built-in"));
}

TEST_F(Plugin, WithAddressSanitizerRunsAndItsFindingIsAVerdict) {
  const std::string sanitized = build("sound", "-fsanitize=address");
  must("replay record -o game.rply --ticks 20" + sanitized);
  EXPECT_EQ(jsonAt(must("replay verify game.rply --json" + sanitized), "verdict"), "ok");
  const Ran ran =
      run("replay verify game.rply --json" + build("faulty", "-g -fsanitize=address -DOVERRUNS"));
  EXPECT_EQ(jsonAt(ran.out, "verdict") + jsonAt(ran.out, "failingTick"), "crashed7");
  EXPECT_THAT(ran.out + ran.err, HasSubstr("heap-buffer-overflow"));
}

TEST_F(Plugin, ThatPrintsSpoilsNoOutput) {
  const std::string prints = build("prints", "-DPRINTS");
  must("replay record -o - --ticks 20" + prints + " >game.rply");
  EXPECT_EQ(jsonAt(must("replay verify game.rply --json" + prints), "verdict"), "ok");
}

TEST_F(Plugin, ThatCannotSaveMayNotBlessKeyframesAway) {
  folder.write("game.jsonl", R"({"replay":{"model":"game","commandSchema":"raw"}})"
                             "\n"
                             R"({"tick":3,"keyframe":"AAAA"})");
  EXPECT_THAT(refusalOf("replay bless game.jsonl" + build("least")),
              AllOf(HasSubstr("game.jsonl: "), HasSubstr("would lose its keyframes")));
}

TEST_F(Plugin, WithGlobalsNeverHasTwoInstancesInOneProcess) {
  build("least");
  int sentElsewhere = 0;
  const auto elsewhere = [&] {
    ++sentElsewhere;
    return std::make_unique<Counter>();
  };
  const ModelFactory factory = pluginFactory(folder / "least.so", elsewhere);
  auto first = factory.create();
  EXPECT_EQ(sentElsewhere, 0);
  factory.create();
  pluginFactory(folder / "least.so", elsewhere).create();
  EXPECT_EQ(sentElsewhere, 2);
  first.reset();
  EXPECT_EQ(factory.create()->info().name, "game");
}

TEST_F(Plugin, TheColonyRecordsTheSameBytesAsWhenBuiltIn) {
  const std::string loaded = " --model '" COLONY_PLUGIN "'";
  must("replay record -o own.rply --seed 3 --ticks 1300 --ai 2");
  must("replay record -o loaded.rply --seed 3 --ticks 1300 --ai 2" + loaded);
  must("cmp own.rply loaded.rply");
  EXPECT_EQ(must("replay state own.rply --at 777" + loaded),
            must("replay state own.rply --at 777"));
  EXPECT_THAT(refusalOf("replay record -o x.rply --ai-style timid" + loaded), HasSubstr("timid"));
}

TEST(ExportedModel, TurnsAnExceptionIntoACallOfFail) {
  struct Listener : replay_host {
    int failures = 0;
  } host{};
  host.fail = [](replay_host* self, const char*) { ++static_cast<Listener*>(self)->failures; };
  const replay_plugin& plugin = *replay_get_plugin();
  void* game = plugin.create(&host);
  plugin.start(game, 0, "", &host);
  EXPECT_EQ(host.failures, 0);
  plugin.load(game, "junk", 4, &host);
  EXPECT_EQ(host.failures, 1);
  plugin.destroy(game);
}

}  // namespace
}  // namespace replay::test
