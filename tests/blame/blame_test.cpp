// `replay blame` on a native plug-in, from the command line to the lead.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "os/file.h"
#include "support/shell.h"

namespace replay::test {
namespace {

using namespace testing;

class Orchard : public Test {
 protected:
  void SetUp() override {
#ifndef __x86_64__
    GTEST_SKIP() << "native code is traced only on x86-64";
#endif
  }

  /// Records `ticks` on the game as it is, and builds it again with `from` replaced by `to`.
  void plant(const std::string& from, const std::string& to, const std::string& flags = "") {
    source = os::readFile(sourcePath("tests/blame/programs/orchard.c"));
    build("old", flags);
    mustRun(folder, fmt::format("replay record -o a.rply --force --ticks {} --no-history --model "
                                "old/game.so",
                                ticks));
    for (const auto& [old, now] : harmless) source.replace(source.find(old), old.size(), now);
    faultyLine = lineOf(from);
    source.replace(source.find(from), from.size(), to);
    build("new", flags);
  }
  void build(const std::string& name, const std::string& flags) const {
    folder.write(name + "/orchard.c", source);
    mustRun(folder, fmt::format("cd {}; cc -O2 -g -shared -fPIC -I'{}' orchard.c -o game.so {}",
                                name, sourcePath("libreplay/include"), flags));
  }
  [[nodiscard]] std::string lineOf(const std::string& text) const {
    const std::string before = source.substr(0, source.find(text));
    EXPECT_LT(before.size(), source.size()) << text;
    return std::to_string(std::ranges::count(before, '\n') + 1);
  }

  [[nodiscard]] std::string blame(const std::string& options, int status = 1) const {
    const Ran ran = shell(folder, "replay blame a.rply --model new/game.so " + options);
    EXPECT_EQ(ran.status, status) << ran.out << ran.err;
    return ran.out + ran.err;
  }
  [[nodiscard]] std::string blameAgainstOld(const std::string& options = "") const {
    return blame("--against old/game.so --json " + options);
  }

  TempFolder folder;
  int ticks = 100;
  std::vector<std::pair<std::string, std::string>> harmless;  ///< Further replacements.
  std::string source;
  std::string faultyLine;
};

struct Bug {
  const char* name;
  const char* from;
  const char* to;
  const char* function;
};

void PrintTo(const Bug& bug, std::ostream* out) { *out << bug.name; }

class PlantedBug : public Orchard, public WithParamInterface<Bug> {};

TEST_P(PlantedBug, IsTheFirstLeadWithADescriptionAndWithout) {
  const Bug& bug = GetParam();
  for (const char* flags : {"-DDESCRIBED", ""}) {
    plant(bug.from, bug.to, flags);
    const std::string result = blameAgainstOld();
    SCOPED_TRACE(result);
    EXPECT_EQ(jsonAt(result, "leads/0/line"), faultyLine);
    EXPECT_EQ(jsonAt(result, "leads/0/function"), bug.function);
    EXPECT_THAT(jsonAt(result, "leads/0/file"), EndsWith("new/orchard.c"));
    EXPECT_EQ(jsonAt(result, "leads/0/changed"), "true");
    EXPECT_THAT(result, Not(AnyOf(HasSubstr("may mislead"), HasSubstr("was not found"))));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Kinds, PlantedBug,
    Values(Bug{"Float", "+= 0.25F", "+= 0.26F", "grow"},
           Bug{"Comparison", "sap < 3)", "sap <= 3)", "grow"},
           Bug{"ExtraDraw", "tree->sap = 0;", "tree->sap = 0, roll(2);", "grow"},
           Bug{"OmittedWrite", "  tree->apples = 0;\n", "", "harvest"},
           Bug{"Macro", "PRICE 7", "PRICE 8", ""},
           Bug{"Start", "gold = 100", "gold = 101", "start"},
           Bug{"OutsideTheState", "frost = 40", "frost = 41", "changeWeather"}),
    PrintToStringParamName());

TEST_F(Orchard, PrintsTheTickTheFieldsAndTheLineInThatOrder) {
  plant("gold -= frost", "gold -= frost + 1", "-DDESCRIBED");
  EXPECT_THAT(blame("--against old/game.so"),
              MatchesRegex(fmt::format("a.rply: diverged at tick 70.*gold: [0-9]+ -> [0-9]+.*"
                                       "new/orchard.c:{} in changeWeather \\[changed\\].*"
                                       "\\| if \\(tick == 70\\).*from orchard.c:[0-9]+ in step.*",
                                       faultyLine)));
}

TEST_F(Orchard, FindsAValueThatWasSetLongBeforeAmongACounterAndAHelper) {
  ticks = 410;
  harmless = {{"static unsigned dice;", "static unsigned dice;\nlong rents;"},
              {"  if (tick == 400)", "  rents++;\n  if (tick == 400)"},
              {"static void grow(",
               "static void water(Tree* it) {\n  it->sap += 0.25F;\n}\n\nstatic void grow("},
              {"tree->sap += 0.25F;", "water(tree);"}};
  for (const char* line : {R"(  if (tick == 2) snprintf(rent, sizeof rent, "%d", 13);)", ""}) {
    plant(R"(  if (tick == 2) snprintf(rent, sizeof rent, "%d", 12);)", line, "-DDESCRIBED");
    const std::string result = blameAgainstOld();
    SCOPED_TRACE(result);
    EXPECT_EQ(jsonAt(result, "tick"), "400");
    const std::string leads = jsonAt(result, "leads");
    EXPECT_THAT(leads, AllOf(HasSubstr("snprintf(rent"), Not(HasSubstr("rents++"))));
    EXPECT_LT(leads.find("snprintf(rent"), leads.find("water"));
    EXPECT_LT(leads.find("strtol"), leads.find("water"));
    if (*line == 0) continue;
    EXPECT_EQ(jsonAt(result, "leads/0/line"), faultyLine);
  }
}

TEST_F(Orchard, GivesTheLeadOfATickInWhichTheStatesStillAgree) {
  plant("frost = 40", "frost = 41");
  EXPECT_THAT(blame("--against old/game.so --at 60", 0),
              AllOf(HasSubstr("The two builds agree at this tick."),
                    HasSubstr("orchard.c:" + faultyLine + " in changeWeather [changed]")));
  EXPECT_THAT(blame("--against old/game.so --at 59", 0), HasSubstr("No lead was found."));
}

TEST_F(Orchard, FindsANewCaseWhoseCodeTheCompilerSharesWithAnOldOne) {
  plant("    default:", "    case 9:\n      pest = &locusts;\n      break;\n    default:");
  const std::string result = blameAgainstOld();
  EXPECT_THAT(std::stoi(jsonAt(result, "leads/0/line")) - std::stoi(faultyLine), AnyOf(0, 1, 2))
      << result;
}

TEST_F(Orchard, DoesNotUseSourceThatWasEditedAfterTheBuild) {
  plant("apples * PRICE", "apples * (PRICE + 1)");
  // A fresh checkout renews every file, and changes none.
  mustRun(folder, "touch -d '1 hour ago' new/game.so");
  EXPECT_EQ(jsonAt(blameAgainstOld(), "leads/0/changed"), "true");
  for (const char* edit : {"sed -i '1i //\\n//\\n//' new/orchard.c",
                           "cp old/orchard.c new; touch -d '1 day ago' new/Makefile"}) {
    mustRun(folder, edit);
    for (const std::string& result : {blameAgainstOld(), blame("--field gold --json")}) {
      EXPECT_EQ(jsonAt(result, "leads/0/line"), faultyLine) << edit;
      EXPECT_EQ(jsonAt(result, "leads/0/source"), "");
      EXPECT_THAT(jsonAt(result, "notes"), HasSubstr("was changed after the game was built"));
    }
  }
}

TEST_F(Orchard, PrintsNoTabsAndSaysWhichBuildAloneHasAValue) {
  plant("frost = 40;", "frost = 40,\torchard.gold = 5;", "-DDESCRIBED");
  EXPECT_THAT(blame("--against old/game.so"),
              AllOf(HasSubstr("40, orchard.gold"), HasSubstr("gold: 5 (only in this build)")));
}

TEST_F(Orchard, FindsTheLineWithoutTheOldSourceAndSaysWhatItLacks) {
  plant("apples * PRICE", "apples * (PRICE + 1)");
  const std::string result = (mustRun(folder, "rm old/orchard.c"), blameAgainstOld());
  EXPECT_EQ(jsonAt(result, "leads/0/line"), faultyLine);
  EXPECT_EQ(jsonAt(result, "leads/0/changed"), "false");
  EXPECT_THAT(jsonAt(result, "notes"), HasSubstr("own source was not found"));
}

TEST_F(Orchard, WithOneBuildSaysOnlyWhoWroteTheField) {
  plant("apples * PRICE", "apples * (PRICE + 1)");
  const std::string result = blame("--field gold --json");
  EXPECT_EQ(jsonAt(result, "tick"), "29");
  EXPECT_EQ(jsonAt(result, "leads/0/why"), "written by");
  EXPECT_EQ(jsonAt(result, "leads/0/line"), faultyLine);
  EXPECT_EQ(jsonAt(result, "leads/0/values/0/a"), "100");
  EXPECT_THAT(blame("--field gold --at 28", 0),
              AllOf(HasSubstr("No lead was found"), HasSubstr("No write to gold was seen")));
}

TEST_F(Orchard, WithOneBuildAndNoFieldGuessesFromWhatTheTickChanged) {
  plant("gold -= frost", "gold -= frost + 1", "-DDESCRIBED");
  EXPECT_THAT(blame(""), AllOf(HasSubstr("these fields are a guess"),
                               HasSubstr("orchard.c:" + faultyLine + " in changeWeather")));
}

TEST_F(Orchard, FollowsAFieldToTheTickAtWhichItDiffers) {
  plant("1 + roll", "2 + roll", "-DDESCRIBED");
  const std::string result = blameAgainstOld("--field gold");
  EXPECT_EQ(jsonAt(result, "tick"), "29");
  EXPECT_THAT(jsonAt(result, "notes"), HasSubstr("Other fields differ earlier, at tick 4."));
}

TEST_F(Orchard, RefusesAFieldOrATickThatIsNotThere) {
  plant("1 + roll", "2 + roll");
  EXPECT_THAT(blame("--field silver", 2), HasSubstr("the state has no field silver"));
  EXPECT_THAT(blame("--field glod", 2), HasSubstr("did you mean \"gold\"?"));
  EXPECT_THAT(blame("--field gold --at 100", 2), HasSubstr("no tick 100"));
  EXPECT_THAT(blame("--at 5", 2), HasSubstr("--field"));
}

TEST_F(Orchard, HasNothingToBlameInAReplayThatPasses) {
  plant("part of the state", "part of it");
  EXPECT_THAT(blame("--against old/game.so", 0), HasSubstr("there is nothing to blame"));
}

TEST_F(Orchard, SaysThatAComputedFieldHasNoAddressAndClaimsNothing) {
  plant("apples * PRICE", "apples * (PRICE + 1)");
  EXPECT_THAT(blame("--field size --at 29", 0),
              AllOf(HasSubstr("No address was found for size"), Not(HasSubstr("No write to"))));
}

TEST_F(Orchard, GivesAddressesForAStrippedBuildAndSaysHowToGetLines) {
  plant("apples * PRICE", "apples * (PRICE + 1)", "-s");
  EXPECT_THAT(blame("--against old/game.so"),
              AllOf(HasSubstr("gold: "), HasSubstr("game.so+0x"), HasSubstr("Compile it with -g")));
}

TEST_F(Orchard, LeadsToWhereTheGameCrashes) {
  plant("frost = 40", "*(volatile int*)(long)frost = 40");
  const std::string result = blameAgainstOld();
  EXPECT_EQ(jsonAt(result, "verdict"), "crashed");
  EXPECT_EQ(jsonAt(result, "leads/0/line"), faultyLine);
  EXPECT_EQ(jsonAt(result, "leads/0/why"), "it crashes here");
}

TEST_F(Orchard, LeavesNoProcessBehind) {
  plant("apples * PRICE", "apples * (PRICE + 1)");
  EXPECT_EQ(mustRun(folder, R"(replay blame a.rply --model new/game.so --against old/game.so >out ||
                               grep -c changed out; ! grep -ls "$PWD/.*game.so" /proc/*/maps)"),
            "1\n");
}

}  // namespace
}  // namespace replay::test
