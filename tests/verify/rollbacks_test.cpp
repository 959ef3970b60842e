#include <random>

#include "../sim/rollback_match.h"
#include "programs/leaky.h"
#include "replay/reader.h"
#include "replay/recorder.h"
#include "replay/verify.h"
#include "sim/model_wrapper.h"
#include "support/vault_folder.h"

namespace replay::test {
namespace {

class LeakyFolder : public VaultFolder {
 protected:
  static constexpr std::int64_t ticks = 900;
  static constexpr const char* model = " --model '" LEAKY_PLUGIN "'";

  static void add(Recorder& recorder, const std::string& source, std::string_view type,
                  unsigned amount) {
    recorder.add(source, asBytes(fmt::format(R"({{"type":"{}","n":{}}})", type, amount)));
  }

  /// Records `name`. With a `guess`, p1 is wrongly given that command before tick 400.
  void record(const std::string& name, const std::string& traits, std::string_view guess = "",
              unsigned seed = 1, bool keepsPlays = true) {
    constexpr std::array types = {"go", "buy", "jump", "knight", "peasant", "fuse", "name", "roll"};
    const std::string config = fmt::format(R"({{"traits":"{}"}})", traits);
    Leaky game;
    game.start(0, config);
    RecorderOptions options;
    options.rollbackWindow = guess.empty() ? 0 : 8;
    options.keepsDiscardedPlays = keepsPlays && !guess.empty();
    Recorder recorder(folder / name, {.model = game.info(), .config = config}, options);
    std::mt19937 random(seed);
    for (std::int64_t tick = 0; tick < ticks; ++tick) {
      if (tick == 400 && !guess.empty()) {
        const Buffer save = game.save().value();
        add(recorder, "p1", "move", 0);
        recorder.step(game);
        add(recorder, "p1", guess, 77);
        recorder.step(game);
        std::ignore = game.load(save);
        recorder.rewind({tick});
      }
      add(recorder, "p1", "move", tick / 7 % 3);
      if (random() % 12 == 0) {
        const char* type = types.at(random() % types.size());
        add(recorder, "p2", type, 1 + random() % 40);
      }
      if (tick == 777) add(recorder, "p2", "enchant", 0);
      recorder.step(game);
      if (!guess.empty()) recorder.confirm({tick});
    }
    recorder.finish(game);
  }

  std::string check(const std::string& arguments, int status) const {
    return json("game " + arguments + model, status);
  }
  std::string textOf(const std::string& arguments, int status) const {
    const Ran ran = run("game " + arguments + model);
    EXPECT_EQ(ran.status, status) << ran.out << ran.err;
    return ran.out + ran.err;
  }
};

struct Leak {
  std::string trait;
  bool fools = true;  ///< It passes every check that plays only true commands.
};

void PrintTo(const Leak& leak, std::ostream* out) { *out << leak.trait; }

class LeftBehind : public LeakyFolder, public testing::WithParamInterface<Leak> {};

TEST_P(LeftBehind, IsCaughtWithItsFieldAndShrinks) {
  record("game.rply", GetParam().trait);
  if (GetParam().fools) check("synctest game.rply --check save-load --check rollback", 0);
  const std::string found = check("synctest game.rply --check mispredict", 1);
  EXPECT_EQ(at(found, {"verdict", "check", "fields/0/path"}), "diverged mispredict gold");
  EXPECT_EQ(at(check("blame game.rply --mispredict", 1), {"tick"}), at(found, {"failingTick"}));

  const std::string small = json(at(found, {"shrink"}), 0);
  EXPECT_LE(std::stoi(at(small, {"commands"})), 4);
  EXPECT_EQ(at(json(at(small, {"reproduce"}), 1), {"byRollbacks", "failingTick", "fields/0/path"}),
            "true " + at(small, {"failingTick"}) + " gold");
  check("verify game.min.rply", 0);
}

// Each kind of command comes only about nine times in a match, and some leaks need two of a kind.
TEST_P(LeftBehind, IsCaughtInMostShortMatches) {
  int caught = 0;
  for (unsigned seed = 2; seed < 12; ++seed) {
    const std::string name = fmt::format("{}.rply", seed);
    record(name, GetParam().trait, "", seed);
    Leaky game;
    const CheckResult result =
        verify(folder / name, game, {{.rollbacks = Rollbacks::Mispredicted}});
    caught += result.verdict == Verdict::Diverged ? 1 : 0;
  }
  EXPECT_GE(caught, 7);
}

INSTANTIATE_TEST_SUITE_P(Leaky, LeftBehind,
                         testing::Values(Leak{"input-memo"}, Leak{"path-memo"},
                                         Leak{"versioned-total"}, Leak{"input-ring"},
                                         Leak{"idle-marks"}, Leak{"pool-slot"},
                                         Leak{"merged-timers"}, Leak{"interned-names"},
                                         Leak{"lazy-table"}, Leak{"last-input", false},
                                         Leak{"dice", false}));

using Mispredict = LeakyFolder;

TEST_F(Mispredict, RaisesNoAlarmForSoundGames) {
  record("game.rply", "");
  const std::string result = check("synctest game.rply", 0);
  EXPECT_EQ(at(result, {"passed/4"}), "mispredict");
  EXPECT_GT(std::stoi(at(result, {"mispredictions"})), ticks / 4);
  must("game record -o vault.rply --ticks 1500 --ai 3");
  must("game synctest vault.rply story.rply --check mispredict");
  must(
      "game synctest vault.rply --check mispredict --model 'exec:faulty-game host --model "
      "source-ids'");
  must(fmt::format("replay synctest '{}' --check mispredict", sourcePath("sample_replays")));
}

TEST_F(Mispredict, GoesAsDeepAsItIsAsked) {
  record("game.rply", "high-water");
  check("synctest game.rply --check mispredict", 0);
  const std::string found = check("synctest game.rply --check mispredict --rollback 30", 1);
  EXPECT_EQ(at(json(at(found, {"blame"}), 1), {"tick"}), at(found, {"failingTick"}));
}

TEST_F(Mispredict, ShowsTheWrongCommandsAndLeadsToTheStaleRead) {
  record("game.rply", "input-ring");
  EXPECT_THAT(textOf("synctest game.rply --check mispredict", 1),
              testing::AllOf(
                  testing::ContainsRegex(
                      "\n    before tick [0-9]+, a play of tick [0-9]+:[^\n]* [+]p[12] [^ ]*jump"),
                  HasSubstr("`replay minimize` finds the plays that matter")));
  const std::string found = check("synctest game.rply --check mispredict", 1);
  EXPECT_LE(std::stoi(at(found, {"wrongPlays/0/before"})),
            std::stoi(at(found, {"wrongPlays/0/tick"})));
  const std::string blame = check("blame game.rply", 1);
  EXPECT_EQ(at(blame, {"rollbacks"}), "mispredict");
  EXPECT_THAT(at(blame, {"leads/0/source"}), HasSubstr("caches_.jumps"));
  EXPECT_THAT(textOf("minimize game.rply -o small.rply", 0), HasSubstr("--as-played"));
}

TEST_F(Mispredict, IsSuggestedForADesyncWhoseFileHasNoRollbacks) {
  const auto advisesSynctest = HasSubstr("`replay synctest` finds state that a load leaves behind");
  record("peer.rply", "input-memo", "jump", 1, false);
  const std::string blame = check("blame peer.rply", 1);
  EXPECT_THAT(at(blame, {"cause"}), Not(HasSubstr("a load")));
  EXPECT_THAT(
      textOf("blame peer.rply", 1),
      testing::ContainsRegex("may or may not be the cause.* blame peer.rply .* --mispredict"));
  EXPECT_THAT(textOf("minimize peer.rply -o small.rply", 2), advisesSynctest);
  EXPECT_THAT(textOf("verify peer.rply", 1), advisesSynctest);

  for (const char* traits : {"", "no-save"}) {
    folder.write("config.json", fmt::format(R"({{"traits":"{}"}})", traits));
    EXPECT_THAT(textOf("blame peer.rply --config config.json", 1), Not(HasSubstr("--mispredict")));
  }
  must("game convert peer.rply --format jsonl -o - | grep -v '\"p2\"' > alone.jsonl");
  EXPECT_THAT(textOf("verify alone.jsonl", 1), Not(advisesSynctest));
}

TEST_F(Mispredict, ExcusesWhatNoPredictorWouldPlayAndStillLooks) {
  for (const std::string trait :
       {"throws-at-stranger", "aborts-at-stranger", "fails-at-stranger", "needs-input"}) {
    SCOPED_TRACE(trait);
    record(trait + ".rply", trait);
    const std::string text =
        textOf("synctest --check rollback --check mispredict " + trait + ".rply", 0);
    EXPECT_THAT(text, HasSubstr("rollback, mispredict"));
    EXPECT_EQ(text.find("does not survive") == std::string::npos, trait == "fails-at-stranger");
    record(trait + "2.rply", trait + " input-memo");
    const std::string found = check("synctest --check mispredict " + trait + "2.rply", 1);
    EXPECT_EQ(at(found, {"verdict"}), "diverged");
    EXPECT_EQ(at(json(at(found, {"blame"}), 1), {"tick"}), at(found, {"failingTick"}));
  }
}

TEST_F(Mispredict, ReportsACrashOnRepeatedInput) {
  record("game.rply", "enchants-once");
  const std::string found = check("synctest game.rply --check mispredict", 1);
  EXPECT_EQ(at(found, {"verdict", "failingTick"}), "crashed 778");
  EXPECT_THAT(at(found, {"cause"}), HasSubstr("in a discarded play of tick 778"));
  const std::string small = json(at(found, {"shrink"}), 0);
  EXPECT_EQ(at(json(at(small, {"reproduce"}), 1), {"verdict"}), "crashed");
}

using AsPlayed = LeakyFolder;

/// Notes each step as RollbackPeer does.
class LoggedModel final : public ModelWrapper {
 public:
  using ModelWrapper::ModelWrapper;

  void step(const StepInput& input, StepOutput& output) override {
    log += fmt::format("play {}", input.tick.value);
    for (const Command& command : input.commands)
      log += fmt::format(" {}:{}", input.sources[command.source], asText(command.payload));
    log += "\n";
    model_.step(input, output);
  }

  std::string log;
};

TEST_F(AsPlayed, GivesTheGameThePlaysThatThePeerHad) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const std::string path = folder / fmt::format("{}.rply", seed);
    RecorderOptions options;
    options.rollbackWindow = RollbackPeer::window;
    options.keepsDiscardedPlays = true;
    RollbackPeer peer(path, seed, options);
    peer.playMatch(60);
    peer.recorder.confirm({59});
    peer.recorder.finish(peer.game);
    std::string plays;
    std::istringstream lines(peer.log);
    for (std::string line; std::getline(lines, line);)
      if (line.starts_with("play")) plays += line + "\n";

    LoggedModel game(std::make_unique<Counter>());
    Reader reader(path);
    Playback playback(reader, game, {.rollbacks = Rollbacks::AsPlayed});
    while (playback.step() != nullptr) {
    }
    ASSERT_EQ(game.log, plays) << seed;
    ASSERT_EQ(playback.agreement().firstDivergentTick, std::nullopt) << seed;
  }
}

TEST_F(AsPlayed, ReproducesADesyncThatAPlainRunExplainsUnasked) {
  record("peer.rply", "input-ring", "jump");
  EXPECT_THAT(textOf("verify peer.rply --as-played", 0),
              HasSubstr("and so its desync, was reproduced with 1 rollback."));
  EXPECT_THAT(textOf("verify peer.rply", 1),
              testing::AllOf(HasSubstr("a load leaves state behind"), Not(HasSubstr("bless"))));
  const std::string plain = check("verify peer.rply", 1);
  EXPECT_EQ(at(plain, {"byRollbacks", "fieldsTick", "fields/0/path"}), "true 401 gold");
  for (const std::string& blame : {json(at(plain, {"blame"}), 1), check("blame peer.rply", 1)}) {
    EXPECT_EQ(at(blame, {"tick", "rollbacks"}), "401 as-played");
    EXPECT_THAT(at(blame, {"leads/0/source"}), HasSubstr("caches_.jumps"));
  }
  const std::string small = check("minimize peer.rply -o small.jsonl", 0);
  EXPECT_EQ(at(small, {"commands"}), "0");
  EXPECT_EQ(at(json(at(small, {"reproduce"}), 1), {"byRollbacks"}), "true");
  EXPECT_THAT(textOf("debug peer.rply --as-played --wait < /dev/null", 0),
              HasSubstr("waits before tick 401"));

  Leaky game;
  const CheckResult result = verify(folder / "peer.rply", game);
  EXPECT_EQ(result.divergence, Divergence::ByRollbacks);
  EXPECT_THAT(result.notes.at(0).text,
              testing::AllOf(HasSubstr("as-played"), Not(HasSubstr("::"))));
  EXPECT_EQ(verify(folder / "peer.rply", game, {{.rollbacks = Rollbacks::AsPlayed}}).rollbacks, 1);
}

TEST_F(AsPlayed, KeepsBlessFromErasingADesync) {
  record("peer.rply", "input-ring", "jump");
  const std::string before = folder.read("peer.rply");
  EXPECT_THAT(textOf("bless peer.rply", 1), HasSubstr("a load leaves state behind"));
  EXPECT_EQ(at(check("bless peer.rply -o copy.rply", 1), {"written", "refused/verdict"}),
            "false diverged");
  EXPECT_TRUE(folder.read("peer.rply") == before);
}

TEST_F(AsPlayed, ConfirmsAFixWithTheMinimizedFile) {
  record("peer.rply", "input-ring", "jump");
  check("minimize peer.rply --as-played -o small.rply", 0);
  check("verify small.rply --as-played", 1);
  folder.write("mended.json", R"({"traits":""})");
  check("verify small.rply --as-played --config mended.json", 0);
  EXPECT_THAT(textOf("verify peer.rply --as-played --config mended.json", 1),
              testing::AllOf(HasSubstr("Without its rollbacks it diverges too"),
                             Not(HasSubstr("bless")), Not(HasSubstr("--against"))));
  check("bless peer.rply --config mended.json", 0);
}

TEST_F(AsPlayed, SaysThatAFailingTickWasOnlyPredicted) {
  folder.write("crash.json", R"({"traits":"aborts-at-stranger"})");
  folder.write("fail.json", R"({"traits":"fails-at-stranger"})");
  for (const std::int64_t confirmed : {4, 5}) {
    const std::string name = fmt::format("{}.rply", confirmed);
    Leaky game;
    game.start(0, "");
    RecorderOptions options;
    options.rollbackWindow = 8;
    Recorder recorder(folder / name, {.model = game.info()}, options);
    for (int tick = 0; tick < 8; ++tick) {
      add(recorder, "p1", tick == 5 ? "buy" : "move", 1);
      recorder.step(game);
    }
    recorder.confirm({confirmed});
    recorder.step(game);  // The journal notes a confirmation with the next play.
    const std::string journal = "journal-" + name;
    folder.write(journal, folder.read(name));
    for (const char* words : {"verify --config crash.json ", "verify --config fail.json ",
                              "blame --config crash.json "}) {
      const std::string text = textOf(words + journal, 1);
      EXPECT_EQ(text.find("Tick 5 was only predicted") != std::string::npos, confirmed == 4)
          << text;
    }
  }
}

TEST_F(AsPlayed, ClaimsNoMoreThanItDid) {
  record("lockstep.rply", "");
  EXPECT_THAT(textOf("verify lockstep.rply --as-played", 2), HasSubstr("keep_discarded_plays"));

  record("peer.rply", "", "jump");
  folder.write("no-save.json", R"({"traits":"no-save"})");
  EXPECT_EQ(at(check("verify peer.rply --as-played --config no-save.json", 2), {"verdict"}),
            "incompatible");
  must(
      R"(game convert peer.rply --format jsonl -o - | sed 's/"rollbacks":\[.*/"rollbacks":[],"omitted":true}/' > cut.jsonl)");
  EXPECT_THAT(textOf("verify cut.jsonl --as-played", 2), HasSubstr("lacks some"));
  textOf("verify peer.rply --as-played --split", 2);
  textOf("blame peer.rply --as-played --mispredict", 2);
}

TEST_F(AsPlayed, ShowsAFailureInADiscardedPlay) {
  record("peer.rply", "", "buy");
  for (const auto& [trait, verdict] :
       {std::pair("aborts-at-stranger", "crashed"), {"fails-at-stranger", "failed"}}) {
    folder.write("config.json", fmt::format(R"({{"traits":"{}"}})", trait));
    const std::string found = check("verify peer.rply --as-played --config config.json", 1);
    EXPECT_EQ(at(found, {"verdict", "failingTick", "discardedTick"}),
              fmt::format("{} 400 401", verdict));
    EXPECT_THAT(at(found, {"cause"}), HasSubstr("in a discarded play of tick 401"));
  }
  // Every tick of the file agrees, and yet it holds a crash.
  folder.write("config.json", R"({"traits":"aborts-at-stranger"})");
  const std::string plain = check("verify peer.rply --config config.json", 1);
  EXPECT_EQ(at(plain, {"verdict", "discardedTick"}), "crashed 401");
  EXPECT_THAT(at(plain, {"shrink"}), HasSubstr("--as-played"));
}

TEST_F(AsPlayed, IsNamedForAJournalWhoseCrashNeedsIt) {
  {
    const std::string config = R"({"traits":"lazy-table enchants-once"})";
    Leaky game;
    game.start(0, config);
    RecorderOptions options;
    options.rollbackWindow = 8;
    Recorder recorder(folder / "live.rply", {.model = game.info(), .config = config}, options);
    recorder.step(game);
    const Buffer save = game.save().value();
    add(recorder, "p1", "enchant", 0);
    recorder.step(game);
    std::ignore = game.load(save);
    recorder.rewind({1});
    recorder.step(game);
    // The journal is copied as the crash in this tick would leave it.
    add(recorder, "p1", "enchant", 0);
    game.start(0, "");
    recorder.step(game);
    folder.write("journal.rply", folder.read("live.rply"));
  }
  EXPECT_THAT(run(std::string("game verify journal.rply") + model).out, HasSubstr("--as-played"));
  EXPECT_EQ(at(check("verify journal.rply --as-played", 1), {"verdict", "failingTick"}),
            "crashed 2");
}

}  // namespace
}  // namespace replay::test
