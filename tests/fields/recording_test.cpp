// A described state on its way through each kind of recorder.

#include <fmt/format.h>

#include "c_world.h"
#include "replay/described.h"
#include "replay/plugin.h"
#include "replay/recorder.h"
#include "replay/verify.h"
#include "support/host_test.h"

namespace replay::test {
namespace {

struct Walker {
  int id = 0;
  float x = 0;
  Walker* leader = nullptr;
};
void describeFields(Fields<Walker>& fields) {
  fields.add("id", &Walker::id);
  fields.add("label", [](const Walker& walker) { return walker.id == 7 ? "scout" : "cook"; })
      .derived();
  fields.add("x", &Walker::x);
  fields.add("leader", &Walker::leader);
}

struct Crowd {
  std::vector<Walker> walkers;
};
void describeFields(Fields<Crowd>& fields) { fields.add("walkers", &Crowd::walkers); }

class Walk : public DescribedModel<Crowd, FieldsAre::WholeState> {
 public:
  Walk() : DescribedModel({.name = "walk"}) {}

  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override {
    state.walkers = {{.id = 4}, {.id = 7}};
    state.walkers[0].leader = &state.walkers[1];
  }
  void step(const StepInput& input, StepOutput& /*output*/) override {
    for (const Command& command : input.commands) readFields(command.payload, state.walkers[1].x);
    state.walkers[0].leader->x += input.tick.value == slipsAt ? 2 : 1;
  }

  std::int64_t slipsAt = -1;
};

}  // namespace
}  // namespace replay::test

REPLAY_PLUGIN(replay::test::Walk)

namespace replay::test {
namespace {

using Handle = std::unique_ptr<replay_recorder, decltype(&replay_recorder_close)>;

class DescribedRecording : public HostTest {
 protected:
  void record(Walk& game, const Schema& schema) {
    Header header{.model = game.info()};
    header.model.stateSchema = schema;
    EXPECT_FALSE(game.call("useStateSchema", fmt::format("\"{}\"", schema.name())));
    game.start(0, "");
    Recorder recorder(path, header, {.overwrite = true, .keyframeInterval = 8});
    recorder.add(recorder.source("p1"), asBytes(toJson(0.5F)));
    for (int tick = 0; tick < 20; ++tick) recorder.step(game);
    recorder.finish(game);
  }

  /// Compiles an example as C99, and returns the option that loads it.
  std::string build(const std::string& source, const std::string& name, const std::string& flags) {
    must(fmt::format(
        "cc -std=c99 -Wall -Wextra -pedantic -Werror -shared -fPIC -I'{}' {} -o {}.so {}",
        sourcePath("libreplay/include"), source, name, flags));
    return " --model ./" + name + ".so";
  }

  std::string path = folder / "game.rply";
};

TEST_F(DescribedRecording, AModelVerifiesUnderEitherSchemaAndAChangeIsNamedAtItsTick) {
  Walk game;
  for (const Schema& schema : {Schema::json(), Schema::packed()}) {
    Walk recorded;
    record(recorded, schema);
    game.slipsAt = -1;
    EXPECT_TRUE(verify(path, game).isOk()) << describe(verify(path, game));
    game.slipsAt = 11;
    EXPECT_THAT(describe(verify(path, game)),
                HasSubstr(R"(at tick 11, walkers[id=7].x ("scout"): 12.5 -> 13.5)"));
  }
}

TEST_F(DescribedRecording, AModelThatIsAPluginIsHashedAlike) {
  Walk game;
  record(game, Schema::packed());
  replay_result* result = replay_verify(path.c_str(), replay_get_plugin(), nullptr);
  EXPECT_STREQ(result->verdict, "ok") << result->description;
  replay_result_free(result);
}

TEST_F(DescribedRecording, ALoopOfOnesOwnRecordsAndComparesStructs) {
  const replay_header header{.abi_version = REPLAY_ABI_VERSION,
                             .info = {.command_schema = "json", .state_schema = "packed"}};
  const replay_recorder_options options{.abi_version = REPLAY_ABI_VERSION};
  const Handle recorder(replay_recorder_open_with(path.c_str(), &header, &options),
                        replay_recorder_close);
  const auto apply = [](const replay_tick* tick, CShape& shape) {
    const replay_command& command = tick->commands[0];
    EXPECT_EQ(replay_read_fields(c_shape_type(), &shape, command.payload, command.size), 0);
  };
  CShape state{};
  for (const double radius : {1, 2, 3}) {
    const CShape command{SHAPE_CIRCLE, {{radius}}};
    ASSERT_EQ(replay_recorder_add_fields(recorder.get(), "p1", c_shape_type(), &command), 0);
    apply(replay_recorder_begin_tick(recorder.get(), -1), state);
    ASSERT_EQ(replay_recorder_set_fields(recorder.get(), c_shape_type(), &state, 1), 0);
  }
  ASSERT_EQ(replay_recorder_finish(recorder.get()), 0) << replay_last_error();

  replay_reader* reader = replay_reader_open(path.c_str(), REPLAY_ABI_VERSION);
  for (const replay_tick* tick = nullptr; replay_reader_next(reader, &tick) == 1;) {
    apply(tick, state);
    if (tick->number == 1) state.as.circle.radius = 9;
    EXPECT_EQ(replay_reader_fields_differ(reader, c_shape_type(), &state), tick->number == 1);
  }
  replay_reader_close(reader);
  EXPECT_EQ(replay_read_fields(c_shape_type(), &state, "{\"radios\":1}", 12), -1);
  EXPECT_THAT(replay_last_error(), HasSubstr("did you mean \"radius\"?"));
}

TEST_F(DescribedRecording, AGamePlaysOnWhenItsStateBreaksItsDescription) {
  static const replay_plugin table{
      .abi_version = REPLAY_ABI_VERSION,
      .start = [](void*, std::uint64_t, const char*, replay_host*) {},
      .step = [](void* game, const replay_tick*,
                 replay_host*) { ++static_cast<Crowd*>(game)->walkers[0].x; },
      .describe = [](void*, replay_info* info, replay_host*) { info->state_schema = "packed"; },
      .view = [](void* game,
                 replay_host* host) { host->write_fields(host, typeOf<Crowd>(), game); }};
  Crowd crowd{{{}}};
  const replay_recorder_setup setup{
      .header = {.abi_version = REPLAY_ABI_VERSION}, .plugin = &table, .game = &crowd};
  const Handle recorder(replay_recorder_start(path.c_str(), &setup), replay_recorder_close);
  EXPECT_EQ(replay_recorder_step(recorder.get(), -1), 0);
  Walker stranger;
  crowd.walkers[0].leader = &stranger;
  EXPECT_EQ(replay_recorder_step(recorder.get(), -1), REPLAY_LOST);
  EXPECT_THAT(replay_last_error(), HasSubstr("walkers[0].leader: it points to no object"));
  EXPECT_EQ(replay_recorder_step(recorder.get(), -1), REPLAY_LOST);
  EXPECT_EQ(crowd.walkers[0].x, 3);
}

using DescribedExamples = DescribedRecording;

TEST_F(DescribedExamples, APlainVerifyNamesTheBodyThatChipmunkMovesDifferently) {
  const std::string example = sourcePath("tools/examples/chipmunk/");
  const std::string model = build(example + "balls.c", "balls", "-lchipmunk");
  must("replay record -o game.rply --ticks 200 --script " + example + "drops.jsonl" + model);
  must("replay verify game.rply" + model);
  must("sed 's/cpv(drop.x, 15)/cpv(drop.x, drop.radius < 1 ? 16 : 15)/' " + example +
       "balls.c >bug.c");
  const Ran ran = run("replay verify game.rply --json" + build("bug.c", "bug", "-lchipmunk"));
  EXPECT_EQ(jsonAt(ran.out, "fieldsTick"), "50");
  EXPECT_THAT(jsonAt(ran.out, "fields/0/path"), HasSubstr("bodies[id=2].position.y"));
  EXPECT_THAT(
      refusalOf(R"(echo '{"gravty":1}' >c.json; replay record -o b.rply --config c.json)" + model),
      HasSubstr(R"(did you mean "gravity"?)"));
}

TEST_F(DescribedExamples, TheSnakeResumesFromItsFields) {
  const std::string example = sourcePath("tools/examples/c_plugin/");
  const std::string model = build(example + "snake.c", "snake", "");
  must("replay record -o game.rply --keyframe-interval 25 --script " + example + "moves.jsonl" +
       model);
  must("replay synctest game.rply" + model);
  must("replay verify game.rply --every-keyframe" + model);
  EXPECT_THAT(must("replay state game.rply --at 10 --field heading" + model), HasSubstr("left"));
}

TEST_F(DescribedExamples, ALineWhoseTypeIsWrongDoesNotCompile) {
  const auto compiles = [&](const std::string& line) {
    return run(fmt::format("printf '%s\\n' '#include <replay/fields.h>' 'typedef struct {{ int n; "
                           "}} A, B;' "
                           "'typedef struct {{ int* pointer; int array[2]; A a; long l; }} S;' "
                           "'REPLAY_STRUCT(A, REPLAY_FIELD(A, n));' 'REPLAY_STRUCT(S, {});' | "
                           "cc -std=c99 -fsyntax-only -I'{}' -xc -",
                           line, sourcePath("libreplay/include")))
               .status == 0;
  };
  EXPECT_TRUE(
      compiles("REPLAY_ARRAY(S, array), REPLAY_SPAN(S, pointer), REPLAY_FIELD_OF(S, a, A)"));
  EXPECT_FALSE(compiles("REPLAY_ARRAY(S, pointer)"));
  EXPECT_FALSE(compiles("REPLAY_SPAN(S, array)"));
  EXPECT_FALSE(compiles("REPLAY_FIELD_OF(S, l, A)"));
}

}  // namespace
}  // namespace replay::test
