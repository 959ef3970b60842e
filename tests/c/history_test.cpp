#include "c_test.h"
#include "core/packed.h"
#include "replay/reader.h"

namespace replay::test {
namespace {

class CHistory : public CTest {
 protected:
  /// Gives a packed state in each of 100 ticks, and returns how many have history.
  int ticksWithHistory(const RecorderHandle& recorder) {
    EXPECT_NE(recorder, nullptr) << replay_last_error();
    for (char tick = 0; tick < 100; ++tick) {
      const std::string state = std::string(packed::magic) + std::string("\5\0\0\0\0\0\0\0", 8) +
                                tick + R"({"0":"uint8"})";
      replay_recorder_begin_tick(recorder.get(), -1);
      EXPECT_EQ(replay_recorder_set_state(recorder.get(), state.data(), state.size(), 0), 0);
    }
    EXPECT_EQ(replay_recorder_finish(recorder.get()), 0) << replay_last_error();
    int count = 0;
    for (Reader reader(path); const TickRecord* tick = reader.next();)
      count += tick->history ? 1 : 0;
    std::remove(path.c_str());
    return count;
  }

  int ticksWithHistory(const char* byName) {
    const replay_recorder_setup setup{.header = header, .options = byName};
    return ticksWithHistory({replay_recorder_start(path.c_str(), &setup), replay_recorder_close});
  }
};

TEST_F(CHistory, OfAPackedStateIsOnWithinItsBudgetUnlessAnOptionSaysOtherwise) {
  EXPECT_EQ(ticksWithHistory("{}"), 100);
  EXPECT_EQ(ticksWithHistory(R"({"history":null,"history_budget":null})"), 100);
  EXPECT_EQ(ticksWithHistory(R"({"history":false})"), 0);
  // Of 120 bytes, the whole state takes 27 and each patch 6.
  EXPECT_EQ(ticksWithHistory(R"({"history_budget":2})"), 16);
  EXPECT_EQ(ticksWithHistory(R"({"history":true,"history_budget":2})"), 100);

  options.history = 0;
  EXPECT_EQ(ticksWithHistory(openRecorder()), 100);
  options.history = -1;
  EXPECT_EQ(ticksWithHistory(openRecorder()), 0);
}

}  // namespace
}  // namespace replay::test
