// Builds of one game that store the same state in different ways.

#include <fmt/format.h>

#include "support/host_test.h"

namespace replay::test {
namespace {

using testing::Not;

/// `game.rply` was recorded by `described.so`.
class DescribedBuilds : public HostTest {
 protected:
  DescribedBuilds() {
    build("described", "");
    folder.write("moves.jsonl", R"({"tick":2,"source":"Margarethe","command":1})");
    record("game", "described");
  }

  void build(const std::string& name, const std::string& flags) {
    must(fmt::format("cc -std=c99 -shared -fPIC -I'{}' '{}' -o {}.so {}",
                     sourcePath("libreplay/include"), sourcePath("tests/fields/programs/counter.c"),
                     name, flags));
  }
  void record(const std::string& name, const std::string& model, const std::string& flags = "") {
    must(fmt::format("replay record -o {}.rply --model ./{}.so --script moves.jsonl --ticks 40 {}",
                     name, model, flags));
  }
};

TEST_F(DescribedBuilds, AreComparedByTheirValuesAndNotByTheirLayout) {
  build("bug", "-DSLIPS_AT=17");
  for (const char* flags : {"-DPRINTS_JSON", "-DREORDERS"}) {
    SCOPED_TRACE(flags);
    build("other", flags);
    must("replay verify game.rply --model ./described.so --against ./other.so");
    must("replay explore game.rply --games 2 -o found --model ./described.so --against ./other.so");
    const std::string builds = " --model ./bug.so --against ./other.so";
    const Ran ran = run("replay verify game.rply --json" + builds);
    EXPECT_EQ(jsonAt(ran.out, "fieldsTick"), "17");
    EXPECT_THAT(jsonAt(ran.out, "fields/0/path"), HasSubstr("score"));
    EXPECT_THAT(must("replay minimize game.rply -o small.rply --force" + builds),
                HasSubstr("diverged at tick 17"));
  }
}

TEST_F(DescribedBuilds, ACaseThatIsShrunkAgainstAJsonBuildPassesOnceTheBugIsFixed) {
  build("bug", "-DSLIPS_AT=17");
  build("json", "-DPRINTS_JSON");
  must("replay minimize game.rply -o small.rply --model ./bug.so --against ./json.so");
  must("replay verify small.rply --model ./described.so");
  EXPECT_THAT(run("replay verify small.rply --model ./bug.so").out, HasSubstr("at tick 17"));
}

TEST_F(DescribedBuilds, ARenamedFieldIsFoundAtItsFirstTickThoughTheHashesAgree) {
  build("renamed", R"(-DRENAMES='"points"')");
  EXPECT_THAT(run("replay verify game.rply --model ./renamed.so").out,
              AllOf(HasSubstr("diverged at tick 0"), HasSubstr("a name or a type has changed")));
  record("renamed", "renamed");
  EXPECT_THAT(run("replay diff game.rply renamed.rply").out,
              HasSubstr("States first differ at tick 0\n"));
}

TEST_F(DescribedBuilds, AnonymizingLeavesNoNameInTheTypes) {
  const auto statesOf = [&](const std::string& name) {
    return must("replay convert " + name + R"( -o - --format jsonl | )" +
                R"*(sed -nE 's/.*"(history|keyframe|view)":"([^"]*)".*/\2/p' | base64 -d)*");
  };
  EXPECT_THAT(statesOf("game.rply"), HasSubstr("Margarethe"));
  must("replay edit game.rply --anonymize -o public.rply --model ./described.so");
  EXPECT_THAT(statesOf("public.rply"), Not(HasSubstr("Margarethe")));
  must("replay verify public.rply --model ./described.so");
}

TEST_F(DescribedBuilds, AReplayThatLostTheStartOfItsHistoryVerifiesOnceItIsRecovered) {
  must(
      "replay record -o - --model ./described.so --script moves.jsonl --ticks 40 "
      "--keyframe-interval 25 >live.rply");
  std::string file = folder.read("live.rply");
  file.at(file.find("\xffpk1")) ^= 1;
  folder.write("live.rply", file);
  EXPECT_EQ(run("replay recover live.rply -o saved.rply").status, 3);
  must("replay verify saved.rply --model ./described.so");
  EXPECT_EQ(jsonAt(must("replay inspect saved.rply --json"), "historyFrom"), "24");
}

}  // namespace
}  // namespace replay::test
