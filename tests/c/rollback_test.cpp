#include <random>

#include "c_test.h"
#include "container/history.h"
#include "os/file.h"
#include "replay/fields.h"
#include "replay/reader.h"

namespace replay::test {
namespace {

using testing::HasSubstr;

struct Purse {
  std::int64_t total;
  static void describeFields(Fields<Purse>& fields) { fields.add("total", &Purse::total); }
};

/// A loop of the game's own. The parameter says whether it calls set_fields, or else set_state.
class CRollback : public CTest, public testing::WithParamInterface<bool> {
 protected:
  void start(const std::string& more) {
    const std::string byName = R"({"overwrite":true,"keyframe_interval":7)" + more + "}";
    header.info.state_schema = GetParam() ? "packed" : "json";
    const replay_recorder_setup setup{.header = header, .options = byName.c_str()};
    recorder.reset();
    recorder.reset(replay_recorder_start(path.c_str(), &setup));
    ASSERT_NE(recorder, nullptr) << replay_last_error();
    totals = {0};
  }

  /// Plays up to `end`. A `guess` other than 0 is a wrong prediction.
  void playTo(std::int64_t end, int guess = 0) {
    for (std::int64_t tick = std::ssize(totals) - 1; tick < end; ++tick) {
      const std::string number = std::to_string(tick + guess);
      const std::string source = "p" + std::to_string(tick / 9 + guess);
      replay_recorder_add(recorder.get(), source.c_str(), number.data(), number.size());
      ASSERT_EQ(replay_recorder_begin_tick(recorder.get(), -1)->number, tick);
      const Purse purse{totals.emplace_back(totals.back() + tick + guess)};
      if (purse.total % 3 == 0) replay_recorder_reject(recorder.get(), 0, "a third");
      if (purse.total % 4 == 0) replay_recorder_mark(recorder.get(), "a fourth", 1);
      replay_recorder_hash_channel(recorder.get(), "sum", &purse, sizeof purse);
      if (replay_recorder_wants_state(recorder.get()) == 0) continue;
      const std::string state = stateOf(purse.total);
      ASSERT_EQ(GetParam()
                    ? replay_recorder_set_fields(recorder.get(), typeOf<Purse>(), &purse, 1)
                    : replay_recorder_set_state(recorder.get(), state.data(), state.size(), 1),
                0)
          << replay_last_error();
    }
  }

  void rewind(std::int64_t tick) {
    totals.resize(tick + 1);
    ASSERT_EQ(replay_recorder_rewind(recorder.get(), tick), 0) << replay_last_error();
  }

  std::string finish() {
    EXPECT_EQ(replay_recorder_finish(recorder.get()), 0) << replay_last_error();
    return os::readFile(path);
  }

  std::string lockstep(std::int64_t ticks, const std::string& more = "") {
    start(more);
    playTo(ticks);
    return finish();
  }

  RecorderHandle recorder{nullptr, replay_recorder_close};
  std::vector<std::int64_t> totals;  // Before each tick.
};

TEST_P(CRollback, GivesTheVeryBytesOfALockstepRecording) {
  std::mt19937 random(1);
  for (const std::string more : {"", R"(,"history":true)", R"(,"hash_interval":4)"}) {
    const std::string expected = lockstep(40, more);
    start(more + R"(,"rollback_window":8)");
    for (std::int64_t tick = 0; tick < 40; ++tick) {
      playTo(tick + 1 + static_cast<int>(random() % 8), 1);
      rewind(tick);
      playTo(tick + 1);
    }
    EXPECT_EQ(replay_recorder_confirm(recorder.get(), 40), -1);
    EXPECT_THAT(replay_last_error(), HasSubstr("before it is played"));
    EXPECT_EQ(replay_recorder_confirm(recorder.get(), 39), 0);
    EXPECT_EQ(replay_recorder_rewind(recorder.get(), 39), -1);
    EXPECT_EQ(finish(), expected) << more;
  }
}

TEST_P(CRollback, TheStateOfADiscardedPlayIsNotTheLastKeyframe) {
  const std::string expected = lockstep(14);
  for (const bool rewinds : {false, true}) {
    start(R"(,"rollback_window":8)");
    playTo(14);
    playTo(17, 1);
    if (rewinds) rewind(14);
    replay_recorder_confirm(recorder.get(), 13);
    EXPECT_EQ(finish(), expected);
    if (!rewinds) {
      EXPECT_EQ(replay_recorder_ticks_left_out(recorder.get()), 3);
    }
  }
}

TEST_P(CRollback, AReportedDesyncWritesTheRecentStates) {
  start(R"(,"rollback_window":8,"history":false,"hash_interval":4,"recent_state_ticks":5)");
  playTo(27);
  playTo(30, 1);
  EXPECT_EQ(replay_recorder_report_desync(recorder.get(), 26), 0);
  rewind(27);
  playTo(33);
  finish();
  ViewTracker views;
  Reader reader(path);
  while (const TickRecord* tick = reader.next()) {
    views.add(*tick);
    if (tick->tick.value < 25 || tick->tick.value > 26) continue;
    EXPECT_EQ(reader.header().model.stateSchema.toJson(views.view().value()),
              stateOf(totals.at(tick->tick.value + 1)));
  }
}

INSTANTIATE_TEST_SUITE_P(Described, CRollback, testing::Bool());

TEST_F(CTest, AnAttachmentThatWasRefusedInADiscardedPlayIsNoLoss) {
  const replay_plugin idle{.abi_version = REPLAY_ABI_VERSION,
                           .start = [](void*, std::uint64_t, const char*, replay_host*) {},
                           .step = [](void*, const replay_tick*, replay_host*) {},
                           .hash = [](void*, replay_host*) -> std::uint64_t { return 1; }};
  const replay_recorder_setup setup{
      .header = header, .options = R"({"rollback_window":8})", .plugin = &idle};
  const RecorderHandle recorder(replay_recorder_start(path.c_str(), &setup), replay_recorder_close);
  replay_recorder_step(recorder.get(), -1);
  EXPECT_EQ(replay_recorder_attach(recorder.get(), nullptr, "", 0), -1);
  EXPECT_EQ(replay_recorder_rewind(recorder.get(), 1), 0);
  EXPECT_EQ(replay_recorder_step(recorder.get(), -1), REPLAY_LOST);
  EXPECT_EQ(replay_recorder_rewind(recorder.get(), 0), 0);
  EXPECT_EQ(replay_recorder_step(recorder.get(), -1), 0);
}

}  // namespace
}  // namespace replay::test
