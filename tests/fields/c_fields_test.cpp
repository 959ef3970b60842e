// Descriptions that the macros of C make.

#include <gmock/gmock.h>

#include <cstring>

#include "c_world.h"
#include "replay/described.h"
#include "support/errors.h"

namespace replay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr std::string_view fullWorld =
    R"({"c_level":7,"tick":-3,"grid":[[1,2,3],[4,5,-6]],"units":{)"
    R"("1":{"id":40,"label":"ada","mood":"calm","position":{"x":1.5,"y":NaN},"flying":1,)"
    R"("lean":-4,"target":9,"frame":2,"think":"c_wander","path":[5,-6]},)"
    R"("3":{"id":9,"label":"","mood":"MOOD_ANGRY","position":{"x":-0.0,"y":Infinity},"flying":0,)"
    R"("lean":3,"target":null,"frame":null,"think":null,"path":[]}},)"
    R"("shape_count":3,"shapes":[{"type":"none"},{"type":"circle","radius":0.1},)"
    R"({"type":"text","words":"hi"}],)"
    R"("things":[{"kind":"THING_DOOR","tics":1,"height":9007199254740993},)"
    R"({"kind":"THING_MONSTER","tics":2,"enemy":2},{"kind":"THING_MONSTER","tics":3,"enemy":1}],)"
    R"("timers":[{"due":5},{"due":6}],"xs":[1.0,2.0],"spots":[{"x":1.0,"y":2.0},null],)"
    R"("tree":{"value":1,"child":{"value":2,"child":null}},"hunted":2})";
constexpr std::string_view emptyWorld =
    R"({"c_level":0,"tick":0,"grid":[[0,0,0],[0,0,0]],"units":{},"shape_count":0,"shapes":[],)"
    R"("things":[],"timers":[],"xs":[],"spots":[],"tree":null,"hunted":null})";

class CFields : public testing::Test {
 protected:
  CFields() { read(fullWorld); }
  ~CFields() override {
    read(emptyWorld);
    std::free(world.xs);
    std::free(static_cast<void*>(world.spots));
  }

  void read(std::string_view json) { codec.read(asBytes(json), &world); }
  std::string shown() { return codec.toJson(&world); }
  std::string refusalOf(std::string_view json) {
    const std::string message = messageOf([&] { read(json); });
    EXPECT_EQ(shown(), fullWorld) << json;
    return message;
  }
  /// The error while `field` has a wrong value.
  template <typename Field, typename Value>
  std::string misfitWith(Field& field, Value value) {
    const Field right = std::exchange(field, value);
    const std::string message = messageOf([&] { shown(); });
    field = right;
    EXPECT_EQ(shown(), fullWorld);
    return message;
  }

  FieldCodec codec{c_world_type()};
  CWorld world{};
};

TEST_F(CFields, LoadPutsEachValueWhereTheGameLooksForIt) {
  EXPECT_EQ(c_level, 7);
  EXPECT_EQ(world.grid[1][2], -6);
  const CUnit& ada = world.units[1];
  EXPECT_TRUE(ada.alive && !world.units[2].alive);
  EXPECT_STREQ(ada.name, "ada");
  EXPECT_EQ(ada.lean, -4);
  EXPECT_EQ(ada.target, &world.units[3]);
  EXPECT_EQ(ada.frame, &c_frames[2]);
  EXPECT_EQ(ada.think, &c_wander);
  EXPECT_EQ(ada.steps, 2);
  EXPECT_STREQ(world.shapes[2].as.text.words, "hi");
  EXPECT_EQ(&world.hunted->thing, world.things.previous);
  EXPECT_EQ(world.hunted->thing.next, &world.things);
  EXPECT_EQ(&world.hunted->enemy->thing, world.things.next->next);
  EXPECT_EQ(world.length, 2);
  EXPECT_EQ(world.tree->child->value, 2);
}

TEST_F(CFields, TheViewIsWhatWasLoadedWhateverCameBefore) {
  EXPECT_EQ(shown(), fullWorld);
  read(fullWorld);
  EXPECT_EQ(shown(), fullWorld);
  read(emptyWorld);
  EXPECT_EQ(shown(), emptyWorld);
  read(fullWorld);
  EXPECT_EQ(shown(), fullWorld);
}

TEST_F(CFields, MissingFieldsKeepTheirValues) {
  read(R"({"tick":4})");
  read("");
  EXPECT_EQ(world.tick, 4);
  read(R"({"tick":-3,"tree":{"value":1}})");
  EXPECT_EQ(shown(), fullWorld);
}

TEST_F(CFields, JsonThatDoesNotFitIsRefusedWithItsPathAndChangesNothing) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"tick":1,"tock":2})", R"(tock: unknown key; did you mean "tick"?)"},
      {R"({"tick":1,"grid":[[1,2,3],[4,5,128]]})", "grid[1][2]: "},
      {R"({"grid":[[1,2,3]]})", "grid: it has 1 elements, and needs 2"},
      {R"({"units":{"4":{}}})", "units.4: it is none of the 4 slots"},
      {R"({"units":{"1":{"label":"too long"}}})", "label: it has 8 bytes, and there is room for 7"},
      {R"({"units":{"1":{"mood":"clam"}}})", R"(did you mean "calm"?)"},
      {R"({"units":{"1":{"mood":2}}})", "mood: 2 has no name"},
      {R"({"units":{"1":{"lean":4}}})", "units.1.lean: "},
      {R"({"units":{"1":{"frame":3}}})", "units.1.frame: "},
      {R"({"units":{"1":{"path":[1,2,3,4,5]}}})", "it has 5 elements, and there is room for 4"},
      {R"({"shape_count":900})", "shape_count: it disagrees with another field"},
      {R"({"shapes":[{"type":"circel"}],"shape_count":1})", R"(did you mean "circle"?)"},
      {R"({"shapes":[{"type":"circle","words":"x"}]})", "shapes[0].words: unknown key"},
      {R"({"xs":[1,2,3]})", "it disagrees with another field"},
      {R"({"things":[{"tics":1}]})", "kind"},
  };
  for (const auto& [json, problem] : cases) EXPECT_THAT(refusalOf(json), HasSubstr(problem));
}

TEST_F(CFields, ALoadLeavesNoReferenceDangling) {
  EXPECT_THAT(messageOf([&] { read(R"({"hunted":0})"); }),
              HasSubstr("hunted: no object that it may refer to has the position 0"));
  read(R"({"units":{"1":{}}})");
  EXPECT_EQ(world.units[1].target, nullptr);
}

TEST_F(CFields, AStateThatBreaksItsDescriptionIsNamedByItsPath) {
  CUnit& ada = world.units[1];
  EXPECT_THAT(misfitWith(ada.steps, 5),
              HasSubstr("units[1].path: its count is 5, but it has room"));
  EXPECT_THAT(misfitWith(ada.steps, -1), HasSubstr("units[1].path: its count is -1, which is neg"));
  EXPECT_THAT(misfitWith(ada.target, &world.units[2]),
              HasSubstr("units[1].target: it points to no CUnit that the state shows"));
  // Reading through this pointer would crash.
  EXPECT_THAT(misfitWith(ada.target, std::bit_cast<CUnit*>(std::uintptr_t{8})),
              HasSubstr("units[1].target: it points to no CUnit"));
  EXPECT_THAT(misfitWith(ada.id, 9), HasSubstr("the id 9 of CUnit is used twice"));
  EXPECT_THAT(misfitWith(ada.frame, &c_level), HasSubstr("frame: it points to no element of its"));
  EXPECT_THAT(misfitWith(
                  ada.think, +[](CUnit*) {}),
              HasSubstr("think: it points to a function"));
  EXPECT_THAT(misfitWith(world.xs, nullptr), HasSubstr("xs: its count is 2, but its pointer is"));
  EXPECT_THAT(misfitWith(world.things.next->kind, CThingKind{}),
              HasSubstr("things[0]: its kind is 0, which has no case"));
  EXPECT_THAT(misfitWith(world.tree->child->child, world.tree),
              AllOf(HasSubstr("tree.child.child"), HasSubstr("contains itself")));
}

TEST_F(CFields, AListThatNeverEndsIsAnError) {
  EXPECT_THAT(misfitWith(world.timers->next->next, world.timers),
              HasSubstr("timers: the list never ends"));
  CThing* last = world.things.previous;
  EXPECT_THAT(misfitWith(last->next, last->previous),
              HasSubstr("things: the list never comes back to its head"));
  EXPECT_THAT(misfitWith(last->next, nullptr), HasSubstr("things: the list is described as circ"));
}

TEST_F(CFields, AWeakReferenceWithNoTargetIsNull) {
  CMonster gone{};
  world.hunted = &gone;
  EXPECT_THAT(shown(), HasSubstr(R"("hunted":null)"));
}

TEST(CCommands, AreReadByTheirTypeOrTheirName) {
  CShape shape{};
  FieldCodec(c_shape_type()).read(asBytes(R"({"radius":2,"type":"circle"})"), &shape);
  EXPECT_EQ(shape.kind, SHAPE_CIRCLE);
  EXPECT_EQ(shape.as.circle.radius, 2);
  CMood mood = MOOD_CALM;
  FieldCodec(c_mood_type()).read(asBytes(R"("MOOD_ANGRY")"), &mood);
  EXPECT_EQ(mood, MOOD_ANGRY);
}

TEST(CGetters, ShowAnOpaqueObjectAndLoadItOnlyWithSetters) {
  CVec hidden{};
  FieldCodec codec(c_opaque_type(true));
  codec.read(asBytes(R"({"x":-3,"y":1,"sum":99})"), &hidden);
  EXPECT_EQ(codec.toJson(&hidden), R"({"x":-3.0,"y":1.0,"sum":-2.0,"label":"left",)"
                                   R"("copies":[{"x":-3.0,"y":1.0},{"x":-3.0,"y":2.0}]})");
  EXPECT_THAT(
      messageOf([&] { FieldCodec(c_opaque_type(false)).read(asBytes(R"({"y":5})"), &hidden); }),
      HasSubstr("y: it cannot be loaded, since it has a getter and no setter"));
}

TEST(CDescriptions, ThatAreWrongAreRefusedWithTheirLine) {
  const char* const problems[] = {
      R"(of Repeated is wrong: the name "id" is repeated)",
      "of Borrowed.x is wrong: a line names the struct CVec, where Borrowed is needed",
      "of Untyped.target is wrong: it is no number or text",
      R"(of Overlapping.position.x is wrong: it shares bytes with "position")",
      "of Outside.far is wrong: the field lies outside its struct",
      "of FloatCount.path is wrong: a count must be an integer",
      "of Uncounted.xs is wrong: a span needs a count or a length",
      "of TooSmall.things is wrong: a struct that has subtypes must be reached through a pointer",
      "the description is wrong: it is null"};
  for (std::size_t index = 0; index < std::size(problems); ++index)
    EXPECT_THAT(messageOf([&] { FieldCodec{c_wrong_type(index)}; }), HasSubstr(problems[index]));
}

}  // namespace
}  // namespace replay::test
