#include <gmock/gmock.h>

#include "live_game.h"
#include "play/map_scene.h"
#include "play/pace.h"
#include "tmux.h"

namespace replay::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class Play : public testing::Test {
 protected:
  std::string run(const std::string& command) { return mustRun(folder_, command); }

  /// Returns a line such as "0 move" for each of the player's commands that was accepted.
  std::vector<std::string> movesIn(const std::string& file) {
    return shell(folder_,
                 "replay inspect --commands --source p1 " + file +
                     R"( | grep -v rejected | sed -E 's/tick ([0-9]+)[^"]*"([a-z]+).*/\1 \2/')")
        .lines();
  }

  void quit(int status = 0) {
    tmux_.press("q");
    tmux_.await(".rply.*\nstatus " + std::to_string(status) + ">\\s*$");
  }

  const TempFolder folder_;
  const Tmux tmux_{folder_};
};

TEST_F(Play, ASessionWithUndoRewindAndBranchLeavesReplaysThatVerify) {
  tmux_.enter("replay play -o game.rply --seed 7 --paused");
  tmux_.await("PLAY +game.rply +paused +start");
  tmux_.press("m");
  tmux_.await("select a unit first");
  tmux_.press("Tab Tab Left Up m .");
  tmux_.await("selected worker 2.*Tick 0: move");
  tmux_.press("s Enter . Home End");
  tmux_.await("PLAY .*tick 1/1");
  tmux_.press("Down Down Down b .");
  tmux_.await("stockpile [0-9]+: .*undo 2 redo 0");
  tmux_.press("u .");
  tmux_.await("undo 1 redo 1");
  tmux_.press("y . y .");
  tmux_.await("Cannot redo: there is nothing to redo");
  tmux_.press("l Enter .");
  tmux_.await("undo 1 redo 0");
  tmux_.press("+ + + + Space");
  tmux_.await(">> 16x +tick [0-9]{3}");

  tmux_.press("r");
  tmux_.await("REPLAY .*paused +start");
  tmux_.press(". . . . , u");
  tmux_.await("tick +2/.*undo 2 redo 0.*take over to play");
  tmux_.press("t");
  tmux_.await("PLAY +game-branch-1.rply +paused +tick 2/2");
  tmux_.press("x . '*' Enter .");
  tmux_.await("tick 4/4");
  quit();

  EXPECT_THAT(run("replay verify game.rply game-branch-1.rply"), HasSubstr("1.rply: ok, 5 ticks"));
  EXPECT_THAT(movesIn("game.rply"),
              ElementsAre("0 move", "1 save", "2 build", "3 undo", "4 redo", "6 load"));
  EXPECT_THAT(movesIn("game-branch-1.rply"),
              ElementsAre("0 move", "1 save", "2 build", "3 demolish"));
  EXPECT_THAT(run("replay inspect game-branch-1.rply"), HasSubstr("tick 3: bookmark"));
}

TEST_F(Play, AReplayCanBeCrossedEveryWayAndTakenOver) {
  folder_.write("script.jsonl", R"({"tick":1997,"marker":"last but one"}
{"tick":1998,"marker":"Look \u001b[31mhere"})");
  run("replay record -o game.rply --ticks 2000 --ai 2 --script script.jsonl; cp game.rply before");
  tmux_.enter("replay play game.rply --at 1:00 -o mine.rply");
  const std::string first = tmux_.await("paused +tick 1200/1999.*Commands.*take over");
  tmux_.press("'<'");
  tmux_.await("tick 1000/");
  tmux_.press("g");
  tmux_.enter("look");
  tmux_.await(R"(tick 1998/.*Look \\.*31mhere)");
  tmux_.press("End '[' '[' ']' ,");
  tmux_.await("tick 1997/");
  tmux_.press("End v");
  tmux_.await("tick 1999/.*age +2000");
  tmux_.press("v g");
  tmux_.enter("1200");
  eventually([&] { return tmux_.screen() == first; }, [&] { return first + tmux_.screen(); });

  tmux_.press("t h");
  tmux_.await("select the building");
  tmux_.press("n Enter :");
  tmux_.enter(R"({"chat":{"text":"mine"}})");
  tmux_.await("waits for the next tick");
  quit();
  run("replay verify mine.rply; cmp game.rply before");
  EXPECT_THAT(movesIn("mine.rply"), testing::Contains("1201 chat"));
  EXPECT_THAT(run("replay inspect --commands --source p1 mine.rply"), HasSubstr("recruit"));
  EXPECT_EQ(jsonAt(shell(folder_, "replay diff game.rply mine.rply --json").out, "firstStateTick"),
            "1201");
}

TEST_F(Play, TheDemoIsTheSameGameHoweverItIsDrawn) {
  tmux_.enter("replay play --demo --seed 3 --ticks 1500 --speed 32 -o demo.rply; touch ended");
  tmux_.await("DEMO|demo.rply: 1500");
  for (const std::string size : {"-x 20 -y 3", "-x 200 -y 60", "-x 1 -y 1", "-x 100 -y 30"}) {
    tmux_("resize-window " + size);
  }
  eventually([&] { return shell(folder_, "ls ended").status == 0; },
             [&] { return tmux_.screen(); });
  run("replay record -o headless.rply --seed 3 --ticks 1500 --ai 2; replay diff demo.rply "
      "headless.rply");
  tmux_.enter("clear; replay play demo.rply --ticks 9999 --speed 1024; echo ended $?");
  tmux_.await("ended 0");
}

TEST_F(Play, FollowsTheTerminalsSize) {
  tmux_.enter("replay play --paused");
  tmux_.await("Commands");
  tmux_("resize-window -x 60 -y 12");
  tmux_.await("^ PLAY[^\n]*\n([^\n]*\n){9} P1[^\n]*\n . keys");
  tmux_("resize-window -x 100 -y 30");
  tmux_.await("Commands");
}

TEST_F(Play, RestoresTheTerminalAndKeepsTheRecordingHoweverItEnds) {
  tmux_.enter("stty -g >before; replay play -o quit.rply");
  tmux_.await("PLAY .*tick");
  quit();
  tmux_.enter("replay play -o interrupted.rply");
  tmux_.await("PLAY .*tick +[1-9]");
  tmux_.press(",");
  tmux_.await("REPLAY");
  tmux_.press("C-c");
  tmux_.await("status 130>");
  EXPECT_EQ(tmux_("display -p '#{alternate_on} #{cursor_flag}'"), "0 1\n");

  tmux_.enter("stty -g >after; replay play -o closed.rply");
  tmux_.await("PLAY .*tick");
  tmux_("new-window \\; kill-window -t :0");
  eventually([&] { return shell(folder_, "replay verify closed.rply").status == 0; },
             [&] { return shell(folder_, "replay verify closed.rply").out; });
  run("cmp before after; replay verify quit.rply interrupted.rply");
}

TEST_F(Play, AFileRebindsKeysToActionsAndCommands) {
  folder_.write("keys.json",
                "\xef\xbb\xbf{\r\n\"ctrl-n\": \"step\", \".\": null,\r\n"
                R"("é": {"command": {"chat": {"text": "gg"}}}})");
  folder_.write("typo.json", R"({"z": "undoo"})");
  tmux_.enter("replay play --keys typo.json");
  tmux_.await("typo.json: .*did you mean \"undo\".*status 2>");
  tmux_.enter("replay play --keys keys.json --paused -o game.rply");
  tmux_.await("PLAY");
  tmux_.press("'?'");
  tmux_.await(", ctrl-n +a tick back.*é +\\{\"chat\"");
  tmux_.press("Space . . é C-n");
  tmux_.await("tick 0/0.*Tick 0: chat");
  quit();
  EXPECT_THAT(folder_.files(), ElementsAre("game.rply", "keys.json", "typo.json"));
}

TEST_F(Play, AModelWithNoViewShowsItsCommandsAndFields) {
  tmux_.enter(COUNTER_GAME " play --seed 5 --paused -o game.rply");
  tmux_.await("total +5\n");
  tmux_.press(":");
  tmux_.enter("37");
  tmux_.press(". . , ,");
  tmux_.await("REPLAY .*start.*total +5\n");
  tmux_.press("End");
  tmux_.await("PLAY .*total +42\n.*0 +p1 +37");
  quit();
  run(COUNTER_GAME " verify game.rply");
}

TEST_F(Play, ASpectatorJoinsLateRewindsAndSeesTheEnd) {
  LiveGame game(folder_ / "game.rply");
  game.play(120);
  const Background server(folder_, "replay serve game.rply --port 0");
  tmux_.enter("replay play " + server.url());
  tmux_.await("LIVE .*tick 118/118");
  game.say("late", "welcome");
  game.play(5);
  tmux_.await("tick 123/123.*late +\\{\"chat\"");
  tmux_.press("Space Home .");
  tmux_.await("tick 100/123");
  game.play(200);
  game.finish();
  tmux_.await("REPLAY .*tick 100/324");
  tmux_.press("End , t .");
  tmux_.await("PLAY +game-branch-1.rply +paused +tick 324/324");
  quit();
  run("replay verify game-branch-1.rply");
}

TEST_F(Play, StopsWhereAReplayDiverges) {
  run(R"(replay record -o game.rply --ticks 100; replay convert game.rply -o - --format jsonl |
         sed -E 's/(\{"tick":42,"hash":")[0-9a-f]+/\100000000/' >edited.jsonl)");
  tmux_.enter("replay play - --speed 64 <edited.jsonl");
  tmux_.await("paused +tick 42/99.*diverged at tick 42");
  tmux_.press("t");
  tmux_.await("does not reproduce");
  tmux_.press("q");
  tmux_.await("status 1>");
  EXPECT_THAT(shell(folder_, "replay play game.rply").err, HasSubstr("not a terminal"));
}

TEST(Pace, GivesTheSameTicksHoweverSeldomItIsAsked) {
  for (const std::chrono::milliseconds frame : {5ms, 35ms, 700ms}) {
    play::Pace pace;
    const auto start = play::Pace::Clock::now() + 1h;
    pace.advanceClock(start);
    pace.dropBacklog();
    pace.speed = 2;
    int ticks = 0;
    for (auto passed = frame; passed <= 7s; passed += frame) {
      pace.advanceClock(start + passed);
      while (pace.takeTick(30ms)) ++ticks;
    }
    EXPECT_EQ(ticks, 466) << frame.count();
  }
}

TEST(MapScene, KeepsUpWithTheModelFromItsChangesAlone) {
  const TempFolder folder;
  LiveGame game(folder / "game.rply");
  const auto ai = game.model->createAi({"ai1"});
  play::MapScene scene(mapOf(*game.model));
  for (int tick = 0; tick < 2500; ++tick) {
    std::vector<Buffer> payloads;
    ai->propose({tick}, payloads);
    if (tick == 300 || tick == 900) {
      payloads.push_back(game.model->info().commandSchema.fromJson(
          tick == 300 ? R"({"save":{"slot":"a"}})" : R"({"load":{"slot":"a"}})"));
    }
    for (const Buffer& payload : payloads) game.recorder.add(game.recorder.source("ai1"), payload);
    game.play(1);
    scene.update();
    const play::MapScene fresh(mapOf(*game.model));
    ASSERT_TRUE(scene.units == fresh.units && scene.buildings == fresh.buildings) << tick;
  }
}

}  // namespace
}  // namespace replay::test
