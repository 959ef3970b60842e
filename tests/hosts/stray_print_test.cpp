// Prints that look like answers, on the stream that the answers take.

#include <fmt/format.h>

#include "hosts/error_watch.h"
#include "support/host_test.h"

namespace replay::test {
namespace {

class StrayPrint : public HostTest {
 protected:
  /// `arguments` are the request in which the game prints, what it prints, and its faults.
  static std::string game(const std::string& arguments) {
    return fmt::format(" --model 'exec:python3 -S \"{}\" {}'",
                       sourcePath("tests/hosts/games/chatty.py"), arguments);
  }
  void SetUp() override {
    must("replay record -o game.rply --ticks 9 --ai 0" + game("never none"));
  }
  std::string verdictOf(const std::string& arguments) {
    return jsonAt(run("replay verify game.rply --json --every-keyframe" + game(arguments)).out,
                  "verdict");
  }
};

TEST_F(StrayPrint, NeverChangesAVerdict) {
  for (const char* print : {"error", "empty", "slow-empties", "entry", "labelled"}) {
    SCOPED_TRACE(print);
    EXPECT_EQ(verdictOf(fmt::format("always {}", print)), "ok");
    EXPECT_EQ(verdictOf(fmt::format("always {} other-view", print)), "diverged");
    EXPECT_EQ(verdictOf(fmt::format("step {} breaks", print)), "failed");
    EXPECT_EQ(verdictOf(fmt::format("step {} errs", print)), "crashed");
    EXPECT_EQ(verdictOf(fmt::format("start {} refuses", print)), "incompatible");
  }
}

TEST_F(StrayPrint, NeverChangesARecording) {
  for (const char* print : {"error", "empty", "entry", "labelled"}) {
    must("replay record -o again.rply --force --ticks 9 --ai 0" +
         game(fmt::format("always {}", print)));
    EXPECT_EQ(folder.read("again.rply"), folder.read("game.rply")) << print;
  }
}

TEST_F(StrayPrint, IsToldFromAnAnswerWithMembersOfTheGamesOwn) {
  EXPECT_EQ(verdictOf("never none extends"), "ok");
  EXPECT_EQ(verdictOf("never none extends breaks"), "failed");
}

TEST(ErrorWatch, GivesAnErrorToItsAnswerHoweverTheStreamIsSplit) {
  const std::string log =
      "OOPS before\n\x1ereplay: fail on OOPS\n\x1e\nno OOPS\n\x1e\r\nOOPS one\r\nOOPS two\n\x1e\n";
  for (std::size_t size = 1; size <= log.size(); ++size) {
    ErrorWatch watch;
    for (std::size_t at = 0; at < log.size(); at += size) watch.add(log.substr(at, size));
    EXPECT_EQ(watch.takeError(3), std::nullopt);
    EXPECT_EQ(watch.takeError(4), "OOPS one");
    EXPECT_EQ(watch.takeError(5), std::nullopt);
    EXPECT_FALSE(watch.awaits(4));
    EXPECT_TRUE(watch.awaits(5));
  }
}

}  // namespace
}  // namespace replay::test
