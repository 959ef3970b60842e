// The referee as a library call. Its game's score depends on all that a game can be given.

#include "replay/referee.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "container/block.h"
#include "container/hashes.h"
#include "os/memory_io.h"
#include "replay/error.h"
#include "replay/recorder.h"
#include "support/files.h"
#include "support/whole_replay.h"

namespace replay::test {
namespace {

std::uint64_t scoreAfter(std::uint64_t score, Tick tick, std::span<const Command> commands,
                         std::span<const std::string> sources) {
  for (const Command& command : commands) {
    score = checksumOf(
        asBytes(fmt::format("{} {} {}", score, sources[command.source], asText(command.payload))));
  }
  return (score * 31 + tick.value) % 1'000'000'007;
}

class Ladder final : public Model {
 public:
  [[nodiscard]] ModelInfo info() const override {
    return {"ladder", "2", "maps", {20, 1}, Schema::json(), form_};
  }
  void start(std::uint64_t seed, std::string_view config) override {
    if (config == "bad") throw Error(ErrorCode::BadInput, "no such rule");
    if (config == "worse" || seed == 13) throw std::runtime_error("no map");
    score_ = seed + config.size();
  }
  void step(const StepInput& input, StepOutput& /*output*/) override {
    if (!input.commands.empty() && asText(input.commands.back().payload) == "1000")
      throw Error(ErrorCode::Limit, "the state is too large");
    score_ = scoreAfter(score_, input.tick, input.commands, input.sources) +
             input.microseconds.value_or(0);
  }
  std::uint64_t hash() override {
    ++hashes;
    return score_ * 0x9e3779b97f4a7c15 + (form_ == Schema::json() ? 0 : 1);
  }
  std::optional<Buffer> save() override {
    return toBuffer(asBytes(fmt::format(R"({{"score":{}}})", score_)));
  }
  bool load(Bytes save) override {
    score_ = std::stoull(std::string(asText(save).substr(9)));
    return true;
  }
  std::optional<std::string> call(std::string_view name, std::string_view json) override {
    if (name == "useStateSchema") form_ = json == R"("json")" ? Schema::json() : Schema::packed();
    return std::nullopt;
  }

  int hashes = 0;

 private:
  Schema form_ = Schema::json();
  std::uint64_t score_ = 0;
};

class Referee : public testing::Test {
 protected:
  WholeReplay honestGame() {
    game.start(7, "");
    Buffer file;
    Recorder recorder(std::make_unique<MemoryOutput>(file), {.model = game.info(), .seed = 7},
                      {.keyframeInterval = 8});
    for (auto ticks = 20 + random() % 20; ticks > 0; --ticks) {
      while (random() % 2 == 0)
        recorder.add(random() % 2 == 0 ? "p1" : "p2", asBytes(std::to_string(random() % 100)));
      recorder.step(game);
    }
    recorder.finish(game);
    return WholeReplay::fromRply(file);
  }

  Ruling ruleOn(Bytes file) {
    std::optional<Reader> reader;
    try {
      reader.emplace(readerOf(file));
    } catch (const Error&) {
      return {Verdict::Corrupt};
    }
    return referee(*reader, game, options);
  }
  Ruling ruleOn(const WholeReplay& replay) { return ruleOn(replay.toRply()); }

  /// What the file's commands give from the server's start, worked out without the library's loop.
  static std::string trueScoreOf(Bytes file) {
    Reader reader = readerOf(file);
    std::uint64_t score = 7;
    for (Tick tick; const TickRecord* record = reader.next(); ++tick)
      score = scoreAfter(score, tick, record->commands, reader.sources());
    return std::to_string(score);
  }

  void alter(WholeReplay& replay) {
    Header& header = replay.header;
    TickBuffer& tick = replay.ticks[random() % replay.ticks.size()];
    const Buffer forged = toBuffer(asBytes(fmt::format(R"({{"score":{}}})", random())));
    const std::vector<std::function<void()>> changes = {
        [&] { header.seed = random() % 9; },
        [&] { header.config = random() % 2 == 0 ? "{ }" : R"({"easy":1})"; },
        [&] { header.startState = forged; },
        [&] { header.model.version = "1"; },
        [&] { header.model.name = ""; },
        [&] { header.model.tickRate = {}; },
        [&] { header.model.stateSchema = random() % 2 == 0 ? Schema::packed() : Schema(); },
        [&] { header.metadata["score"] = "99"; },
        [&] {
          ++header.firstTick;
          for (TickBuffer& each : replay.ticks) ++each.tick;
        },
        [&] { tick.keyframe = Keyframe{forged}; },
        [&] { tick.microseconds = random() % 1000; },
        [&] {
          tick.markers.push_back({"won", true});
        },
        [&] { tick.assignWithoutCommands(TickBuffer(tick.record()).record()); },
        [&] { replay.ticks.back().addCommand(0, asBytes("5")); },
        [&] { replay.ticks.back().clearHashes(); },
        [&] {
          replaceHash(replay.ticks.back(), {{}, asBytes("12345678")});
        },
        [&] { replay.ticks.pop_back(); },
        [&] { replay.addTick(); },
    };
    changes[random() % changes.size()]();
  }

  std::mt19937 random{27};
  Ladder game;
  RefereeOptions options{.seed = 7, .values = {"score"}};
};

TEST_F(Referee, AcceptsAThousandHonestGamesWithTheScoreThatTheyHad) {
  for (int count = 0; count < 1000; ++count) {
    const WholeReplay replay = honestGame();
    const Buffer seen = game.save().value_or(Buffer());
    const Ruling ruling = ruleOn(replay);
    ASSERT_TRUE(ruling.isOk()) << ruling.cause;
    ASSERT_EQ(fmt::format(R"({{"score":{}}})", ruling.values.at("score")), asText(seen));
    ASSERT_EQ(ruling.ticks, replay.ticks.size());
  }
}

TEST_F(Referee, GivesNoValueThatTheCommandsDoNotProduceHoweverTheFileIsChanged) {
  const std::vector<WholeReplay> games = {honestGame(), honestGame(), honestGame()};
  std::map<Verdict, int> verdicts;
  for (int count = 0; count < 5000; ++count) {
    WholeReplay replay = games[count % games.size()];
    for (auto changes = 1 + random() % 3; changes > 0; --changes) alter(replay);
    Buffer file = replay.toRply();
    if (random() % 10 == 0) file[random() % file.size()] ^= 1U << random() % 8;
    if (random() % 10 == 0) file.resize(random() % file.size());
    const Ruling ruling = ruleOn(file);
    ++verdicts[ruling.verdict];
    if (ruling.isOk() || !ruling.values.empty()) {
      ASSERT_EQ(ruling.values.at("score"), trueScoreOf(file)) << replay;
    }
  }
  for (const Verdict verdict : {Verdict::Ok, Verdict::Incompatible, Verdict::Diverged,
                                Verdict::Incomplete, Verdict::Corrupt}) {
    EXPECT_GT(verdicts[verdict], 20) << nameOf(verdict);
  }
}

TEST_F(Referee, NamesThePartThatItRefuses) {
  const WholeReplay honest = honestGame();
  const auto refusedOf = [&](const std::function<void(WholeReplay&)>& change) {
    WholeReplay replay = honest;
    change(replay);
    const Ruling ruling = ruleOn(replay);
    EXPECT_EQ(ruling.verdict, Verdict::Incompatible);
    EXPECT_THAT(ruling.values, testing::IsEmpty());
    EXPECT_LT(ruling.cause.text.size(), 500);
    return ruling.refused;
  };
  const std::string flood(100'000, 'x');
  EXPECT_EQ(refusedOf([&](WholeReplay& its) { its.header.model.name = flood; }), "model");
  EXPECT_EQ(refusedOf([](WholeReplay& its) { its.header.model.content = ""; }), "content");
  EXPECT_EQ(refusedOf([](WholeReplay& its) { its.header.model.commandSchema = {}; }),
            "commandSchema");
  EXPECT_EQ(refusedOf([](WholeReplay& its) { its.header.model.tickRate = {5, 1}; }), "tickRate");
  EXPECT_EQ(refusedOf([](WholeReplay& its) { its.header.seed = 8; }), "seed");
  EXPECT_EQ(refusedOf([&](WholeReplay& its) { its.header.config = flood; }), "config");
  EXPECT_EQ(refusedOf([&](WholeReplay& its) { its.header.startState = game.save(); }), "start");
  EXPECT_EQ(refusedOf([](WholeReplay& its) { its.header.startUnknown = true; }), "start");
  EXPECT_EQ(refusedOf([](WholeReplay& its) { its.ticks[3].microseconds = 1; }), "tickLength");

  const auto unchanged = [](WholeReplay& /*its*/) {};
  const Ruling whole = ruleOn(honest);
  options.maxTicks = whole.ticks;
  options.maxCommands = whole.commands;
  options.sources = {"p1", "p2"};
  EXPECT_TRUE(ruleOn(honest).isOk());
  EXPECT_EQ(refusedOf([](WholeReplay& its) { its.addTick(); }), "ticks");
  --options.maxCommands;
  EXPECT_EQ(refusedOf(unchanged), "commands");
  options.sources.pop_back();
  EXPECT_EQ(refusedOf(unchanged), "source");
}

TEST_F(Referee, LetsTheReplayChooseItsSeedOnlyIfAsked) {
  const TempFolder folder;
  const std::string path = folder.write("game.rply", asText(honestGame().toRply()));
  EXPECT_EQ(referee(path, game).refused, "seed");
  const Ruling ruling = referee(path, game, {.seed = std::nullopt});
  EXPECT_TRUE(ruling.isOk());
  EXPECT_EQ(ruling.seed, 7);
}

TEST_F(Referee, ThrowsIfTheFaultIsTheServers) {
  WholeReplay replay = honestGame();
  for (const char* config : {"bad", "worse"}) {
    replay.header.config = options.config = config;
    EXPECT_THROW(ruleOn(replay), Error);
  }
  options.seed.reset();
  EXPECT_THROW(ruleOn(replay), Error);
  EXPECT_EQ(referee(TempFolder() / "nosuch.rply", game).verdict, Verdict::Unchecked);
}

TEST_F(Referee, GivesAVerdictIfTheFaultIsThePlayers) {
  WholeReplay replay = honestGame();
  replay.ticks.back().addCommand(0, asBytes("1000"));
  EXPECT_EQ(ruleOn(replay).refused, "memory");
  options.seed.reset();
  replay.header.seed = 13;
  EXPECT_EQ(ruleOn(replay).refused, "seed");
}

TEST_F(Referee, ComparesTheHashOfAFileWhoseStateHasTheOtherForm) {
  game.call("useStateSchema", R"("packed")");
  WholeReplay replay = honestGame();
  game.call("useStateSchema", R"("json")");
  EXPECT_EQ(ruleOn(replay).verdict, Verdict::Ok);
  replay.ticks.back().addCommand(0, asBytes("5"));
  const Ruling forged = ruleOn(replay);
  EXPECT_EQ(forged.verdict, Verdict::Diverged);
  EXPECT_EQ(forged.values.at("score"), trueScoreOf(replay.toRply()));
  EXPECT_EQ(game.info().stateSchema, Schema::json());
}

TEST_F(Referee, ComparesTheLatestHashWhateverTicksItCovers) {
  for (int count = 0; count < 200; ++count) {
    WholeReplay replay = honestGame();
    // Each hash covers the ticks since the one before, and the last few ticks may have none.
    game.start(7, "");
    std::vector<std::string> sources = replay.header.sources;
    SpanHasher span;
    TickBuffer* lastHashed = nullptr;
    for (TickBuffer& tick : replay.ticks) {
      sources.insert(sources.end(), tick.joined.begin(), tick.joined.end());
      StepOutput output;
      game.step({tick.tick, tick.record().commands, sources}, output);
      span.add({game.hash()}, {});
      tick.clearHashes();
      if (random() % 3 != 0 && tick.tick.value != 9) continue;
      span.addTo(*(lastHashed = &tick));
      span.clear();
    }
    ASSERT_EQ(ruleOn(replay).verdict, Verdict::Ok) << replay;
    lastHashed->addCommand(0, asBytes("5"));
    ASSERT_EQ(ruleOn(replay).verdict, Verdict::Diverged) << replay;
  }
}

TEST_F(Referee, HashesOnlyTheLastTickOfAFileThatHasAHashInEach) {
  const WholeReplay replay = honestGame();
  game.hashes = 0;
  EXPECT_TRUE(ruleOn(replay).isOk());
  EXPECT_EQ(game.hashes, 1);
}

}  // namespace
}  // namespace replay::test
