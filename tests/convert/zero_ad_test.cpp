#include "foreign_files.h"
#include "support/shell.h"

namespace replay::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* match =
    R"(start {"settings":{"Seed":42,"PlayerData":[{"Name":"Ana"},{"Name":"Ana"}]},"timestamp":17}
turn 0 200
end
hash 0123456789abcdef0123456789abcdef
turn 1 500
cmd 2 {"type":"walk","x":1.50}
cmd -1 {"type":"stop"}
end
hash-quick fedcba9876543210fedcba9876543210
)";

TEST(ZeroAd, GivesTurnsPlayersKindsAndHashes) {
  WholeReplay replay = imported(match, "commands");
  EXPECT_EQ(replay.header.seed, 42);
  EXPECT_THAT(commandsOf(replay), ElementsAre(HasSubstr(R"(1 Ana (2) {"type":"walk")"),
                                              R"(1 player -1 {"type":"stop"})"));
  EXPECT_EQ(replay.ticks.at(1).microseconds, 500'000);
  EXPECT_EQ(replay.ticks.at(0).record().hashes[0].channel, "full");
  EXPECT_EQ(replay.ticks.at(1).record().hashes[0].channel, "quick");
  EXPECT_EQ(replay.ticks.at(1).record().hashes[0].value.size(), 16);
  EXPECT_TRUE(replay.ticks.at(1).attachments.empty());
}

TEST(ZeroAd, TwoPlayersCopiesHaveOneConfig) {
  const Header other = imported(replaced(match, ":17}", ":18}"), "commands").header;
  EXPECT_EQ(other.config, imported(match, "commands").header.config);
  EXPECT_EQ(other.metadata.at("timestamp"), "18");
}

TEST(ZeroAd, ReadsTheSameHoweverItWasSavedAndComesBackThatWay) {
  const std::string clean = match;
  for (const std::string& text :
       {clean, "\xef\xbb\xbf" + clean, replaced(clean, "\n", "\r\n"),
        clean.substr(0, clean.size() - 1), "\n" + replaced(clean, "\n", " \n\n"),
        replaced(clean, "end\n", "note x\nend\n"), replaced(clean, "turn 1", "turn 9"),
        replaced(clean, "abcdef", "ABCDEF"), replaced(clean, R"([{"Name")", R"([null,{"Name")")}) {
    SCOPED_TRACE(text);
    const WholeReplay replay = imported(text, "COMMANDS.TXT");
    EXPECT_EQ(contentOf(replay), contentOf(imported(clean, "clean")));
    EXPECT_TRUE(replay.ending.complete);
    EXPECT_EQ(rebuilt(replay, "0ad"), text);
  }
}

TEST(ZeroAd, ARejoinedPlayersClockGoesOnFromTheMatchesTime) {
  EXPECT_EQ(imported("start {}\r\nturn 70 500\r\nend\r\n", "commands").header.startMicroseconds,
            35'000'000);
  EXPECT_EQ(imported(match, "commands").header.startMicroseconds, 0);
  const std::string endless = "start {}\nturn 4294967295 4000000\nend\n";
  EXPECT_EQ(rebuilt(imported(endless, "commands"), "0ad"), endless);
}

TEST(ZeroAd, KeepsBytesThatAreNotUtf8AndARejoinedPlayersTurnNumbers) {
  const std::string text =
      "start {\"map\":\"\xe9\"}\nturn 70 200\ncmd 1 {\"type\":\"\xe9\"}\nend\n";
  const WholeReplay replay = imported(text, "commands");
  EXPECT_THAT(commandsOf(replay), ElementsAre("70 player 1 {\"type\":\"\xef\xbf\xbd\"}"));
  EXPECT_EQ(rebuilt(replay, "0ad"), text);
}

TEST(ZeroAd, KeepsHalfASurrogatePair) {
  const std::string text = R"(start {"settings":{"PlayerData":[{"Name":"a\udc00"}]}}
turn 0 200
cmd 1 {"message":"\ud83d \\ud83d \ud83d\ud83d\ude00"}
end
)";
  const WholeReplay replay = imported(text, "commands");
  EXPECT_THAT(commandsOf(replay),
              ElementsAre("0 a\uFFFD {\"message\":\"\uFFFD \\\\ud83d \uFFFD\U0001F600\"}"));
  EXPECT_EQ(rebuilt(replay, "0ad"), text);
}

TEST(ZeroAd, ReadsModsAsOlderAndNewerReleasesListThem) {
  for (const std::string mods :
       {R"([["public","0.0.24"],["maps","2"]])",
        R"([{"mod":"public","version":"0.0.24"},{"mod":"maps","version":"2"}])"}) {
    EXPECT_EQ(imported(R"(start {"mods":)" + mods + "}\n", "commands").header.model.content,
              "public 0.0.24, maps 2");
  }
}

TEST(ZeroAd, ACrashedMatchGivesItsWholeTurns) {
  for (const char* tail : {"tu", "turn 2 200\n", "turn 2 200\ncmd 1 {\"ty", "hash 01"}) {
    const WholeReplay replay = imported(std::string(match) + tail, "commands");
    EXPECT_EQ(contentOf(replay), contentOf(imported(match, "commands")));
    EXPECT_FALSE(replay.ending.complete);
  }
  damageEverywhere(match, "0ad", comesBack("0ad"));
}

TEST(ZeroAd, NamesTheLineOfAMalformedCommand) {
  EXPECT_THAT(messageOf([] { imported(replaced(match, "1.50}", "1.50"), "c.txt"); }),
              HasSubstr("c.txt: line 6: "));
}

TEST(ZeroAd, ExportsEditsAndRefusesWhatItCannotHold) {
  const WholeReplay replay = imported(std::string(match) + "note x\n", "commands");
  EXPECT_EQ(exported(edited(replay, "1.50", "7"), "0ad"),
            replaced(match, "1.50", "7") + "note x\n");
  EXPECT_THAT(exported(firstTicks(replay, 1), "0ad"), ::testing::EndsWith("abcdef\n"));
  EXPECT_THAT(refusalOf(replay, "500000", "500001", "0ad"), HasSubstr("500001 microseconds"));
  EXPECT_THAT(refusalOf(replay, R"("quick")", R"("ram")", "0ad"), HasSubstr("channel \"ram\""));
  EXPECT_THAT(refusalOf(replay, R"("seed":42)", R"("seed":1)", "0ad"), HasSubstr("the seed 1"));
}

TEST(ZeroAd, TheCorpusReadsAsExpectedAndComesBack) {
  SKIP_WITHOUT_CORPUS();
  forEachCorpusFile("0ad", [](const CorpusFile& file) {
    const WholeReplay replay = imported(file.bytes, file.path);
    EXPECT_EQ(replay.ticks.size(), file.ticks);
    EXPECT_EQ(replay.header.model.version, file.text("engine_version"));
    EXPECT_EQ(jsonAt(replay.header.config, "settings/mapName"), file.text("map_name"));
    EXPECT_EQ(replay.header.seed, file.number("seed"));
    std::vector<std::string> players;
    for (const Json& player : file.expect.get("players")) players.emplace_back(player.asString());
    EXPECT_EQ(replay.header.sources, players);
    std::uint64_t microseconds = 0;
    for (const TickBuffer& tick : replay.ticks) microseconds += tick.microseconds.value_or(0);
    EXPECT_EQ(microseconds, 1000 * file.number("duration_ms"));
    std::map<std::string, int> kinds;
    std::map<std::string, int> expected;
    forEachCommand(replay, [&](auto, Bytes payload) { ++kinds[Schema::json().kindOf(payload)]; });
    for (const Json& kind : file.expect.get("cmd_types")) {
      expected.emplace(kind.key(), kind.asInteger<int>());
    }
    EXPECT_EQ(kinds, expected);
    EXPECT_TRUE(rebuilt(replay, "0ad") == file.bytes);
  });
}

}  // namespace
}  // namespace replay::test
