// A replay's verdict does not depend on which others were played before it.

#include "planted_folder.h"

namespace replay::test {
namespace {

/// With the plant "lazy", r/last.rply passes only in a process that has played one of the others.
class Isolation : public PlantedFolder {
 protected:
  Isolation() {
    must(R"(mkdir r; echo '{"tutorial":true}' > config.json; game record -o r/last.rply --ticks 20
      for name in a b c d e f; do game record -o r/$name.rply --ticks 20 --config config.json; done)");
  }
};

TEST_F(Isolation, AReplayThatFailsAloneFailsInItsFolder) {
  for (const char* model : {"", plugin}) {
    for (const char* jobs : {"1", "2", "7"}) {
      EXPECT_THAT(exits(1, fmt::format("PLANT=lazy game verify r -j {}{}", jobs, model)),
                  AllOf(HasSubstr("last.rply: diverged at tick 0"), HasSubstr("6 ok")));
    }
    exits(1, fmt::format("PLANT=lazy game migrate r -j 1{}", model));
  }
}

TEST_F(Isolation, IsGivenUpOnlyWhenThatIsAsked) {
  must("PLANT=lazy game verify r -j 1 --reuse-process");
  folder.write("replay.toml", "replays = \"r\"\nreuse-process = true\n");
  must("PLANT=lazy game verify -j 1");
}

TEST_F(Isolation, HoldsForAPluginThatGetsAThreadAFileOrSharedMemoryAsItLoads) {
  folder.write("level.txt", "x");
  for (const char* habit : {"threads", "opens", "shares"}) {
    const std::string verify =
        fmt::format("AS_IT_LOADS={} game verify r -j 1 --timeout 20{}", habit, plugin);
    must(verify);
    EXPECT_THAT(exits(1, "PLANT=lazy " + verify), HasSubstr("6 ok"));
  }
}

TEST_F(Isolation, APluginThatAbortsAsItLoadsGetsAVerdict) {
  const std::string aborting = "ulimit -c 0; AS_IT_LOADS=aborts game ";
  EXPECT_THAT(exits(1, aborting + "verify r" + plugin),
              AllOf(HasSubstr("7 crashed"), HasSubstr("SIGABRT")));
  for (const char* other : {"record -o new.rply", "state r/a.rply --at 3", "bless r/a.rply"})
    EXPECT_THAT(exits(1, aborting + other + plugin), HasSubstr("SIGABRT"));
}

}  // namespace
}  // namespace replay::test
