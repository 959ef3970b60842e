// What needs no browser. report_page_test.py drives the page itself.

#include <gmock/gmock.h>

#include <random>

#include "container/tick_buffer.h"
#include "replay/writer.h"
#include "report/sampling.h"
#include "support/shell.h"

namespace replay::test {
namespace {

using testing::HasSubstr;

TEST(Report, TwoHoursOfNoiseStayUnderFiveMegabytes) {
  const TempFolder folder;
  std::mt19937_64 random(1);
  const auto writeNoise = [&](const std::string& name) {
    Writer writer(folder / name, {.model = {.name = "noise"}, .sources = {"p1", "p2"}});
    TickBuffer tick;
    for (std::int64_t at = 0; at < std::int64_t{2} * 3600 * 30; ++at) {
      const std::array payload = {random(), random()};
      tick.reset({at});
      tick.addCommand(at / 100 % 2,
                      {reinterpret_cast<const std::uint8_t*>(&payload), sizeof payload});
      TickRecord record = tick.record();
      record.microseconds = random() % 66'000;
      Keyframe keyframe;
      if (at % 1000 == 999) {
        keyframe.save.resize(20'000);
        for (std::uint8_t& byte : keyframe.save) byte = static_cast<std::uint8_t>(random());
        record.keyframe = &keyframe;
      }
      writer.write(record);
    }
    writer.finish({});
  };
  writeNoise("a.rply");
  writeNoise("b.rply");
  mustRun(folder, "replay report a.rply b.rply -o two.html");
  EXPECT_LT(folder.read("two.html").size(), 5'000'000);
  EXPECT_GT(folder.read("two.html").size(), 2'000'000);
}

/// The ticks that are sampled of 36,000, if each adds so many bytes of noise to a page of 1 MB.
std::vector<std::int64_t> ticksSampled(const std::function<std::size_t(std::int64_t)>& bytesAt) {
  std::mt19937 random(1);
  report::Sampling sampling({0}, {35'999}, {});
  std::vector<std::int64_t> ticks;
  for (std::int64_t tick = 0; tick < 36'000; ++tick) {
    if (!sampling.wants({tick}, false)) continue;
    std::string text(bytesAt(tick), ' ');
    for (char& byte : text) byte = static_cast<char>(random());
    sampling.pace({.tick = {tick}}, text, 1'000'000);
    ticks.push_back(tick);
  }
  return ticks;
}

TEST(Report, TakesFewMoreSamplesThanThePageHolds) {
  const std::size_t ofSmallGame = ticksSampled([](std::int64_t) { return 50; }).size();
  EXPECT_GT(ofSmallGame, 2000);
  // 37 of these fit, in base64.
  EXPECT_THAT(ticksSampled([](std::int64_t) { return 20'000; }).size(),
              testing::AllOf(testing::Gt(18), testing::Lt(50)));
  EXPECT_EQ(ticksSampled([](std::int64_t tick) { return tick == 160 ? 200'000 : 50; }).size(),
            ofSmallGame);
  // After a busy start, the samples are close again.
  EXPECT_GT(ticksSampled([](std::int64_t tick) { return tick < 2000 ? 20'000 : 50; }).size(), 1800);
}

TEST(Report, NamesNoFolderOfAnAbsolutePath) {
  const TempFolder folder;
  mustRun(folder, R"(
      mkdir -p secret/mine secret/theirs
      replay record -o secret/mine/game.rply --ticks 400 --seed 1
      replay record -o secret/theirs/game.rply --ticks 400 --seed 2
      replay report "$PWD/secret/mine/game.rply" "$PWD/secret/theirs/game.rply" -o two.html)");
  EXPECT_THAT(folder.read("two.html"), HasSubstr("replay diff mine/game.rply theirs/game.rply"));
  EXPECT_THAT(folder.read("two.html"), testing::Not(HasSubstr("secret")));
}

TEST(Report, AModelThatCrashesOrHangsGetsItsPage) {
  const TempFolder folder;
  folder.write("script.jsonl", R"({"tick":10,"source":"p1","command":{"hire":{"wage":20}}}
{"tick":20,"source":"p1","command":{"hire":{"wage":30}}}
{"tick":450,"source":"p1","command":{"cut":{"wire":"black"}}})");
  mustRun(folder, "faulty-game record -o game.rply --script script.jsonl");
  const std::string report = "faulty-game report - -o - <game.rply --model ";
  EXPECT_THAT(mustRun(folder, report + "crash"), HasSubstr("Verify: crashed at tick 450"));
  EXPECT_THAT(mustRun(folder, report + "hang --timeout 1"), HasSubstr("Verify: timeout at tick"));
}

TEST(Report, ServesAGameThatLinksTheCommandLineAndGuardsItsOutput) {
  const TempFolder folder;
  mustRun(folder, COUNTER_GAME " record -o game.rply --ticks 30");
  EXPECT_THAT(mustRun(folder, COUNTER_GAME " report game.rply -o game.html"),
              HasSubstr("Verified: 30 hashes"));
  EXPECT_THAT(shell(folder, "replay report game.rply -o game.html").err, HasSubstr("--force"));
  EXPECT_THAT(shell(folder, "replay report game.rply -o game.rply --force").err,
              HasSubstr("also an input"));
  EXPECT_EQ(shell(folder, "head -c -60 game.rply | replay report - -o - >cut.html").status, 3);
  EXPECT_THAT(folder.read("cut.html"), testing::EndsWith("</html>\n"));
}

}  // namespace
}  // namespace replay::test
