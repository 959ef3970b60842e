#include <gmock/gmock.h>

#include "core/error_from.h"
#include "edit/condition.h"
#include "fixtures/random_replay.h"

namespace replay::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view jsonState = R"({"gold":5,"won":0,"lost":false,"hp":null,"name":"",
  "phase":"war","no":"false","nought":"0","bag":{},"flags":[false],
  "units":[{"id":1,"hp":3,"pet":null},{"id":2,"hp":7,"pet":{"hp":1},"rank":2}],
  "mixed":[{"hp":3},{"hp":"-7"}],"none":[],"squads":[{"men":[]},{"men":[1]}],
  "byname":{"a":{"hp":-1}},"big":1180591620717411303425,"low":-9223372036854775809,
  "far":Infinity,"odd":NaN,"zero":0.0,"minus":-0.0,"sharp":"-Infinity","lua":"#Infinity",
  "wide":"#12ULL","godot":{"$":"float","is":"inf","bits":9218868437227405312},
  "keys":[{"id":1180591620717411303425,"x":1},{"id":1180591620717411303424,"x":2}]})";

/// "met", "broken", or the error's message.
std::string outcomeOf(const std::string& expression, const Schema& schema = Schema::json(),
                      std::string_view json = jsonState) {
  const Buffer state = schema.fromJson(json);
  bool isMet = false;
  const auto error = errorFrom([&] { isMet = Condition(expression, schema).isMetBy(state); });
  return error ? error->what() : isMet ? "met" : "broken";
}

void expectRefusals(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [expression, message] : cases)
    EXPECT_THAT(outcomeOf(expression), HasSubstr(": " + message)) << expression;
}

TEST(ConditionOnState, RefusesAPathOfAnotherShape) {
  expectRefusals({{"not byname[id=a].hp < 0", "byname is an object, so there is no byname[id=a]"},
                  {"not byname[0].hp < 0", "byname is an object"},
                  {"not count(gold) > 0", "gold is a number, not a list"},
                  {"not gold[].x > 0", "gold is a number"},
                  {"not gold.x? > 0", "gold is a number"},
                  {"not units.hp < 0", "units is a list"},
                  {"not mixed[id=1].hp < 0", "mixed is a list with no ids"},
                  {"gold == 5 or gold[0] > 1", "gold is a number"}});
}

TEST(ConditionOnState, RefusesTheWrongTypeInAnyElementOrBranch) {
  expectRefusals({{"not mixed[].hp < 0", "mixed[].hp is a text, and 0 is a number"},
                  {"mixed[].hp == 3", "mixed[].hp is a text"},
                  {"gold != '5'", "gold is a number"},
                  {"lost != 1", "lost is true or false"},
                  {"units != none", "units is a list"},
                  {"not gold contains '5'", "gold is a number"},
                  {"gold == 5 or phase > 3", "phase is a text"}});
}

TEST(ConditionOnState, RefusesABareValueThatIsNeitherTrueNorFalse) {
  expectRefusals({{"won", "won is 0"},
                  {"not gold", "gold is 5"},
                  {"units[].hp", "units[].hp is 3"},
                  {"none", "none is a list of 0"},
                  {"name", R"(name is "")"},
                  {"no", R"(no is "false")"},
                  {"nought", R"(nought is "0")"},
                  {"no? and gold == 5", R"(no? is "false")"},
                  {"not (not phase)", R"(phase is "war")"},
                  {"bag", "bag is {}"},
                  {"flags", "flags is a list of 1"}});
  EXPECT_EQ(outcomeOf("not phase"), "broken");
}

TEST(ConditionOnState, IsNeverMetForLackOfAValue) {
  expectRefusals({{"not hp <= 0", "hp is null"},
                  {"hp != 0", "hp is null"},
                  {"not count(hp) > 0", "hp is null"},
                  {"not hp.x > 0", "hp is null"},
                  {"not hp.x", "hp is null"},
                  {"not hp.x?", "hp is null"},
                  {"not hp[0]", "hp is null"},
                  {"not hp[id=1]", "hp is null"},
                  {"odd != 0", "odd is NaN"},
                  {"not odd == gold", "odd is NaN"},
                  {"odd == odd", "odd is NaN"},
                  {"hp != NaN", "hp is null"},
                  {"not odd <= 0", "odd is NaN"},
                  {"not units[id=9].helth <= 0", "units[id=9] is absent"},
                  {"not units[2].dead", "units[2] is absent"},
                  {"not units[].rank > 5", "units[].rank is absent"},
                  {"not units[].pet.hp < 0", "units[].pet is null"},
                  {"not none[].hp < 0", "none[] is empty"},
                  {"not none[].lost", "none[] is empty"},
                  {"units[id=9].hp > 0 or gold == 5", "units[id=9] is absent"},
                  {"not (none[].hp < 0 and gold == 5)", "none[] is empty"}});
  EXPECT_THAT(outcomeOf("not lost", Schema::json(), "null"), HasSubstr("the state is null"));
  for (const char* expression :
       {"odd == 0", "odd != NaN", "units[id=9].hp > 0", "hp > 0", "none[].hp > 0", "odd > 0"})
    EXPECT_EQ(outcomeOf(expression), "broken") << expression;
}

TEST(ConditionOnState, TakesAGuardOrAQuestionMarkForIntent) {
  for (const char* expression : {"count(none) == 0 or none[0].hp > 0",
                                 "hp == null or hp > 0",
                                 "not hp? <= 0",
                                 "not hp",
                                 "not hp?.x > 0",
                                 "not none[]?.hp < 0",
                                 "not units[id=9]",
                                 "not units[id=9]?.hp < 0",
                                 "not units[].rank? > 5",
                                 "units[].rank == 2",
                                 "not squads[].men[] > 1",
                                 "not winner?",
                                 "not none.sword?",
                                 "units != null",
                                 "phase != null",
                                 "units[id=1]",
                                 "not hp?.x",
                                 "odd != null",
                                 "odd == NaN or odd != 0",
                                 "byname[].hp < 0",
                                 "not units[].hp < 0"}) {
    EXPECT_EQ(outcomeOf(expression), "met") << expression;
  }
}

TEST(ConditionOnState, IsExactForAnyNumber) {
  for (const char* expression :
       {"big == 1180591620717411303425", "big > 1180591620717411303424",
        "big > 1.1805916207174113e21", "low < -9223372036854775808", "big < Infinity",
        "keys[id=1180591620717411303424].x == 2", "far == Infinity", "far > big", "odd == NaN",
        "gold != NaN", "sharp < 0", "lua > 0", "godot == far", "wide == 12", "minus == 0",
        "minus == -0.0", "zero != -0.0"}) {
    EXPECT_EQ(outcomeOf(expression), "met") << expression;
  }
  EXPECT_EQ(outcomeOf("big == 1180591620717411303424"), "broken");
  const std::string huge = "1" + std::string(400, '0');
  EXPECT_EQ(outcomeOf("value > " + huge + " and value < Infinity", Schema::json(), huge + "0"),
            "met");
}

TEST(ConditionOnState, IsAsStrictWithASchemaOrWithBytes) {
  const auto typed = [](const std::string& expression) {
    return outcomeOf(expression, everythingSchema(), R"({"lists":{"units":[{"id":3,"x":1}]}})");
  };
  EXPECT_THAT(typed("not lists.units[id=4].x < 0"), HasSubstr("lists.units[id=4] is absent"));
  EXPECT_THAT(typed("not lists.shorts[] < 0"), HasSubstr("lists.shorts[] is empty"));
  EXPECT_THAT(typed("not move.x < 0"), HasSubstr("move is absent"));
  EXPECT_THAT(typed("serial"), HasSubstr("serial is 0"));
  EXPECT_EQ(typed("not move and lists.units[id=3] and not lists.units[].x < 0"), "met");
  EXPECT_THAT(outcomeOf("not bytes[9] > 0", Schema(), R"("AAEC")"),
              HasSubstr("bytes[9] is absent"));
}

TEST(ConditionOnCommands, TakesABareFieldForItsPresence) {
  const auto command = asBytes(std::string_view(R"({"say":"0","with":{},"to":null,"x":NaN})"));
  EXPECT_TRUE(
      Condition("say and with and not to.x and x != 0", Schema::json(), Condition::Subject::Command)
          .holdsFor(command));
}

TEST(ConditionOnCommands, PassesOverThoseOfOtherShapes) {
  Condition condition("not to[0] < 0", Schema::json(), Condition::Subject::Command);
  for (const char* command : {R"({"to":[1]})", R"({"to":"p2"})", R"({"to":null})", "{}", "7"})
    EXPECT_TRUE(condition.holdsFor(asBytes(std::string_view(command)))) << command;
  EXPECT_FALSE(condition.holdsFor(asBytes(std::string_view(R"({"to":[-Infinity]})"))));
  EXPECT_NO_THROW(condition.requireKnownFields());
}

}  // namespace
}  // namespace replay::test
