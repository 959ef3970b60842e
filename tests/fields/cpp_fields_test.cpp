// Descriptions that replay::Fields makes.

#include <gmock/gmock.h>

#include <list>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "replay/described.h"
#include "support/errors.h"

namespace replay::test {
namespace {

using testing::HasSubstr;

enum class Team : std::uint8_t { Red, Blue };
void describeFields(Names<Team>& names) { names.add("red", Team::Red).add("blue", Team::Blue); }

struct Cell {
  std::int16_t x = 0;
  std::int16_t y = 0;
  friend auto operator<=>(Cell, Cell) = default;
};
void describeFields(Fields<Cell>& fields) {
  fields.add("x", &Cell::x);
  fields.add("y", &Cell::y);
}

struct Orc;
struct Tower;
struct Entity {
  virtual ~Entity() = default;
  std::uint64_t id = 0;
  Entity* target = nullptr;

  static void describeFields(Fields<Entity>& fields);
};
/// It comes first, so that an Orc does not begin with its Entity.
struct Drawn {
  virtual ~Drawn() = default;
  int frame = 0;
};
struct Orc : Drawn, Entity {
  std::string name;
  Tower* home = nullptr;

  static void describeFields(Fields<Orc>& fields) {
    fields.base<Entity>();
    fields.add("label", &Orc::name);
    fields.add("home", &Orc::home);
  }
};
struct Tower final : Entity {
  static void describeFields(Fields<Tower>& fields) {
    fields.base<Entity>();
    fields.add("height", &Tower::height_);
  }

 private:
  float height_ = 0;
};
struct Chief : Orc {};
void Entity::describeFields(Fields<Entity>& fields) {
  fields.add("id", &Entity::id);
  fields.add("target", &Entity::target);
  fields.subclass<Orc>("orc");
  fields.subclass<Tower>("tower");
}

struct Branch {
  std::map<std::string, Branch> children;
};
void describeFields(Fields<Branch>& fields) { fields.add("children", &Branch::children); }

struct World {
  std::vector<std::unique_ptr<Entity>> entities;
  std::vector<std::unique_ptr<Cell>> marks;
  std::array<std::array<int, 2>, 2> grid{};
  std::deque<Cell> queue;
  std::list<std::string> log;
  std::vector<bool> seen;
  std::unordered_map<int, Entity*> selected;
  std::map<Team, std::optional<double>> scores;
  std::map<Cell, bool> walls;
  std::unordered_set<std::string> tags;
  Branch tree;
  unsigned paused : 1 = 0;
};
void describeFields(Fields<World>& fields) {
  fields.add("entities", &World::entities);
  fields.add("marks", &World::marks);
  fields.add("grid", &World::grid);
  fields.add("queue", &World::queue);
  fields.add("log", &World::log);
  fields.add("seen", &World::seen);
  fields.add("selected", &World::selected);
  fields.add("scores", &World::scores);
  fields.add("walls", &World::walls);
  fields.add("tags", &World::tags);
  fields.add("tree", &World::tree);
  fields.add(
      "paused", [](const World& world) { return world.paused != 0; },
      [](World& world, bool isPaused) { world.paused = isPaused; });
  fields.add("count", [](const World& world) { return world.entities.size(); }).derived();
}

constexpr std::string_view fullWorld =
    R"({"entities":[{"type":"orc","id":18446744073709551614,"target":2,"label":"Grü","home":2},)"
    R"(null,{"type":"tower","id":2,"target":18446744073709551614,"height":0.1}],)"
    R"("marks":[{"x":1,"y":2}],"grid":[[1,2],[3,4]],"queue":[{"x":5,"y":6}],)"
    R"("log":["a",{"base64":"/wA="}],"seen":[true,false],"selected":{"-1":2,"3":null,"20":2},)"
    R"("scores":{"red":null,"blue":1.5},"walls":[{"key":{"x":0,"y":1},"value":true}],)"
    R"("tags":["a","b"],"tree":{"children":{"1":{"children":{"x":{"children":{}}}}}},)"
    R"("paused":true,"count":3})";

template <typename T>
std::uint64_t hashOf(const T& object) {
  FieldCodec codec(typeOf<T>());
  Buffer state;
  codec.pack(&object, state);
  return codec.hash(Schema::packed(), state);
}

TEST(CppFields, ContainersAndSubclassesAreLoadedAndShown) {
  World world;
  for (int turn = 0; turn < 2; ++turn) {
    readFields(fullWorld, world);
    EXPECT_EQ(toJson(world), fullWorld);
  }
  const auto& orc = dynamic_cast<Orc&>(*world.entities[0]);
  EXPECT_EQ(orc.home, world.entities[2].get());
  EXPECT_EQ(orc.home->target, &orc);
  EXPECT_EQ(world.selected.at(20), orc.home);
  EXPECT_EQ(world.scores.at(Team::Blue), 1.5);
}

TEST(CppFields, AHashTableHashesAlikeWhateverItsPast) {
  std::unordered_map<int, int> one;
  std::unordered_map<int, int> other(1000);
  for (int key = 0; key < 50; ++key) {
    one[key * 37] = key;
    other[(49 - key) * 37] = 49 - key;
  }
  EXPECT_EQ(hashOf(one), hashOf(other));
}

TEST(CppFields, ANullAmongPointersIsShownAndLeavesNoTrace) {
  std::vector<std::unique_ptr<Cell>> cells(1);
  cells[0] = std::make_unique<Cell>(Cell{1, 2});
  const std::uint64_t before = hashOf(cells);
  cells.emplace_back();
  EXPECT_EQ(toJson(cells), R"([{"x":1,"y":2},null])");
  cells.pop_back();
  EXPECT_EQ(hashOf(cells), before);
}

TEST(CppFields, AnObjectOfAClassThatIsNotDescribedIsAnError) {
  World world;
  world.entities.push_back(std::make_unique<Chief>());
  EXPECT_THAT(messageOf([&] { (void)toJson(world); }),
              HasSubstr("entities[0]: the object's class is not described"));
  const std::unique_ptr<Orc> chief = std::make_unique<Chief>();
  EXPECT_THAT(messageOf([&] { (void)toJson(chief); }), HasSubstr("class is not described"));
}

TEST(CppFields, ARepeatedKeyIsRefused) {
  World world;
  EXPECT_THAT(messageOf([&] { readFields(R"({"selected":{"1":null,"1.0":null}})", world); }),
              HasSubstr("its key is given twice"));
  EXPECT_THAT(messageOf([&] { readFields(R"({"scores":{"rde":1}})", world); }),
              HasSubstr(R"(scores.rde: its key: unknown name "rde"; did you mean "red"?)"));
}

TEST(CppFields, AKeyThatJsonCannotShowIsRefusedWhenItIsStored) {
  std::vector<std::map<std::string, int>> scores{{{"Ana", 1}, {"Zo\xeb", 2}}};
  EXPECT_THAT(messageOf([&] { (void)hashOf(scores); }), HasSubstr("[0][1]: its key is not UTF-8"));
  const std::map<std::vector<std::uint8_t>, int> byBytes{{{0xeb}, 2}};
  EXPECT_EQ(toJson(byBytes), R"([{"key":[235],"value":2}])");
}

struct Stop {};
using Order = std::variant<Stop, Cell>;
void describeFields(Fields<Order>& fields) {
  fields.alternative<Stop>("stop");
  fields.alternative<Cell>("move");
}

TEST(CppFields, AVariantIsACommandWithAType) {
  Order order;
  readFields(R"({"type":"move","y":4})", order);
  EXPECT_EQ(std::get<Cell>(order).y, 4);
  EXPECT_EQ(toJson(order), R"({"type":"move","x":0,"y":4})");
  readFields(R"({"type":"stop"})", order);
  EXPECT_EQ(toJson(order), R"({"type":"stop"})");
}

struct Slot {
  bool isUsed = false;
  Team team = Team::Red;
  union {
    Cell post;
    int unused;
  };
  Slot* next = nullptr;

  Slot() : unused(0) {}
};
void describeFields(Fields<Slot>& fields) {
  fields.tag("team", &Slot::team);
  fields.emptyCase("red", Team::Red);
  fields.unionCase("blue", Team::Blue, &Slot::post);
}

int globalTick = 0;
constexpr std::array<int, 2> speeds{1, 2};
struct Lump {
  char name[4] = "";
  char title[4] = "";
};
void describeFields(Fields<Lump>& fields) {
  fields.add("name", &Lump::name).unterminated();
  fields.add("title", &Lump::title);
}

TEST(CppFields, OnlyAnUnterminatedTextMayFillItsArray) {
  Lump lump;
  readFields(R"({"name":"E1M1","title":"abc"})", lump);
  EXPECT_EQ(toJson(lump), R"({"name":"E1M1","title":"abc"})");
  EXPECT_THAT(messageOf([&] { readFields(R"({"name":"MAP01"})", lump); }),
              testing::EndsWith("it has 5 bytes, and there is room for 4"));
  EXPECT_THAT(messageOf([&] { readFields(R"({"title":"E1M1"})", lump); }),
              testing::HasSubstr("describe it as unterminated"));
}

struct OldStyle {
  Slot slots[3];
  Slot* chosen = nullptr;
  Cell* cells = nullptr;
  int cellCount = 0;
  std::vector<Cell*> borrowed;
  const int* speed = &speeds[1];
  char name[4] = "abc";
};
void describeFields(Fields<OldStyle>& fields) {
  fields.add("tick", &globalTick);
  fields.add("slots", &OldStyle::slots).live(&Slot::isUsed);
  fields.add("chosen", &OldStyle::chosen);
  fields.span("cells", &OldStyle::cells, &OldStyle::cellCount);
  fields.add("borrowed", &OldStyle::borrowed).owned();
  fields.add("speed", &OldStyle::speed).table(speeds);
  fields.add("name", &OldStyle::name);
}

TEST(CppFields, MemoryThatTheGameOwnsIsLoadedInPlaceOrRefused) {
  Cell cells[2];
  OldStyle game{.cells = cells, .cellCount = 1, .borrowed = {&cells[1]}};
  const std::string_view json =
      R"({"tick":5,"slots":{"2":{"team":"blue","x":1,"y":2}},"chosen":2,"cells":[{"x":3,"y":4}],)"
      R"("borrowed":[{"x":5,"y":6}],"speed":0,"name":"x"})";
  readFields(json, game);
  EXPECT_EQ(toJson(game), json);
  EXPECT_EQ(game.chosen, &game.slots[2]);
  EXPECT_EQ(cells[1].y, 6);
  for (const char* larger : {R"({"cells":[{},{}]})", R"({"borrowed":[{},{}]})"})
    EXPECT_THAT(messageOf([&] { readFields(larger, game); }), HasSubstr("no way to allocate"));
}

struct Chest {
  bool isThere = false;
  std::map<int, Chest*> keys;
};
void describeFields(Fields<Chest>& fields) {
  fields.add("there", &Chest::isThere);
  fields.add("keys", &Chest::keys);
}
struct Vault {
  std::array<Chest, 2> chests;
};
void describeFields(Fields<Vault>& fields) {
  fields.add("chests", &Vault::chests).live(&Chest::isThere);
}

TEST(CppFields, ASlotThatItsOwnJsonCallsDeadIsDead) {
  Vault vault;
  readFields(R"({"chests":{"1":{"there":false,"keys":{"5":null}}}})", vault);
  EXPECT_EQ(toJson(vault), R"({"chests":{}})");
}

struct Chain {
  Slot* first = nullptr;
};
void describeFields(Fields<Chain>& fields) {
  fields.list("slots", &Chain::first, &Slot::next).circular();
  fields.each<int>("squares", [](const Chain&, auto visit) {
    for (int side = 1; side <= 2; ++side) visit(side * side);
  });
}

TEST(CppFields, ARingAndAFunctionGiveLists) {
  Slot slots[2];
  slots[0].next = &slots[1];
  slots[1].next = &slots[0];
  EXPECT_EQ(toJson(Chain{slots}), R"({"slots":[{"team":"red"},{"team":"red"}],"squares":[1,4]})");
}

}  // namespace
}  // namespace replay::test
