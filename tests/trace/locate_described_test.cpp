// Fields whose addresses come from a description.

#include <future>
#include <map>

#include "../fields/c_world.h"
#include "abi/imported_model.h"
#include "core/field_path.h"
#include "places.h"
#include "replay/described.h"

namespace replay::test {
namespace {

using namespace testing;

struct Unit {
  int id = 0;
  std::int16_t hp = 0;
  float speed = 0;
  Unit* target = nullptr;
  std::string name;
};
void describeFields(Fields<Unit>& fields) {
  fields.add("id", &Unit::id);
  fields.add("hp", &Unit::hp);
  fields.add("speed", &Unit::speed);
  fields.add("target", &Unit::target);
  fields.add("name", &Unit::name);
}

struct Army {
  std::vector<std::unique_ptr<Unit>> units;
  std::vector<int> scores = {5};
  std::map<std::string, double> prices = {{"iron", 1.5}, {"wood", 2}};
  int gold = 123456;
  int debt = 777;
};
void describeFields(Fields<Army>& fields) {
  fields.add("units", &Army::units);
  fields.add("scores", &Army::scores);
  fields.add("prices", &Army::prices);
  fields.add("gold", [](const Army& army) { return army.gold; });
  fields.add("worth", [](const Army& army) { return army.gold - army.debt; });
}

class Battle final : public DescribedModel<Army> {
 public:
  Battle() : DescribedModel({.name = "battle"}) {
    for (const int id : {3, 7}) hire(id);
  }
  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override {}
  void step(const StepInput& /*input*/, StepOutput& /*output*/) override {}
  Unit& hire(int id) {
    return *state.units.emplace_back(std::make_unique<Unit>(Unit{id, 40, 0.1F, nullptr, "ada"}));
  }
};

TEST(LocateDescribed, FindsFieldsByIdPositionAndKey) {
  Battle game;
  Unit& unit = *game.state.units[1];
  const LocatedFields found =
      locateAround(game, {"units[id=7].hp", "units[1].speed", "prices.wood", "scores[0]"},
                   [&] { unit.hp = -2; });
  EXPECT_THAT(found.places, ElementsAre(isAt("units[id=7].hp", unit.hp, "-2"),
                                        isAt("units[1].speed", unit.speed, "0.1"),
                                        isAt("prices.wood", game.state.prices["wood"], "2.0"),
                                        isAt("scores[0]", game.state.scores[0], "5")));
  EXPECT_THAT(found.limits, IsEmpty());
  EXPECT_EQ(found.places.at(0).type, FieldPlace::Type::Signed);
  EXPECT_EQ(found.places.at(1).type, FieldPlace::Type::Float);
}

TEST(LocateDescribed, ANewObjectStandsForItsScalarsAndItsListsLength) {
  Battle game;
  game.state.units.reserve(8);
  Unit& first = *game.state.units[0];
  const LocatedFields found = locateAround(game, {"units[id=9]", "units[id=3].target"},
                                           [&] { first.target = &game.hire(9); });
  const Unit& unit = *game.state.units[2];
  EXPECT_THAT(found.places, IsSupersetOf({isAt("units[id=9].id", unit.id, "9"),
                                          isAt("units[id=9].hp", unit.hp, "40"),
                                          isAt("units[id=9].target", unit.target, "null"),
                                          isAt("units[id=3].target", first.target, "9")}));
  EXPECT_THAT(found.places,
              Contains(AllOf(Field(&FieldPlace::path, "units"), ResultOf(printed, "3"))));
  EXPECT_THAT(found.places, Contains(AllOf(Field(&FieldPlace::path, "units[id=9].name"),
                                           ResultOf(printed, R"("ada")"))));
}

TEST(LocateDescribed, AFieldThatMovesHasBothPlaces) {
  Battle game;
  const auto before = reinterpret_cast<std::uintptr_t>(game.state.scores.data());
  const LocatedFields found =
      locateAround(game, {"scores[0]"}, [&] { game.state.scores.resize(99); });
  EXPECT_THAT(found.places, ElementsAre(Field(&FieldPlace::address, before),
                                        isAt("scores[0]", game.state.scores[0], "5")));
}

TEST(LocateDescribed, ACopyForeseesWhereANewObjectWillBe) {
  Battle game;
  FieldLocator locator(game, {"units[id=9].hp"}, [&] { game.hire(9); });
  EXPECT_THAT(locator.before().places, IsEmpty());
  const std::function describe = [](const LocatedFields& fields) {
    return std::to_string(fields.places.at(0).address);
  };
  const std::string address = locator.foresee(describe);
  const Unit& unit = game.hire(9);
  EXPECT_EQ(address, std::to_string(reinterpret_cast<std::uintptr_t>(&unit.hp)));
  EXPECT_EQ(game.state.units.size(), 3);
}

TEST(LocateDescribed, AGetterIsSearchedForAndASumIsNot) {
  Battle game;
  const LocatedFields found =
      locateAround(game, {"gold", "worth", "units[id=5].hp"}, [&] { game.state.debt = 0; });
  EXPECT_THAT(found.places, Contains(isAt("gold", game.state.gold, "123456")));
  game.state.debt = 777;
  EXPECT_THAT(locateAround(game, {"worth", "units[id=5].hp"}, [] {}).limits,
              ElementsAre(StartsWith("No address was found for worth: it is computed"),
                          "The state has no units[id=5].hp in this tick."));
}

TEST(LocateDescribed, AThreadedGameStillHasItsDescription) {
  Battle game;
  std::promise<void> end;
  const auto worker = std::async(std::launch::async, [&] { end.get_future().wait(); });
  const LocatedFields found = locateAround(game, {"scores[0]", "gold"}, [] {});
  end.set_value();
  EXPECT_THAT(found.places, ElementsAre(isAt("scores[0]", game.state.scores[0], "5")));
  EXPECT_THAT(found.limits, ElementsAre(AllOf(HasSubstr("gold"), HasSubstr("several threads"))));
}

TEST(LocateDescribed, AWrongPathIsALimit) {
  Battle game;
  EXPECT_THAT(locateAround(game, {"units[x"}, [] {}).limits,
              ElementsAre(HasSubstr("is not a field's path")));
}

class LocateInC : public Test {
 protected:
  LocateInC() {
    read(
        R"({"grid":[[1,2,3],[4,5,-6]],"units":{"1":{"id":40,"label":"ada","mood":"calm",)"
        R"("position":{"x":1.5,"y":-0.0},"flying":1,"lean":-4,"target":9,"frame":2,)"
        R"("think":"c_wander","path":[5,-6]},"3":{"id":9,"mood":"MOOD_ANGRY"}},)"
        R"("shape_count":2,"shapes":[{"type":"circle","radius":0.1},{"type":"text","words":"hi"}],)"
        R"("things":[{"kind":"THING_DOOR","height":9007199254740993},)"
        R"({"kind":"THING_MONSTER","tics":2,"enemy":1}],"timers":[{"due":5},{"due":6}],)"
        R"("tree":{"value":1,"child":{"value":2}},"hunted":1})");
  }
  ~LocateInC() override {
    read(
        R"({"units":{},"shape_count":0,"shapes":[],"things":[],"timers":[],"tree":null,"hunted":null})");
  }

  void read(std::string_view json) { codec.read(asBytes(json), &world); }
  std::vector<FieldPlace> locate(const std::string& path) {
    return locateAround(*game, {path}, [] {}).places;
  }

  FieldCodec codec{c_world_type()};
  CWorld world{};
  std::unique_ptr<Model> game = importModel(
      std::make_shared<PluginTable>(
          "world", replay_plugin{.abi_version = REPLAY_ABI_VERSION,
                                 .start = [](void*, std::uint64_t, const char*, replay_host*) {},
                                 .step = [](void*, const replay_tick*, replay_host*) {},
                                 .describe = [](void*, replay_info* info,
                                                replay_host*) { info->state_schema = "packed"; },
                                 .view =
                                     [](void* state, replay_host* host) {
                                       host->write_fields(host, c_world_type(), state);
                                     }}),
      &world);
};

TEST_F(LocateInC, EveryScalarHasAPlaceThatPrintsAsTheStateDoes) {
  const Buffer state = game->view().value();
  const Schema schema = Schema::packed();
  int count = 0;
  for (const FieldDifference& field : writesBetween(schema, std::nullopt, state, 1000).listed) {
    if (field.b.starts_with('{') || field.b.starts_with('[')) continue;
    ++count;
    EXPECT_THAT(locate(field.path), Contains(ResultOf(printed, field.b))) << field.path;
  }
  EXPECT_GT(count, 40);
}

TEST_F(LocateInC, AnElementHasItsLinkOrItsFlag) {
  const auto* second = reinterpret_cast<CTimer*>(reinterpret_cast<char*>(world.timers->next) -
                                                 offsetof(CTimer, link));
  EXPECT_THAT(locate("timers[1]"), IsSupersetOf({isAt("timers", world.timers->next, "a pointer"),
                                                 isAt("timers[1].due", second->due, "6")}));
  EXPECT_THAT(locate("timers[2]"), Contains(isAt("timers", second->link.next, "null")));
  EXPECT_THAT(locate("units.3"), Contains(isAt("units.3", world.units[3].alive, "true")));
  EXPECT_THAT(locate("shapes[2]"), ElementsAre(isAt("shapes", world.shape_count, "2")));
}

}  // namespace
}  // namespace replay::test
