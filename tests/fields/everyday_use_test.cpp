// What a person meets first: the manual's examples, common types and common slips.

#include <fmt/format.h>

#include <chrono>
#include <fstream>
#include <queue>
#include <stack>

#include "c_world.h"
#include "replay/described.h"
#include "support/errors.h"
#include "support/host_test.h"

namespace another_library {
struct Point {
  int x = 0;
};
}  // namespace another_library

namespace replay {
void describeFields(Fields<another_library::Point>& fields) {  // NOLINT(misc-use-internal-linkage)
  fields.add("x", &another_library::Point::x);
}
}  // namespace replay

namespace replay::test {
namespace {

struct Level {
  std::map<std::pair<int, int>, another_library::Point> exits;
  std::queue<int> waves;
  std::stack<std::string, std::vector<std::string>> menus;
  std::chrono::milliseconds left{};
};
void describeFields(Fields<Level>& fields) {
  fields.add("exits", &Level::exits);
  fields.add("waves", &Level::waves);
  fields.add("menus", &Level::menus);
  fields.add("left", &Level::left);
}

TEST(EverydayTypes, AreShownAndLoaded) {
  constexpr std::string_view json = R"({"exits":[{"key":{"first":1,"second":2},"value":{"x":3}}],)"
                                    R"("waves":[4,5],"menus":["main","pause"],"left":1500})";
  Level level;
  readFields(json, level);
  EXPECT_EQ(toJson(level), json);
  EXPECT_EQ(level.exits.at({1, 2}).x, 3);
  EXPECT_EQ(level.waves.front(), 4);
  EXPECT_EQ(level.menus.top(), "pause");
  EXPECT_EQ(level.left.count(), 1500);
}

struct Bag : std::vector<int> {
  int gold = 0;
};
struct Path : std::vector<int> {};
static_assert(detail::ExtendsContainer<Bag> && !detail::ExtendsContainer<Path>);

void describeFields(Fields<Bag>& fields) {
  fields.add("items", [](Bag& bag) -> std::vector<int>& { return bag; });
  fields.add("gold", &Bag::gold);
}

TEST(EverydayTypes, AContainerWithMembersOfItsOwnShowsBoth) {
  Bag bag;
  readFields(R"({"items":[1,2],"gold":3})", bag);
  EXPECT_EQ(toJson(bag), R"({"items":[1,2],"gold":3})");
}

struct Cursor {
  int* cell = nullptr;
};
void describeFields(Fields<Cursor>& fields) { fields.add("cell", &Cursor::cell); }

TEST(EverydayTypes, APointerToWhatIsNotDescribedIsRefusedInTermsOfCpp) {
  EXPECT_THAT(messageOf([] { std::ignore = toJson(Cursor()); }),
              HasSubstr("of cell is wrong: it points to a type that has no describeFields"));
}

class EverydayUse : public HostTest {
 protected:
  /// Compiles the manual's blocks in one language as one file.
  Ran compileManual(const std::string& language, const std::string& compiler) {
    return run(fmt::format(
        "sed -n '/^```{0}$/,/^```$/p' '{1}' | grep -v '^```' >manual.{0} && "
        "{2} -Wall -pedantic -Werror -Wno-unused -fsyntax-only -I'{3}' manual.{0}",
        language, sourcePath("docs/state.md"), compiler, sourcePath("libreplay/include")));
  }

  /// Builds a game with a pool, and returns the option that loads it.
  std::string buildPool(int damage, const std::string& schema) {
    std::ofstream(std::string(folder / "pool.c")) << R"(
      #include <replay/fields.h>
      typedef enum { ELF, ORC } Race;
      typedef struct { int id; Race race; int health; int alive; } Unit;
      static Unit units[4];
      REPLAY_ENUM(races, REPLAY_NAME(ELF), REPLAY_NAME(ORC),);
      REPLAY_STRUCT(Unit, REPLAY_FIELD(Unit, id), REPLAY_FIELD(Unit, health),
                    REPLAY_FIELD(Unit, race, REPLAY_NAMES(races), REPLAY_AS("label")),);
      REPLAY_GLOBALS(World, REPLAY_ARRAY_OF(REPLAY_GLOBAL, units, Unit, REPLAY_LIVE(Unit, alive)));
      static void start(void* game, uint64_t seed, const char* config, replay_host* host) {
        units[0] = (Unit){16, ELF, 50, 1};
        units[2] = (Unit){17, ORC, 60, 1};
      }
      static void step(void* game, const replay_tick* tick, replay_host* host) {
        if (tick->number == 5) units[2].health -= DAMAGE;
      }
      static void describe(void* game, replay_info* info, replay_host* host) {
        info->state_schema = SCHEMA;
      }
      static void view(void* game, replay_host* host) {
        host->write_fields(host, REPLAY_TYPE(World), game);
      }
      const replay_plugin* replay_get_plugin(void) {
        static const replay_plugin plugin = {.abi_version = REPLAY_ABI_VERSION, .start = start,
                                             .step = step, .describe = describe, .view = view};
        return &plugin;
      })";
    must(fmt::format(
        "cc -std=c99 -pedantic -Werror -shared -fPIC -I'{}' -DDAMAGE={} '-DSCHEMA=\"{}\"' "
        "pool.c -o pool.so",
        sourcePath("libreplay/include"), damage, schema));
    return " --model ./pool.so";
  }
};

TEST_F(EverydayUse, TheManualsExamplesCompile) {
  for (const Ran& ran : {compileManual("c", "cc -std=c99"), compileManual("cpp", "c++ -std=c++20")})
    EXPECT_EQ(ran.status, 0) << ran.err;
}

TEST_F(EverydayUse, AnObjectInAPoolIsShownWithItsLabelAndFoundByItsId) {
  const std::string model = buildPool(3, "packed");
  must("replay record -o game.rply --ticks 10" + model);
  EXPECT_THAT(must("replay state game.rply --field 'units[id=17].health'"),
              HasSubstr("tick 5: 57"));
  const auto expecting = [&](const std::string& condition) {
    std::ofstream(std::string(folder / "replay.toml"))
        << "replays = ['game.rply']\n[[expect]]\nstate = '" << condition << "'\n";
    return run("replay verify" + model).status;
  };
  EXPECT_EQ(expecting("units[id=17].health == 57 and not units[id=18]"), 0);
  EXPECT_EQ(expecting("units[id=16].health == 57"), 1);
  EXPECT_THAT(run("replay verify game.rply" + buildPool(4, "packed")).out,
              HasSubstr(R"(units.2.health ("ORC"): 57 -> 56)"));
}

TEST_F(EverydayUse, AFieldIsTheGamesInTicksWithAHashAndWithout) {
  const std::string model = buildPool(3, "packed");
  for (const char* interval : {"1", "4"}) {
    must("replay record -o game.rply --force --no-history --ticks 10 --hash-interval " +
         (interval + model));
    EXPECT_EQ(must("replay state game.rply --field units.2.health" + model),
              "tick 0: 60\ntick 5: 57\n");
  }
}

TEST_F(EverydayUse, ADescribedStateWithNoSchemaIsRefused) {
  EXPECT_THAT(refusalOf("replay record -o game.rply --ticks 10" + buildPool(3, "raw")),
              HasSubstr(R"(set state_schema to "packed")"));

  const replay_header header{.abi_version = REPLAY_ABI_VERSION};
  const replay_recorder_options options{.abi_version = REPLAY_ABI_VERSION};
  const std::string path = folder / "loop.rply";
  replay_recorder* recorder = replay_recorder_open_with(path.c_str(), &header, &options);
  ASSERT_NE(replay_recorder_begin_tick(recorder, -1), nullptr);
  const CShape state{};
  EXPECT_EQ(replay_recorder_set_fields(recorder, c_shape_type(), &state, 1), -1);
  EXPECT_THAT(replay_last_error(), HasSubstr(R"(set state_schema to "packed")"));
  replay_recorder_close(recorder);
}

}  // namespace
}  // namespace replay::test
