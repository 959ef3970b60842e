#include <gmock/gmock.h>

#include "match.h"
#include "support/errors.h"

namespace replay::colony {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(Rules, GiveAsManyWorkersAsAreAskedFor) {
  for (const std::size_t workers : {1, 12, 81, 10'000}) {
    Match match("{\"workers\":" + std::to_string(workers) + "}");
    match.run(20);
    EXPECT_EQ(match.view.units().size(), workers);
  }
}

TEST(Rules, ReadAConfigAsPeopleSaveIt) {
  const Buffer expected = Match(R"({"workers":7})").save();
  for (const char* config : {"\xef\xbb\xbf{\r\n  \"workers\": 7\r\n}\r\n\r\n", R"({"workers":7.0})",
                             R"({"workers":"7"})"}) {
    EXPECT_EQ(Match(config).save(), expected) << config;
  }
  EXPECT_EQ(Match("\xef\xbb\xbf\r\n").save(), Match("{}").save());
  EXPECT_NE(Match("{}").save(), expected);
}

TEST(Rules, LetAConfigAddKindsAndChangeWhatTheyInherit) {
  Match match(R"({"goods":["gold"], "units":{"worker":{"pace":9},"scout":{"parent":"runner"},
      "runner":{"parent":"worker","glyph":"s","health":5}},
      "buildings":{"mine":{"parent":"quarry","makes":"gold"}}})");
  EXPECT_EQ(match.give(R"({"recruit":{"kind":"scout","hall":1}})"), "");
  EXPECT_EQ(match.unit(13).glyph, 's');
  EXPECT_EQ(match.unit(13).health, 5);
  EXPECT_EQ(match.world().kindOf(match.world().units.get({13})).pace, 9);
  EXPECT_TRUE(match.runUntil([&] { return match.stockOf({1}, "gold") > 0; }, 10'000));
}

TEST(Rules, NameThePlaceOfAFault) {
  const auto faultOf = [](const char* config) {
    const Error error = test::errorOf([&] { Match{config}; });
    EXPECT_EQ(error.code(), ErrorCode::BadInput);
    return std::string(error.what());
  };
  EXPECT_EQ(faultOf("{\n\"units\": {\n\"scout\": {\"parent\": \"wroker\"}}}"),
            "line 3: units.scout.parent: \"wroker\" is unknown; did you mean \"worker\"?");
  EXPECT_THAT(
      faultOf(R"({"units":{"worker":{"parent":"medic"}}})"),
      AllOf(HasSubstr("units.worker.parent"), HasSubstr("worker -> medic -> guard -> worker")));
  EXPECT_EQ(faultOf(R"({"buildings":{"wall":{"helth":1}}})"),
            "buildings.wall.helth: unknown key; did you mean \"health\"?");
  EXPECT_THAT(faultOf(R"({"buildings":{"snare":{"script":"stun(1 +);"}}})"),
              HasSubstr("buildings.snare.script: column 9: expected"));
  EXPECT_THAT(faultOf(R"({"buildings":{"wall":{"cost":{"gold":1}}}})"),
              HasSubstr("buildings.wall.cost.gold"));
  EXPECT_THAT(faultOf(R"({"workers":0})"), HasSubstr("workers: 0 is out of range"));
  EXPECT_THAT(faultOf(R"({"goods":["a","b","c","d"]})"), HasSubstr("goods[3]: too many"));
  EXPECT_THAT(faultOf(R"({"units":{"worker":{"glyph":"\u001b"}}})"),
              HasSubstr("units.worker.glyph"));
  EXPECT_THAT(faultOf(R"({"terrain":{"grass":{"solid":true}}})"), HasSubstr("terrain: grass"));
  EXPECT_THAT(faultOf(R"({"buildings":{"keep":{"parent":"hall"}}})"), HasSubstr("buildings: keep"));
  EXPECT_THAT(faultOf("[]"), HasSubstr("expected an object"));
}

TEST(Rules, AtTheirLimitsStillGiveASoundGame) {
  for (
      const char* config :
      {R"({"terrain":{"grass":{"share":0},"mud":{"share":0}},"buildings":{"wall":{"atStart":8}}})",
       R"({"players":16,"workers":3,"raidEvery":20,"raidSize":16,"undoLevels":1})",
       R"({"units":{"worker":{"role":"guard","pace":1,"damage":250}},"raidEvery":20})",
       R"({"buildings":{"grove":{"atStart":0,"role":"trap"},"sawmill":{"takes":{"wood":100}}}})"}) {
    Match match(config);
    match.addAi("restless", 1);
    match.run(1500);
    const std::uint64_t hash = match.model.hash();
    ASSERT_TRUE(match.model.load(match.save())) << config;
    EXPECT_EQ(match.model.hash(), hash) << config;
  }
}

}  // namespace
}  // namespace replay::colony
