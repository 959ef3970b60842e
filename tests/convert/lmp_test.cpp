#include <fmt/format.h>

#include <filesystem>

#include "convert/attachments.h"
#include "convert/formats.h"
#include "foreign_files.h"
#include "support/shell.h"

namespace replay::test {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;

std::string bytes(std::initializer_list<int> values) { return {values.begin(), values.end()}; }
std::string padded(std::string start, std::size_t size) {
  start.resize(size);
  return start;
}

std::string vanilla(int version) { return bytes({version, 3, 1, 7, 0, 0, 1, 0, 0, 1, 0, 0, 0}); }
std::string boom(int version, bool mbf, bool compatibility = true, std::size_t options = 64) {
  return bytes({version}) + (mbf ? "\x1dMBF\xe6\0"s : "\x1d\x42oom\xe6"s) +
         std::string(compatibility ? 1 : 0, '\0') + bytes({3, 1, 7, 0, 0}) +
         padded(bytes({1, 1, 0, 1, 0, 1, 0, 1, 0, 0, 0, 0, 1, 2}), options) + padded("\1", 32);
}
std::string mbf21() {
  return "\xdd\x1dMBF\xe6\0"s + bytes({3, 1, 7, 0, 0, 1, 0, 1, 0, 1, 0, 0, 0, 1, 2}) +
         bytes({1, 0, 0, 128, 0, 1, 1, 0, 1, 0, 25}) + padded("\1\0\1"s, 25) + padded("\1", 32);
}
std::string dsda(int ticks, int ticBytes) {
  const int marker = 17 + static_cast<int>(mbf21().size()) + ticBytes;
  return "\xff\x1d\x44SDA\xe6\2"s + bytes({0, 0, marker >> 8, marker, 0, 0, 0, ticks, 0}) + mbf21();
}
std::string shortTic() { return bytes({50, -24, 3, 1}); }
std::string longTic() { return bytes({50, -24, 0, 3, 1}); }
std::string threeTics() { return vanilla(109) + shortTic() + shortTic() + shortTic() + "\x80"; }

TEST(Lmp, ReadsEveryVariantByNameAndWritesItBack) {
  const std::vector<std::pair<std::string, std::string>> demos = {
      {"doom", bytes({3, 1, 7, 1, 0, 0, 0}) + shortTic()},
      {"heretic", bytes({3, 1, 7, 1, 0, 0, 0}) + shortTic() + "\5\6"},
      {"heretic", bytes({3, 1, 7, 0x11, 0, 0, 0}) + longTic() + "\5\6"},
      {"", vanilla(104) + shortTic()},
      {"", vanilla(109) + shortTic()},
      {"", vanilla(110) + bytes({1, 50, -24, 3})},
      {"", vanilla(111) + longTic()},
      {"", boom(200, false, true, 256) + shortTic()},
      {"", boom(202, false) + shortTic()},
      {"", boom(203, true) + shortTic()},
      {"", boom(203, false, false) + shortTic()},
      {"", boom(213, true) + shortTic()},
      {"", boom(214, true) + longTic()},
      {"", mbf21() + longTic()},
      {"", dsda(1, 10) + longTic() + bytes({0x26, 4, 5, 0x80, 1})},
      {"", "\xffPR+UM\0\1\1\0\x08UMAPINFOMAP07\0\0\0"s + boom(214, true) + longTic()},
  };
  for (const auto& [game, start] : demos) {
    SCOPED_TRACE(::testing::PrintToString(start));
    const std::string demo = start + "\x80\x80 footer";
    const WholeReplay replay = imported(demo, "demo", game);
    EXPECT_THAT(commandsOf(replay),
                ::testing::ElementsAre(
                    HasSubstr(R"(0 p1 {"forward":50,"strafe":-24,"turn":768,"fire":true,)")));
    EXPECT_THAT(replay.header.config, HasSubstr(R"("skill":3,"episode":1,"map":7)"));
    EXPECT_EQ(replay.header.seed,
              replay.header.config.find("signature") != std::string::npos ? 258 : 0);
    EXPECT_TRUE(replay.ending.complete);
    EXPECT_EQ(rebuilt(replay, "lmp"), demo);
  }
}

TEST(Lmp, AsksWhichGameAHeaderlessDemoIsOf) {
  EXPECT_THAT(messageOf([] {
                imported(bytes({3, 1, 7, 1, 0, 0, 0, 0x80}), "A.LMP");
              }),
              HasSubstr("ReadOptions::format doom or ReadOptions::format heretic"));
}

TEST(Lmp, NamesHexenWhereADemoMayBeOfIt) {
  const auto demoOf = [](int playerClass) {
    return padded(bytes({2, 1, 1, 1, playerClass}), 25) + "\x80";
  };
  EXPECT_THAT(messageOf([&] { imported(demoOf(1), "a.lmp"); }),
              HasSubstr("Hexen, whose demos cannot be read"));
  for (const char* game : {"doom", "heretic"})
    EXPECT_THAT(messageOf([&] { imported(demoOf(2), "a.lmp", game); }),
                HasSubstr("as Hexen's does"));
}

TEST(Lmp, RefusesOtherLumpsAndDemosWithNoPlayer) {
  EXPECT_THAT(messageOf([] { imported("FORM and so on", "a.lmp"); }), HasSubstr("ZDoom"));
  EXPECT_THAT(messageOf([] { imported(padded("\x6d\3", 13) + "\x80", "a.lmp"); }),
              HasSubstr("no player"));
}

TEST(Lmp, ACutOffDemoGivesItsWholeTics) {
  const std::string header = bytes({109, 3, 1, 7, 0, 0, 0, 0, 1, 0, 1, 0, 1});
  const WholeReplay replay = imported(header + shortTic() + shortTic() + shortTic(), "a.lmp");
  EXPECT_THAT(commandsOf(replay), ::testing::ElementsAre(HasSubstr("0 p2"), HasSubstr("0 p4")));
  EXPECT_FALSE(replay.ending.complete);
  damageEverywhere(header + shortTic() + shortTic() + "\x80xy", "lmp", comesBack("lmp"));
  damageEverywhere(boom(214, true) + longTic() + longTic() + "\x80", "lmp", comesBack("lmp"));
}

TEST(Lmp, ExportsEditsAndRenewsADsdaDemosLengths) {
  const WholeReplay replay = imported(threeTics(), "a.lmp");
  EXPECT_EQ(exported(edited(replay, R"("forward":50)", R"("forward":25)"), "lmp")[13], 25);
  EXPECT_EQ(exported(edited(replay, R"("map":7)", R"("map":9)"), "lmp")[3], 9);
  const std::string tic = longTic() + '\0';
  EXPECT_EQ(exported(firstTicks(imported(dsda(2, 12) + tic + tic + "\x80", "a"), 1), "lmp"),
            dsda(1, 6) + tic + "\x80");
}

/// A DSDA demo of `players` players that starts from `keyFrame`, if that is not empty.
std::string dsdaDemo(int tics, int players, const std::string& keyFrame) {
  std::string body = bytes({109, 3, 1, 7, 0, 0, 0, 0, 0, 1, players - 1, 0, 0});
  if (!keyFrame.empty()) body += bytes({static_cast<int>(keyFrame.size()), 0, 0, 0}) + keyFrame;
  for (int command = 0; command < tics * players; ++command) body += shortTic() + '\0';
  return "\xff\x1d\x44SDA\xe6\2"s + bytes({0, 0, 0, 17 + static_cast<int>(body.size())}) +
         bytes({0, 0, 0, tics * players, keyFrame.empty() ? 0 : 1}) + body + "\x80";
}

TEST(Lmp, KeepsTheKeyFrameThatADemoStartsFromWhole) {
  const std::string keyFrame = "a saved game \x80\x80\x80\x80\x80\x80 with end markers in it";
  const std::string demo = dsdaDemo(5, 1, keyFrame);
  const WholeReplay replay = imported(demo, "a.lmp");
  EXPECT_EQ(replay.ticks.size(), 5);
  EXPECT_EQ(rebuilt(replay, "lmp"), demo);
  EXPECT_EQ(exported(firstTicks(replay, 2), "lmp"), dsdaDemo(2, 1, keyFrame));
  EXPECT_THAT(messageOf([&] { imported(demo.substr(0, 40), "a.lmp"); }),
              HasSubstr("inside the key frame"));
  EXPECT_THAT(refusalOf(replay, R"("dsdaFlags":1)", R"("dsdaFlags":0)", "lmp"),
              HasSubstr("a key frame"));
}

TEST(Lmp, ADsdaHeaderCountsEachPlayersCommands) {
  const std::string demo = dsdaDemo(5, 2, "");
  EXPECT_EQ(rebuilt(imported(demo, "a.lmp"), "lmp"), demo);
  EXPECT_EQ(exported(firstTicks(imported(demo, "a.lmp"), 3), "lmp"), dsdaDemo(3, 2, ""));
  std::string miscounted = demo;
  miscounted[15] = 77;
  EXPECT_EQ(rebuilt(imported(miscounted, "a.lmp"), "lmp"), miscounted);
}

TEST(Lmp, TheFooterGivesThePortAndTheCommandLine) {
  const std::string text = "Port 1.0\n-iwad \"a.wad\"\n";
  const std::string listed = "PWAD" + bytes({2, 0, 0, 0, 35, 0, 0, 0}) + text +
                             bytes({12, 0, 0, 0, 8, 0, 0, 0}) + "PORTNAME" +
                             bytes({21, 0, 0, 0, 13, 0, 0, 0}) + "CMDLINE\0"s;
  const std::string unlisted = "PWAD" + bytes({0, 0, 0, 0, 12, 0, 0, 0}) + text;
  for (const std::string& footer : {listed, unlisted}) {
    EXPECT_THAT(detailsOf(imported(threeTics() + footer, "a.lmp").ending),
                ::testing::ElementsAre(::testing::Pair("commandLine", "-iwad \"a.wad\""),
                                       ::testing::Pair("port", "Port 1.0")));
  }
  damageEverywhere(threeTics() + listed, "lmp", [](const std::string&, const WholeReplay& replay) {
    EXPECT_LE(detailsOf(replay.ending).size(), 2);
  });
}

TEST(Lmp, RefusesByNameWhatADemoCannotHold) {
  const WholeReplay replay = imported(threeTics(), "a.lmp");
  const auto refusal = [&](std::string_view from, std::string_view to) {
    return refusalOf(replay, from, to, "lmp");
  };
  EXPECT_THAT(refusal(R"("forward":50)", R"("forward":-128)"),
              HasSubstr("tick 0: lmp cannot hold forward -128"));
  EXPECT_THAT(refusal(R"("turn":768)", R"("turn":5)"), HasSubstr("turn 5"));
  EXPECT_THAT(refusal(R"({"tick":1,)", R"({"tick":0,)"), HasSubstr("two commands"));
  EXPECT_THAT(refusal(R"({"tick":1,)", "{\"tick\":1,\"marker\":\"exit\"}\n{\"tick\":1,"),
              HasSubstr("the marker \"exit\""));
  EXPECT_THAT(refusal(R"("seed":0)", R"("seed":7)"), HasSubstr("the seed 7"));
  EXPECT_THAT(refusal(R"("model":"doom")", R"("model":"colony")"), HasSubstr("\"colony\""));
}

TEST(Lmp, DsdaDoomPlaysACutDemoAtItsNewLength) {
  const std::string program = "/usr/games/dsda-doom";
  if (!std::filesystem::exists(program)) GTEST_SKIP() << "tools/test installs " << program;
  const auto repeated = [](const std::string& tic) {
    return replaced(std::string(40, '.'), ".", tic);
  };
  for (const std::string& start :
       {vanilla(109) + repeated(shortTic()), boom(214, true) + repeated(longTic()),
        dsda(40, 240) + repeated(longTic() + '\0')}) {
    const TempFolder folder;
    folder.write("cut.lmp", exported(firstTicks(imported(start + "\x80", "a.lmp"), 17), "lmp"));
    const Ran ran =
        shell(folder, fmt::format("HOME=$PWD XDG_DATA_HOME=$PWD SDL_VIDEODRIVER=dummy "
                                  "timeout 120 {} -iwad freedoom2.wad -timedemo cut.lmp "
                                  "-nodraw -nosound 2>&1",
                                  program));
    EXPECT_THAT(ran.out, HasSubstr("Timed 17 gametics"));
  }
}

void expectHeaderOf(const CorpusFile& file, const Header& header) {
  JsonDocument document;
  const Json& config = document.parse(header.config);
  const bool wrapped = file.expect.find("inner_version") != nullptr;
  const std::map<std::string_view, std::string_view> fields = {
      {wrapped ? "inner_version" : "version", "version"},
      {"skill", "skill"},
      {"episode", "episode"},
      {"map", "map"},
      {"deathmatch", "deathmatch"},
      {"respawn", "respawn"},
      {"fast", "fast"},
      {"nomonsters", "noMonsters"},
      {"console_player", "consolePlayer"}};
  for (const auto& [theirs, ours] : fields) {
    const Json* expected = file.expect.find(theirs);
    const Json* found = config.find(ours);
    EXPECT_EQ(found ? found->raw() : "null", expected ? expected->raw() : "null") << ours;
  }
  EXPECT_EQ(header.seed, file.expect.find("rngseed") ? file.number("rngseed") : 0);
  std::vector<std::string> players;
  for (const Json& player : file.expect.get("players")) {
    players.push_back(fmt::format("p{}", player.asInteger<int>() + 1));
  }
  EXPECT_EQ(header.sources, players);
}

TEST(Lmp, TheCorpusReadsAsExpectedAndComesBack) {
  SKIP_WITHOUT_CORPUS();
  forEachCorpusFile("lmp", [](const CorpusFile& file) {
    const bool headerless = file.expect.get("version").is(Json::Type::Null);
    const WholeReplay replay =
        imported(file.bytes, file.path, std::string(headerless ? file.text("game") : ""));
    EXPECT_EQ(replay.ticks.size(), file.ticks);
    EXPECT_EQ(replay.header.model.name, file.text("game"));
    expectHeaderOf(file, replay.header);
    EXPECT_EQ(replay.ending.complete, file.expect.get("end_marker").asBool());
    EXPECT_EQ(findText(replay.ending.attachments, "lmp/footer").value_or("").size(),
              file.number("footer_bytes"));
    EXPECT_TRUE(rebuilt(replay, "lmp") == file.bytes);
  });
}

}  // namespace
}  // namespace replay::test
