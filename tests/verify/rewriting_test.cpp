// Whatever rewrites a replay keeps what people made, and only a renewal puts away a difference.

#include <random>

#include "planted_folder.h"

namespace replay::test {
namespace {

/// A sed script that adds a record of each authored sort. Its text form then holds the word.
struct Note {
  const char* word;
  const char* script;
};
constexpr std::array<Note, 7> notes = {{
    {"my-key", R"(1s/"seed"/"metadata":{"my-key@":"x"},"seed"/)"},
    {"my-head", R"(1s/"seed"/"attachments":[{"attachment":"my-head@","data":"aGk="}],"seed"/)"},
    {"my-mark", R"(/"tick":#,.*"physics"/a {"tick":#,"marker":"my-mark@"})"},
    {"my-shot", R"(/"tick":#,.*"physics"/a {"tick":#,"attachment":"my-shot@","data":"aGk="})"},
    {"my-hash", R"(/"tick":#,.*"physics"/a {"tick":#,"hash":"aa","channel":"my-hash@"})"},
    {"my-tail", R"(/"boundary":"end"/i {"attachment":"my-tail@","data":"aGk="})"},
    {"\"block\":30", R"(/"boundary":"end"/i {"block":30@,"data":"aGk="})"},
}};

/// Each parameter is a seed, which chooses the notes, the difference and each edit.
class Rewrites : public PlantedFolder, public testing::WithParamInterface<unsigned> {
 protected:
  struct Replay {
    std::vector<std::string> words;
    bool diverges = false;
  };

  int someTick() { return static_cast<int>(1 + random() % 58); }

  /// Records N.rply, with some notes, and perhaps on a game that went otherwise.
  Replay record(int number, bool mayDiverge) {
    Replay replay{.diverges = mayDiverge && random() % 3 != 0};
    constexpr std::array kinds = {"state", "marker", "channel", "reason", "accepts", "rate"};
    const int from = someTick();
    must(fmt::format("PLANT='{} {} {}' game record -o plain.rply --force --ai 2 --ticks 60 {}",
                     replay.diverges ? kinds.at(random() % kinds.size()) : "none", from,
                     from + static_cast<int>(random() % 9), random() % 2 == 0 ? "--history" : ""));
    std::string script;
    for (const Note& note : notes) {
      if (random() % 3 != 0) continue;
      const std::string tick = std::to_string(someTick());
      for (const char letter : std::string_view(note.script))
        script += letter == '#'   ? tick
                  : letter == '@' ? std::to_string(number)
                                  : std::string(1, letter);
      script += '\n';
      replay.words.push_back(note.word + std::to_string(number));
    }
    alter("plain.rply", script, fmt::format("{}.rply", number));
    return replay;
  }

  /// `command` writes or rewrites out.rply, which starts as a copy of 1.rply.
  void expectKept(const std::string& command, const Replay& before, bool mayRenew = false) {
    SCOPED_TRACE(command);
    const Ran ran = run("cp 1.rply out.rply; " + command);
    ++(ran.status == 0 ? succeeded : refused);
    const std::string text = must("game convert out.rply --format jsonl -o -");
    for (const std::string& word : before.words)
      EXPECT_TRUE(ran.status != 0 || text.find(word) != std::string::npos) << word;
    const std::string verdict = verdictOf("game verify out.rply");
    if (before.diverges && !mayRenew) {
      EXPECT_THAT(verdict, testing::StartsWith("diverged")) << ran.out << ran.err;
    } else if (ran.status == 0) {
      EXPECT_EQ(verdict, "ok") << ran.out << ran.err;
    }
  }

  std::mt19937 random{GetParam()};
  int succeeded = 0;
  int refused = 0;
};

TEST_P(Rewrites, KeepEveryNoteAndEveryDifferenceOrDoNotSucceed) {
  for (int round = 0; round < 3; ++round) {
    const Replay first = record(1, true);
    const std::string edit = "game edit 1.rply -o out.rply --force ";
    expectKept(edit + "--drop-source ai2", first);
    expectKept(edit + fmt::format("--shift 3 --from {}", someTick()), first);
    expectKept(edit + fmt::format("--drop-where 'tick == {}'", someTick()), first);
    expectKept(edit + "--anonymize", {.diverges = first.diverges});
    expectKept("game migrate out.rply", first);
    expectKept("game record -o out.rply --force --resume 1.rply --ticks 9", first);
    for (const char* renewal : {"bless out.rply", "bless out.rply --lean",
                                "migrate out.rply --bless", "rerecord out.rply"}) {
      // A second's wait for the clock is the same for each of these.
      if (random() % 3 == 0) expectKept(fmt::format("game {}", renewal), first, true);
    }
    Replay both = record(2, !first.diverges && random() % 2 == 0);
    const bool secondDiverges = std::exchange(both.diverges, first.diverges);
    both.words.insert(both.words.end(), first.words.begin(), first.words.end());
    if (secondDiverges) {
      exits(1, edit + "--append 2.rply");
      continue;
    }
    expectKept(edit + "--append 2.rply", both);
    // If only their side has notes, it is taken whole, as a side that was blessed would be.
    must("game record -o base.rply --force --ai 2 --ticks 60");
    const Ran merged = run("cp 1.rply out.rply; game merge-driver base.rply out.rply 2.rply");
    const std::string text = must("game convert out.rply --format jsonl -o -");
    for (const std::string& word : both.words)
      EXPECT_TRUE(merged.status != 0 || text.find(word) != std::string::npos) << word;
  }
  EXPECT_GT(succeeded, 0);
  EXPECT_GT(refused, 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Rewrites, testing::Values(1, 2, 3, 4, 5, 6));

/// bug.rply was recorded on a machine where the game went otherwise in tick 30.
class Editing : public PlantedFolder {
 protected:
  Editing() {
    writeScript(60);
    must("sed -i s/p2/Alice/ script.jsonl; game record -o good.rply --script script.jsonl");
    must("PLANT='state 30 30' game record -o bug.rply --script script.jsonl --history");
  }
};

TEST_F(Editing, AnonymisingKeepsABugThatTheNamesHaveNoPartIn) {
  must(
      "game edit bug.rply -o public.rply --anonymize --keep markers --keep rejections --keep "
      "channels");
  EXPECT_THAT(must("game convert public.rply --format jsonl -o -"), Not(HasSubstr("Alice")));
  EXPECT_THAT(exits(1, "game verify public.rply"),
              AllOf(HasSubstr("tick 30"), HasSubstr("shield")));
  must("PLANT='state 30 30' game verify public.rply");
}

TEST_F(Editing, AnonymisingDoesNotMendACrash) {
  must("game convert good.rply --format jsonl -o - | grep -v -e hash -e keyframe > report.jsonl");
  EXPECT_THAT(exits(1, "PLANT=hates-alice game edit report.jsonl -o public.rply --anonymize"),
              HasSubstr("it fell over"));
}

TEST_F(Editing, HashesBeforeTheFirstChangeStay) {
  must("game bless good.rply --lean; game edit good.rply -o late.rply --shift 5 --from 40");
  const std::string start = R"( --format jsonl -o - | grep -E '"tick":(0|32),"hash"')";
  EXPECT_EQ(must("game convert late.rply" + start), must("game convert good.rply" + start));
  EXPECT_EQ(verdictOf("PLANT='state 35 35' game verify late.rply"), "diverged 35");
  must("game edit bug.rply -o bug-late.rply --shift 5 --from 40");
  EXPECT_EQ(verdictOf("game verify bug-late.rply"), "diverged 30");
}

TEST_F(Editing, NothingIsWrittenIfADifferenceCannotBeKept) {
  EXPECT_THAT(exits(1, "game edit bug.rply -o early.rply --shift 5 --from 10"),
              AllOf(HasSubstr("diverged at tick 30"), HasSubstr("bless")));
  EXPECT_THAT(folder.files(), Not(testing::Contains("early.rply")));
}

TEST_F(Editing, WithNoGameItSaysThatHashesWereLost) {
  exits(3, "replay edit bug.rply -o early.rply --shift 5 --from 10");
  EXPECT_EQ(verdictOf("game verify early.rply"), "unchecked");
}

TEST_F(Editing, AppendingKeepsTheSecondsNotesOrNamesThem) {
  for (const char* name : {"a", "b"}) {
    alter(
        "good.rply",
        fmt::format(
            R"(1s/"seed"/"metadata":{{"by-{0}":"x"}},"attachments":[{{"attachment":"head-{0}","data":""}}],"seed"/)",
            name),
        fmt::format("{}.rply", name));
  }
  EXPECT_THAT(
      must("game edit a.rply --append b.rply --format jsonl -o -"),
      AllOf(HasSubstr("head-a"), HasSubstr("head-b"), HasSubstr("by-a"), HasSubstr("by-b")));
  alter("a.rply", R"(1s/"by-a":"x"/"by-a":"y"/)", "c.rply");
  EXPECT_THAT(exits(3, "game edit a.rply --append c.rply -o d.rply"), HasSubstr("\"by-a\""));
}

TEST_F(Editing, MergingIsAConflictIfTheirContentOrSchemaChanged) {
  for (const char* change :
       {R"(1s/"seed"/"content":"mod","seed"/)",
        R"(1s/"commandSchema":"json"/"commandSchema":"raw"/; s/"command":1/"command":"MQ=="/)"}) {
    alter("good.rply", change, "theirs.rply");
    exits(1, "cp good.rply ours.rply; game merge-driver good.rply ours.rply theirs.rply");
  }
  must("game bless good.rply --history --force -o theirs.rply");
  must("game merge-driver good.rply ours.rply theirs.rply; cmp ours.rply theirs.rply");
}

TEST_F(Editing, RerecordWritesNoGameThatBreaksAnExpectationOrCannotBeRepeated) {
  must("game record -o ai.rply --ai 1 --ticks 20; cp ai.rply before.rply");
  folder.write("replay.toml", "replays = \"ai.rply\"\n[[expect]]\nstate = \"shield == 0\"\n");
  EXPECT_THAT(exits(1, "PLANT='state 19 19' game rerecord"), HasSubstr("shield == 0"));
  // Only the first process of this game has the plant.
  folder.write("game.sh", "mkdir begun 2>&- && export PLANT='state 3 3'; exec planted-game host");
  EXPECT_THAT(exits(1, "game rerecord --model 'exec:sh game.sh'"),
              HasSubstr("differs from itself"));
  must("cmp ai.rply before.rply; game rerecord");
}

}  // namespace
}  // namespace replay::test
