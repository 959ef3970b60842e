// Traces games in processes of their own, as blame does.

#include "hosts/process_model.h"
#include "support/errors.h"
#include "traces.h"

namespace replay::test {
namespace {

using namespace testing;
using enum TraceEvent::Kind;

class ServedGame {
 public:
  explicit ServedGame(std::vector<std::string> words)
      : model_(createProcessModel({.name = "game", .words = std::move(words)})) {}

  void start() { model_->start(7, ""); }
  /// Returns the hash.
  std::uint64_t step(const std::vector<std::string>& payloads = {}) {
    std::vector<Command> commands;
    commands.reserve(payloads.size());
    for (const std::string& payload : payloads) commands.push_back({SourceId{}, asBytes(payload)});
    const std::vector<std::string> sources = {"player"};
    StepOutput output;
    model_->step({++tick_, commands, sources}, output);
    return model_->hash();
  }
  void arm(const TraceRequest& request = {}) {
    JsonWriter json;
    writeAsJson(json, request);
    EXPECT_EQ(model_->call(traceCall, json.text()), "{}");
  }
  Trace take() {
    Trace trace;
    readFromJson(JsonDocument().parse(model_->call(takeTraceCall, "{}").value_or("")), trace);
    return trace;
  }

 private:
  std::unique_ptr<Model> model_;
  Tick tick_{0};
};

class ServedTrace : public TestWithParam<std::vector<std::string>> {
 protected:
  void SetUp() override {
    if (!tracesNativeCode) GTEST_SKIP() << "native code is not traced in this build";
  }
};
using AnyServedGame = ServedTrace;
using ServedGameInC = ServedTrace;

TEST_P(AnyServedGame, HasTheSameStatesAndTracesInEveryRun) {
  ServedGame plain(GetParam());
  std::array games = {ServedGame(GetParam()), ServedGame(GetParam())};
  plain.start();
  for (ServedGame& game : games) game.start();
  for (int tick = 1; tick <= 12; ++tick) {
    const std::uint64_t hash = plain.step();
    std::vector<std::string> traces;
    for (ServedGame& game : games) {
      game.arm();
      EXPECT_EQ(game.step(), hash);
      const Trace trace = game.take();
      EXPECT_THAT(trace.limits, IsEmpty());
      EXPECT_THAT(eventsIn(trace, Write), Not(IsEmpty()));
      traces.push_back(jsonOf(trace));
    }
    ASSERT_TRUE(traces[0] == traces[1]) << "tick " << tick;
  }
}

TEST_P(AnyServedGame, CountsAWindowAsTheWholeTraceListsIt) {
  std::array games = {ServedGame(GetParam()), ServedGame(GetParam())};
  for (ServedGame& game : games) game.start();
  games[0].arm();
  games[1].arm({.window = {{0, 1}}});
  for (ServedGame& game : games) game.step();
  const Trace whole = games[0].take();
  const Trace part = games[1].take();
  EXPECT_EQ(valuesIn(part, Write), valuesIn(whole, Write));
  const auto firstWrite = std::ranges::find(whole.events, Write, &TraceEvent::kind);
  EXPECT_EQ(std::ssize(eventsIn(part, Line)), firstWrite - whole.events.begin());
}

TEST_P(ServedGameInC, ListsTheGamesWritesAndNotThoseOfItsHost) {
  ServedGame game(GetParam());
  game.start();
  game.arm({{"ore", "pace"}});
  game.step({R"({"depth":-1})", R"({"depth":2})"});
  const Trace trace = game.take();
  EXPECT_THAT(valuesIn(trace, Write), ElementsAre("ore 7>13", "bytes", "pace 1.0>0.5"));
  for (const std::size_t index : {0, 1})
    EXPECT_EQ(callersOf(trace, eventsIn(trace, Write).at(index), "miner.c"), "dig step");
}

TEST_P(ServedGameInC, TracesItsStart) {
  ServedGame game(GetParam());
  game.arm({{"ore"}});
  game.start();
  EXPECT_THAT(fieldWritesIn(game.take()), ElementsAre("ore >7"));
}

TEST_P(ServedGameInC, CrashesAsItWouldUntraced) {
  std::vector<Stack> stacks;
  for (const bool isTraced : {false, true}) {
    ServedGame game(GetParam());
    game.start();
    if (isTraced) game.arm();
    const Error error = errorOf([&] { game.step({R"({"depth":99})"}); });
    EXPECT_EQ(error.code(), ErrorCode::Crashed);
    stacks.push_back(error.problem().failure.stack);
    ASSERT_GE(stacks.back().size(), 2);
    stacks.back().resize(2);
  }
  EXPECT_EQ(stacks[0], stacks[1]);
}

const std::vector<std::string> plugin = {REPLAY_PROGRAM, "host", "--model", MINER_PLUGIN};
const std::vector<std::string> program = {MINER_PROGRAM};
const std::vector<std::string> colony = {REPLAY_PROGRAM, "host"};
const std::vector<std::string> colonyPlugin = {REPLAY_PROGRAM, "host", "--model", COLONY_PLUGIN};
const std::vector<std::string> vault = {FAULTY_GAME, "host"};

INSTANTIATE_TEST_SUITE_P(Trace, AnyServedGame,
                         Values(plugin, program, colony, colonyPlugin, vault));
INSTANTIATE_TEST_SUITE_P(Trace, ServedGameInC, Values(plugin, program));

}  // namespace
}  // namespace replay::test
