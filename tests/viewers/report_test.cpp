#include <gmock/gmock.h>

#include <random>

#include "browser.h"
#include "container/tick_buffer.h"
#include "replay/writer.h"

namespace replay::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

void recordWithMarkup(const TempFolder& folder) {
  folder.write("script.jsonl", R"(
{"tick":40,"source":"<script>","command":{"chat":{"text":"</script><img src=x onerror=alert(1)>"}}}
{"tick":700,"marker":"<b>bold</b> <!--"}
{"tick":900,"source":"<script>","command":{"build":{"kind":"<svg onload=alert(2)>"}}}
)");
  mustRun(folder,
          "replay record -o a.rply --script script.jsonl --ai 2 --ticks 2000 --meta '<i>=@DATA@'");
}

TEST(Report, CanBeClickedThroughAndKeepsMarkupAsText) {
  const TempFolder folder;
  recordWithMarkup(folder);
  mustRun(folder, "replay report a.rply -o a.html");
  Browser browser;
  browser.open(folder / "a.html");
  browser.await("#headline", "Verified: 2000 hashes");
  browser.await("#replays", "<i> @DATA@");

  browser.click("#search");
  browser.type("<SCRIPT>");
  browser.await("#found", "2 of");
  browser.click(".row");
  browser.await("#detail", R"(tick 40, <script>: {"chat":{"text":"</script><img src=x onerror)");
  browser.await("#moment", "tick 40 (0:02)");
  browser.click("#search");
  browser.type(" rejected");
  browser.await("#found", "1 of");
  browser.await(".row.rejected", "<svg onload");

  browser.choose("#lanes", "kind");
  browser.await("#legend", "<script>");
  browser.choose("#markers", "<b>bold</b> <!--");
  browser.await("#moment", "tick 700");
  browser.click("#zoom-in");
  browser.await("#span", "Ticks 350 to 1349");
  browser.drag("#timeline", 0.9, 0.2);
  browser.await("#span", "Ticks 1000 to 1999");
  browser.click("#timeline", 0.999);
  browser.await("#moment", "tick 199");
  browser.scroll("#timeline", 200);
  browser.await("#span", "Ticks 0 to 1999");

  const std::string picture = R"(document.querySelector("#maps canvas").toDataURL())";
  browser.await("figcaption", "tick 199");
  const std::string late = browser.evaluate(picture);
  browser.drag("#scrubber", 0.99, 0);
  browser.await("figcaption", "the start");
  EXPECT_NE(browser.evaluate(picture), late);
  browser.click("#play");
  browser.await("figcaption", "tick");
  browser.click("#play");
  browser.drag("#maps canvas", 0.1, 0.3);
  browser.await("#pointed", ": ");

  EXPECT_EQ(browser.evaluate(R"(document.querySelectorAll("script, img, svg, b").length)"), "2");
  EXPECT_THAT(browser.complaints(), IsEmpty());
}

TEST(Report, ShowsWhereTwoReplaysOrAVerifyPart) {
  const TempFolder folder;
  folder.write("a.jsonl", R"({"tick":321,"source":"p1","command":{"chat":{"text":"<left>"}}})");
  folder.write("b.jsonl", R"({"tick":321,"source":"p1","command":{"chat":{"text":"<right>"}}})");
  mustRun(folder, R"(
      for side in a b; do replay record -o $side.rply --script $side.jsonl --ticks 700; done
      replay report a.rply b.rply -o two.html
      replay convert a.rply -o - --format jsonl | sed 's/<left>/<edited>/' >edited.jsonl
      replay report edited.jsonl -o failed.html)");
  Browser browser;
  browser.open(folder / "two.html");
  browser.await("#headline", "The states diverge at tick 321");
  browser.await("#tables", "State at tick 321: 1 difference");
  browser.await("#tables", R"(players[id=1].said"<left>""<right>")");
  browser.await("figure:last-child", "B: tick 321");
  browser.choose("#side", "B:");
  browser.await(".row.now", "<right>");
  browser.click("#timeline", 0.9);
  browser.await("#moment", "tick 6");
  browser.click("#show-finding");
  browser.await("#moment", "tick 321");

  browser.open(folder / "failed.html");
  browser.await("#headline", "diverged at tick 321");
  browser.await("#tables", R"(RecordedNowplayers[id=1].said"<left>""<edited>")");
  browser.await("figcaption", "no longer what was recorded");
  EXPECT_THAT(browser.complaints(), IsEmpty());
}

TEST(Report, TwoHoursOfAnyGameStayUnderFiveMegabytes) {
  const TempFolder folder;
  constexpr std::int64_t ticks = 2 * 3600 * 30;
  Writer writer(folder / "long.rply",
                {.model = {.name = "noise", .tickRate = {30, 1}}, .sources = {"p1", "p2"}});
  std::mt19937_64 random(1);
  TickBuffer tick;
  for (std::int64_t at = 0; at < ticks; ++at) {
    const std::array payload = {random(), random()};
    tick.reset({at});
    tick.addCommand(at % 2, {reinterpret_cast<const std::uint8_t*>(&payload), sizeof payload});
    writer.write(tick.record());
  }
  writer.finish({});
  folder.write("empty.jsonl", R"({"replay":{"model":"colony"}})");
  mustRun(folder, "replay report long.rply -o long.html; replay report empty.jsonl -o empty.html");
  EXPECT_LT(folder.read("long.html").size(), 5'000'000);

  Browser browser;
  browser.open(folder / "long.html");
  browser.await("#replays", "216,000 ticks, 2:00:00");
  browser.await("#headline", "Not verified");
  browser.await("#unlisted", "to 215999 are listed");
  browser.scroll("#list", 100'000'000);
  browser.await("#rows", "215999");
  browser.open(folder / "empty.html");
  browser.await("#replays", "0 ticks");
  EXPECT_THAT(browser.complaints(), IsEmpty());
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
