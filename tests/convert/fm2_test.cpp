#include <algorithm>

#include "convert/text_lines.h"
#include "foreign_files.h"

namespace replay::test {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string onePad(const std::string& moreKeys = "") {
  return "version 3\nromFilename a|b c\nport0 1\nport1 0\ncomment one\ncomment two\n" + moreKeys +
         "|2|........|||\n|0|R......A|||\n|0|...U..B.|||\n";
}
std::string binary() { return "version 3\nbinary 1\nport0 1\nport1 0\n|\2\0\0\x81\0\x12"s; }

TEST(Fm2, NamesKeysButtonsAndConsoleCommands) {
  const WholeReplay replay = imported(onePad("palFlag 1\n"), "movie");
  EXPECT_EQ(replay.header.metadata.at("romFilename"), "a|b c");
  EXPECT_EQ(replay.header.metadata.at("comment 2"), "two");
  EXPECT_EQ(replay.header.model.tickRate.ticks / replay.header.model.tickRate.seconds, 50);
  EXPECT_THAT(
      commandsOf(replay),
      ElementsAre(HasSubstr(R"(0 console {"console":{"reset":false,"power":true)"),
                  HasSubstr(R"(0 p1 {"pad":{"a":false)"),
                  R"(1 p1 {"pad":{"a":true,"b":false,"select":false,"start":false,"up":false,)"
                  R"("down":false,"left":false,"right":true}})",
                  HasSubstr(R"("b":true,"select":false,"start":false,"up":true)")));
}

TEST(Fm2, ReadsTheSameHoweverItWasSavedAndComesBackThatWay) {
  const std::string clean = onePad();
  for (const std::string& movie :
       {"\xef\xbb\xbf" + clean, replaced(clean, "\n", "\r\n"), clean.substr(0, clean.size() - 1),
        replaced(clean, "||\n", "|| note\n\n"), replaced(clean, "R......A", "x      y"), binary(),
        replaced(clean, "\n|", "\n \t|"), onePad("length 3\n") + "|editor's data"}) {
    SCOPED_TRACE(movie);
    const WholeReplay replay = imported(movie, "MOVIE.FM2");
    EXPECT_EQ(contentOf(replay), contentOf(imported(clean, "clean")));
    EXPECT_TRUE(replay.ending.complete);
    EXPECT_EQ(rebuilt(replay, "fm2"), movie);
  }
}

TEST(Fm2, ReadsFourPadsAndTheZapper) {
  const std::vector<std::pair<std::string, std::string>> movies = {
      {"version 3\nfourscore 1\n|0|........|........|........|.......A||\n",
       R"(0 p4 {"pad":{"a":true)"},
      {"version 3\nport0 0\nport1 2\n|0||007 132 1 0 5000000000||\n",
       R"(0 p2 {"zapper":{"x":7,"y":132,"button":1,"flag":0,"counter":5000000000}})"},
      {"version 3\nport0 0\nport1 2\nbinary 1\n|\0\7\x84\1\0\x09\0\0\0\0\0\0\0"s,
       R"(0 p2 {"zapper":{"x":7,"y":132,"button":1,"flag":0,"counter":9}})"}};
  for (const auto& [movie, last] : movies) {
    const WholeReplay replay = imported(movie, "movie");
    EXPECT_THAT(commandsOf(replay).back(), HasSubstr(last));
    EXPECT_EQ(rebuilt(replay, "fm2"), movie);
  }
}

TEST(Fm2, ADeviceThatFceuxDoesNotLogIsAnEmptyPort) {
  for (const std::string& clean : {onePad(), binary()}) {
    for (const char* port : {"port1 4", "port1 -1"}) {
      const std::string movie = replaced(clean, "port1 0", port);
      const WholeReplay replay = imported(movie, "movie");
      EXPECT_EQ(contentOf(replay), contentOf(imported(clean, "clean")));
      EXPECT_EQ(rebuilt(replay, "fm2"), movie);
    }
  }
}

TEST(Fm2, AnEditDropsTasEditorsDataAndSaysSo) {
  const std::string project = replaced(binary(), "binary 1\n", "binary 1\nlength 3\n") + "MARKERS";
  const WholeReplay replay = imported(project, "project.fm3");
  std::string notes;
  EXPECT_EQ(exported(replay, "fm2", &notes), project);
  EXPECT_EQ(notes, "");
  for (const WholeReplay& changed :
       {firstTicks(replay, 2), edited(replay, R"("a":true)", R"("a":false)"),
        edited(replay, R"("binary":)", R"("comment":"moves the log","binary":)")}) {
    notes.clear();
    EXPECT_THAT(exported(changed, "fm2", &notes), ::testing::Not(HasSubstr("MARKERS")));
    EXPECT_THAT(notes, HasSubstr("TAS Editor's data"));
  }
}

TEST(Fm2, ACutOffMovieGivesItsWholeFrames) {
  for (const std::string& movie : {onePad() + "|0|R..", onePad("length 4\n"), binary() + '\0'}) {
    const WholeReplay replay = imported(movie, "movie");
    EXPECT_EQ(replay.ticks.size(), 3);
    EXPECT_FALSE(replay.ending.complete);
  }
  damageEverywhere(onePad("length 3\n"), "fm2", comesBack("fm2"));
  damageEverywhere(binary(), "fm2", comesBack("fm2"));
}

TEST(Fm2, NamesTheCauseOfMalformedText) {
  EXPECT_THAT(messageOf([] { imported(replaced(onePad(), "\n", "\r"), "a.fm2"); }),
              HasSubstr("bare CR"));
  EXPECT_THAT(messageOf([] { imported(replaced(onePad(), "R......A", "R..A"), "a.fm2"); }),
              HasSubstr("a.fm2: line 8: "));
}

TEST(Fm2, ExportsEditsAndRenewsTheLength) {
  const WholeReplay replay = imported(replaced(onePad("length 3\n"), "R......A", "x......y"), "m");
  EXPECT_THAT(exported(edited(replay, R"("a":true)", R"("a":false)"), "fm2"),
              HasSubstr("\n|0|R.......|||\n"));
  EXPECT_THAT(exported(edited(replay, R"("two")", R"("2")"), "fm2"), HasSubstr("\ncomment 2\n"));
  EXPECT_THAT(exported(firstTicks(replay, 1), "fm2"),
              ::testing::EndsWith("length 1\n|2|........|||\n"));
  EXPECT_THAT(refusalOf(replay, R"("source":"p1")", R"("source":"console")", "fm2"),
              HasSubstr("fm2 cannot hold two commands of \"console\""));
  EXPECT_THAT(refusalOf(replay, R"("two")", R"("a\nb")", "fm2"), HasSubstr("\"comment 2\""));
}

void expectKeysOf(const CorpusFile& file, const Metadata& keys) {
  const auto number = [&](const std::string& key) {
    return parseDecimal<std::uint64_t>(valueOf(keys, key)).value_or(0);
  };
  const auto lines = [&](std::string_view key) {
    return std::ranges::count_if(keys,
                                 [&](const auto& pair) { return pair.first.starts_with(key); });
  };
  EXPECT_EQ(number("emuVersion"), file.number("emu_version"));
  EXPECT_EQ(keys.contains("rerecordCount") ? keys.at("rerecordCount") : "null",
            file.expect.get("rerecords").raw());
  EXPECT_EQ(number("palFlag") == 1, file.expect.get("pal").asBool());
  EXPECT_EQ(number("fourscore") == 1, file.expect.get("fourscore").asBool());
  EXPECT_EQ(number("binary") == 1, file.expect.get("binary").asBool());
  int port = 0;
  for (const Json& device : file.expect.get("ports")) {
    EXPECT_EQ(keys.at("port" + std::to_string(port++)), device.raw());
  }
  EXPECT_EQ(keys.at("romFilename"), file.text("rom_filename"));
  EXPECT_EQ(keys.at("romChecksum"), file.text("rom_checksum"));
  EXPECT_EQ(keys.at("guid"), file.text("guid"));
  EXPECT_EQ(lines("comment"), file.number("comments"));
  EXPECT_EQ(lines("subtitle"), file.number("subtitles"));
  EXPECT_EQ(keys.contains("savestate"), file.expect.get("savestate").asBool());
}

TEST(Fm2, TheCorpusReadsAsExpectedAndComesBack) {
  SKIP_WITHOUT_CORPUS();
  forEachCorpusFile("fm2", [](const CorpusFile& file) {
    const WholeReplay replay = imported(file.bytes, file.path);
    EXPECT_EQ(replay.ticks.size(), file.ticks);
    expectKeysOf(file, replay.header.metadata);
    std::size_t consoleCommands = 0;
    std::map<std::string, std::size_t> pressed;
    forEachCommand(replay, [&](std::string_view source, Bytes payload) {
      const std::string json = replay.header.model.commandSchema.toJson(payload);
      if (source == "console") ++consoleCommands;
      if (!json.starts_with(R"({"pad")")) return;
      pressed[std::string(source)] += json.size() - replaced(json, "true", "yes").size();
    });
    EXPECT_EQ(consoleCommands, file.number("frames_with_command"));
    ASSERT_EQ(pressed.size(), file.expect.get("pressed_by_pad").size());
    auto pad = pressed.begin();
    for (const Json& count : file.expect.get("pressed_by_pad")) {
      EXPECT_EQ(pad++->second, count.asInteger<std::size_t>());
    }
    EXPECT_TRUE(rebuilt(replay, "fm2") == file.bytes);
  });
}

}  // namespace
}  // namespace replay::test
