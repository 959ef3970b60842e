#include "convert/bk2/archive.h"
#include "convert/text_lines.h"
#include "core/buffered_input.h"
#include "foreign_files.h"
#include "os/memory_io.h"
#include "support/shell.h"

namespace replay::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Members = std::vector<std::pair<std::string, std::string>>;

constexpr const char* cleanLog =
    "[Input]\r\nLogKey:#Reset|#P1 X Axis|P1 \xe2\x96\xb3|P1 ,|\r\n"
    "|.|    0,..|\r\n|r|  -80,T.|\r\n|.|32767,.,|\r\n[/Input]\r\n";

Members membersWith(const std::string& log) {
  return {{"Header.txt", "Platform NES\r\nPAL True\r\nSHA1 AB12\r\nCycleCount 99\r\n\r\n"},
          {"Input Log.txt", log},
          {"Save \xc3\xa9.bin", std::string("\0\xff", 2)}};
}

std::string zipOf(const Members& members) {
  std::vector<bk2::NewMember> inputs;
  for (const auto& [name, text] : members) {
    inputs.push_back({name, std::make_unique<MemoryInput>(asBytes(text))});
  }
  return std::string(asText(bk2::zipped(inputs)));
}

Members unzipped(const std::string& file) {
  constexpr std::size_t most = 1 << 12;
  const bk2::ArchiveReader archive(toBuffer(asBytes(file)), "zip");
  Members members;
  for (const std::string& name : archive.names()) {
    members.emplace_back(name,
                         asText(BufferedInput(archive.open(members.size(), most)).take(most)));
  }
  return members;
}

WholeReplay movieWith(const std::string& log) { return imported(zipOf(membersWith(log)), "M.BK2"); }

TEST(Bk2, NamesAxesAndButtonsAndKeepsNoFramesText) {
  const WholeReplay replay = movieWith(cleanLog);
  EXPECT_THAT(
      commandsOf(replay),
      ElementsAre(
          "0 input {\"Reset\":false,\"P1 X Axis\":0,\"P1 \xe2\x96\xb3\":false,\"P1 ,\":false}",
          "1 input {\"Reset\":true,\"P1 X Axis\":-80,\"P1 \xe2\x96\xb3\":true,\"P1 ,\":false}",
          "2 input {\"Reset\":false,\"P1 X Axis\":32767,\"P1 \xe2\x96\xb3\":false,\"P1 ,\":true}"));
  for (const TickBuffer& tick : replay.ticks) EXPECT_TRUE(tick.attachments.empty());
  EXPECT_EQ(replay.header.model.content, "AB12");
  EXPECT_EQ(replay.header.model.tickRate.ticks / replay.header.model.tickRate.seconds, 50);
}

TEST(Bk2, ReadsTheSameHoweverItWasSavedAndComesBackThatWay) {
  const std::string clean = cleanLog;
  for (const std::string& log :
       {clean, "\xef\xbb\xbf" + clean, replaced(clean, "\r\n", "\n"),
        replaced(replaced(clean, "[Input]\r\n", ""), "\r\n[/Input]\r\n", ""),
        replaced(clean, "T.|\r\n", "\xe2\x96\xb3.||\n\r\n"), replaced(clean, "  -80", "   -080"),
        replaced(clean, "T.|", "T.|..|"), replaced(clean, "0,..|", "0,|")}) {
    SCOPED_TRACE(log);
    const WholeReplay replay = movieWith(log);
    EXPECT_EQ(contentOf(replay), contentOf(movieWith(clean)));
    EXPECT_TRUE(replay.ending.complete);
    EXPECT_EQ(unzipped(rebuilt(replay, "bk2")), membersWith(log));
  }
}

TEST(Bk2, NumbersTheControlsThatTheKeyLacksOrRepeats) {
  const std::string log = "LogKey:#A|A|\n|AA|B|\n";
  EXPECT_THAT(commandsOf(movieWith(log)),
              ElementsAre(R"json(0 input {"A":true,"A (2)":true,"control 3":true})json"));
  for (const char* odd : {"LogKey:#A|A|\n|AA|B|\n", "LogKey:\n|.|\n", "\xef\xbb\xbf|A|\n", "",
                          "[Input]\nLogKey:#A|\n[/Input]\n"}) {
    EXPECT_EQ(unzipped(rebuilt(movieWith(odd), "bk2")), membersWith(odd));
  }
}

std::string logOf(const std::string& key, const std::vector<std::string>& frames) {
  std::string log = "[Input]\n" + key + "\n";
  for (const std::string& frame : frames) log += frame + "\n";
  return log + "[/Input]\n";
}

WholeReplay movieOf(const std::string& keys, const std::string& log) {
  return imported(zipOf({{"Header.txt", keys}, {"Input Log.txt", log}}), "m.bk2");
}

TEST(Bk2, IsAsLongAsBizHawkSays) {
  const std::string log = logOf("LogKey:#A|", std::vector<std::string>(600, "|.|"));
  const std::vector<std::pair<std::string, double>> lengths = {
      {"Platform NES\nCore SubNESHawk\nVBlankCount 60\n", 0.99836},
      {"Platform GB\nCycleCount 18874368\nClockRate 2097152\n", 9},
      {"Platform GB\nCore Gambatte\nCycleCount 18874368\n", 9},
      {"Platform PSX\nCycleCount 5\nClockRate 2,5\n", 2},
      {"Platform GB\nCycleCount 0\nClockRate 0\n", 10.04562},
      {"Platform Doom\n", 17.14286},
      {"Platform SAT\n", 10.01953},
      {"Platform Unheard\n", 10}};
  for (const auto& [keys, seconds] : lengths) {
    const TickRate rate = movieOf(keys, log).header.model.tickRate;
    EXPECT_NEAR(600.0 * rate.seconds / rate.ticks, seconds, 1e-5) << keys;
  }
}

TEST(Bk2, ReadsAKeyWithNoLabelAndMembersWithOtherEndings) {
  const std::string log = logOf("P1 Up|P1 Right|", {"|..|.R|"});
  for (const std::string ending : {".txt", "", ".log"}) {
    const Members members = {{"Input Log" + ending, log}, {"Header" + ending, "Platform GEN\n"}};
    const WholeReplay replay = imported(zipOf(members), "movie");
    EXPECT_THAT(commandsOf(replay), ElementsAre(HasSubstr(R"("P1 Up":false,"P1 Right":true})")));
    EXPECT_EQ(replay.header.metadata.at("Platform"), "GEN");
    EXPECT_EQ(unzipped(rebuilt(replay, "bk2")), members);
  }
}

TEST(Bk2, AnEmptyTickHasItsAxesAtRest) {
  WholeReplay replay =
      movieOf("Platform PSX\n",
              logOf("LogKey:#P1 LStick X|Paddle|Mouse|A|",
                    {"|  255,    3,   -9,A|", "|  255,   40,   -9,A|", "|  255,   40,    7,A|"}));
  replay.ticks.at(0).reset(Tick{0});
  EXPECT_THAT(unzipped(rebuilt(replay, "bk2")).at(1).second,
              HasSubstr("|A|\n|  128,   40,    0,.|\n"));
}

TEST(Bk2, AnEditDropsOrCutsWhatItMadeStaleInAProject) {
  const Members members = {{"Header.txt", "VBlankCount 4\n"},
                           {"Input Log.txt", logOf("LogKey:#A|", {"|.|", "|A|", "|.|", "|.|"})},
                           {"GreenZone.zst", "states"},
                           {"LagLog", "{}"},
                           {"Markers.txt", "0\tstart\r\n1\tjump\r\n3\tboss\r\n"},
                           {"Branches/InputLog0.txt", "|A|\n"}};
  const WholeReplay replay = imported(zipOf(members), "p.tasproj");
  std::string notes;
  EXPECT_EQ(unzipped(exported(replay, "bk2", &notes)), members);
  EXPECT_EQ(notes, "");
  EXPECT_THAT(unzipped(exported(edited(replay, R"("A":true)", R"("A":false)"), "bk2")),
              ElementsAre(members[0], ::testing::Key("Input Log.txt"), members[4], members[5]));

  WholeReplay clip = firstTicks(replay, 3);
  clip.ticks.erase(clip.ticks.begin());
  clip.header.firstTick = Tick{1};
  const Members cut = unzipped(exported(clip, "bk2", &notes));
  ASSERT_EQ(cut.size(), 4);
  EXPECT_EQ(cut[2].second, "0\tjump\r\n");
  EXPECT_THAT(notes, HasSubstr("VBlankCount, GreenZone.zst, LagLog, 2 markers of Markers.txt"));
}

TEST(Bk2, ACutOffArchiveOrLogGivesItsWholeFrames) {
  const std::vector<std::string> whole = contentOf(movieWith(cleanLog));
  const std::string file = zipOf(membersWith(cleanLog));
  damageEverywhere(file, "bk2", [&](const std::string& damaged, const WholeReplay& replay) {
    if (damaged.size() == file.size()) return;
    EXPECT_FALSE(replay.ending.complete);
    const WholeReplay again = imported(exported(replay, "bk2"), "again.bk2");
    EXPECT_TRUE(again.ending.complete);
    EXPECT_EQ(contentOf(again), std::vector(whole.begin(), whole.begin() + replay.ticks.size()));
  });
  const std::string log = replaced(cleanLog, "767,.,|\r\n[/Input]\r\n", "");
  EXPECT_EQ(movieWith(log).ticks.size(), 2);
  EXPECT_FALSE(movieWith(log).ending.complete);
  EXPECT_EQ(unzipped(rebuilt(movieWith(log), "bk2")), membersWith(log));
}

TEST(Bk2, RefusesOtherArchivesAndEndlessFrames) {
  EXPECT_THAT(messageOf([] {
                imported(zipOf({{"a.txt", "a"}}), "a.bk2");
              }),
              HasSubstr("\"Input Log.txt\""));
  EXPECT_EQ(errorOf([] { movieWith(std::string(5000, '|') + "\n"); }).code(), ErrorCode::Limit);
  EXPECT_THAT(messageOf([] { movieWith(std::string(17 << 20, ' ')); }), HasSubstr("16 MiB"));
}

TEST(Bk2, ExportsEditsAsAnArchiveThatUnzipReads) {
  const WholeReplay replay = movieWith(cleanLog);
  const TempFolder folder;
  folder.write("cut.bk2", exported(firstTicks(edited(replay, "-80", "5"), 2), "bk2"));
  EXPECT_THAT(mustRun(folder, "unzip -p cut.bk2 'Input Log.txt'"),
              ::testing::EndsWith("|r|    5,T.|\r\n[/Input]\r\n"));
  EXPECT_EQ(mustRun(folder, "unzip -p cut.bk2 Header.txt"),
            "Platform NES\r\nPAL True\r\nSHA1 AB12\r\n\r\n");
  EXPECT_THAT(refusalOf(replay, R"({"tick":1,)", R"({"tick":0,)", "bk2"),
              HasSubstr("two commands"));
  EXPECT_THAT(refusalOf(replay, "#Reset|", "#Power|", "bk2"), HasSubstr("logKey"));
}

TEST(Bk2, TheCorpusReadsAsExpectedAndComesBack) {
  SKIP_WITHOUT_CORPUS();
  forEachCorpusFile("bk2", [](const CorpusFile& file) {
    const WholeReplay replay = imported(file.bytes, file.path);
    EXPECT_EQ(replay.ticks.size(), file.ticks);
    EXPECT_EQ(jsonAt(replay.header.config, "logKey"), file.text("log_key"));
    const Metadata keys = {{"platform", "Platform"},
                           {"core", "Core"},
                           {"emu_version", "emuVersion"},
                           {"game_name", "GameName"},
                           {"rerecords", "rerecordCount"}};
    for (const auto& [theirs, ours] : keys) {
      const Json& expected = file.expect.get(theirs);
      EXPECT_EQ(valueOf(replay.header.metadata, ours),
                expected.is(Json::Type::Null) ? "" : expected.numberText());
    }
    const TempFolder folder;
    folder.write("back.bk2", rebuilt(replay, "bk2"));
    std::string names;
    for (const Json& member : file.expect.get("members")) {
      const std::string name(member.get("name").asString());
      names += name + '\n';
      EXPECT_THAT(mustRun(folder, "unzip -p back.bk2 '" + name + "' | sha256sum"),
                  HasSubstr(std::string(member.get("sha256").asString())));
    }
    EXPECT_EQ(mustRun(folder, "unzip -Z1 back.bk2"), names);
  });
}

}  // namespace
}  // namespace replay::test
