#include <gmock/gmock.h>

#include "container/crash_record.h"
#include "edit/filter_reader.h"
#include "fixtures/counter.h"
#include "sim/model_wrapper.h"
#include "support/files.h"

namespace replay::test {
namespace {

/// A Counter that throws in one tick.
class Thrower final : public ModelWrapper {
 public:
  Thrower() : ModelWrapper(std::make_unique<Counter>()) { model_.start(0, ""); }
  void step(const StepInput& input, StepOutput& output) override {
    if (input.tick == throwsAt) throw std::out_of_range("no unit 7");
    model_.step(input, output);
  }

  std::optional<Tick> throwsAt;
};

class RecordedCrash : public ::testing::Test {
 protected:
  void playUpTo(Recorder& recorder, std::int64_t end) {
    while (recorder.nextTick().value < end) recorder.step(game);
  }
  void playIntoException(Recorder& recorder, std::int64_t tick) {
    game.throwsAt = Tick{tick};
    EXPECT_THROW(playUpTo(recorder, tick + 1), std::out_of_range);
    game.throwsAt.reset();
  }
  /// The survived crash and the fatal one, as the file has them now. A seek must find the same.
  [[nodiscard]] std::string stored() const {
    Reader whole(path);
    const Crashes crashes = Crashes::of(WholeReplay::read(whole).ending);
    Reader sought(path);
    EXPECT_EQ(Crashes::of(skipToEnding(sought)).encode(), crashes.encode());
    const auto text = [](const std::optional<Crash>& crash) {
      return crash ? replay::describe(*crash) + "@" + std::to_string(crash->tick.value().value)
                   : "";
    };
    return text(crashes.survived) + "|" + text(crashes.fatal);
  }

  const TempFolder folder;
  const std::string path = folder / "game.rply";
  Thrower game;
  const Header header{.model = game.info()};
};

TEST_F(RecordedCrash, IsInTheFileAtOnceAndEndsItOnlyUntilTheGameGoesOn) {
  for (const std::int64_t window : {0, 4}) {
    Recorder recorder(path, header, {.overwrite = true, .rollbackWindow = window});
    playUpTo(recorder, 9);
    EXPECT_EQ(stored(), "|");
    playIntoException(recorder, 9);
    EXPECT_EQ(stored(), "|std::out_of_range: no unit 7@9");
    recorder.mark({"it can still be added to"});
    playUpTo(recorder, 20);
    EXPECT_EQ(stored(), "std::out_of_range: no unit 7@9|");
    playIntoException(recorder, 30);
    recorder.finish(game);
    EXPECT_EQ(stored(), "std::out_of_range: no unit 7@9|std::out_of_range: no unit 7@30");
    EXPECT_EQ(Reader(path).tickCount(), 31);
  }
}

TEST_F(RecordedCrash, InADiscardedPlayIsOnlySurvived) {
  Recorder recorder(path, header, {.rollbackWindow = 4});
  playIntoException(recorder, 5);
  recorder.rewind({4});
  playUpTo(recorder, 8);
  recorder.finish(game);
  EXPECT_EQ(stored(), "std::out_of_range: no unit 7@5|");
}

TEST_F(RecordedCrash, StaysInEachFileOfAFlightRecorder) {
  Recorder recorder(path, header, {.keepLastTicks = 10, .waitsForKeyframes = true});
  playUpTo(recorder, 3);
  recorder.noteCrash({.message = "lost the server"});
  playUpTo(recorder, 100);
  EXPECT_GT(Reader(path).header().firstTick.value, 70);
  EXPECT_EQ(stored(), "lost the server@2|");
}

TEST_F(RecordedCrash, IsNotedWhenUnwindingDestroysTheRecorder) {
  const auto play = [&](bool throws) {
    Recorder recorder(path, header, {.overwrite = true});
    playUpTo(recorder, 3);
    if (throws) throw std::runtime_error("in the renderer");
  };
  EXPECT_THROW(play(true), std::runtime_error);
  EXPECT_EQ(stored(), "|an unknown exception@2");
  play(false);
  EXPECT_EQ(stored(), "|");
}

TEST_F(RecordedCrash, HasNoValueThatIsCalledASecret) {
  Recorder recorder(path, header);
  recorder.noteCrash({.message = "Password=hunter2 {'authToken': 'a b c'} Bearer abcd, token: }\n"
                                 "Authorization: Basic abcd\nno token here, secret="});
  Reader reader(path);
  EXPECT_EQ(crashOf(skipToEnding(reader)).value().message,
            "Password=SECRET {'authToken': 'SECRET'} Bearer SECRET token: }\n"
            "Authorization: SECRET\nno token here, secret=");
}

TEST_F(RecordedCrash, HasNoFoldersAndIsBounded) {
  Recorder recorder(path, header);
  Stack stack(100, {"load", "/home/ottilie/game/save.cpp", 7});
  stack[1].file = R"(C:\Users\Ottilie\game\map.cs)";
  stack[2].file = "src/unit.cpp";
  stack[3] = {.module = "/home/ottilie/game/libgame.so", .address = 16};
  recorder.noteCrash(
      {.message = "cannot open /home/ottilie/a.sav " + std::string(100'000, '!'), .stack = stack});
  Reader reader(path);
  const Crash crash = crashOf(skipToEnding(reader)).value();
  EXPECT_THAT(crash.message, testing::StartsWith("cannot open a.sav"));
  EXPECT_EQ(crash.tick, std::nullopt);
  EXPECT_EQ(crash.stack[0].file + crash.stack[1].file + crash.stack[2].file + crash.stack[3].module,
            "save.cppmap.cssrc/unit.cpplibgame.so");
  EXPECT_LT(toJson(crash).size(), 2000);
}

TEST_F(RecordedCrash, IsNeverClaimedByAFileThatIsCutBeforeIt) {
  Recorder recorder(path, header);
  playIntoException(recorder, 0);
  const std::string file = folder.read("game.rply");
  for (std::size_t lost = 0; lost < 100; ++lost) {
    const Ending ending = WholeReplay::fromRply(asBytes(file).first(file.size() - lost)).ending;
    EXPECT_EQ(crashOf(ending).has_value(), lost == 0);
    EXPECT_TRUE(ending.unknownBlocks.empty());
  }
}

TEST(CrashRecord, ThatCannotBeReadIsNone) {
  for (const char* text : {"", "[]", "{", R"({"kind":7})", R"({"kind":"error","stack":[1]})"})
    EXPECT_FALSE(crashOf({.attachments = {{"replay/crash", toBuffer(asBytes(text))}}})) << text;
}

}  // namespace
}  // namespace replay::test
