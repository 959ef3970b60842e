// A traced tick moves a field, and the place that it leaves is then used for something else.

#include <sys/mman.h>

#include "trace/tracing_model.h"
#include "traces.h"

namespace replay::test {
namespace {

class MovingGame final : public Model {
 public:
  explicit MovingGame(bool unmaps) : unmaps_(unmaps) { *gold_ = 70001; }

  [[nodiscard]] ModelInfo info() const override {
    return {.name = "game", .stateSchema = Schema::json()};
  }
  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override {}
  void step(const StepInput& /*input*/, StepOutput& /*output*/) override {
    int* old = std::exchange(gold_, newPage());
    *gold_ = *old + 1;
    unmaps_ ? ::munmap(old, 1) : ::madvise(old, 1, MADV_DONTNEED);
  }
  std::uint64_t hash() override { return *gold_; }
  std::optional<Buffer> view() override {
    return toBuffer(asBytes(fmt::format(R"({{"gold":{}}})", *gold_)));
  }

 private:
  static int* newPage() {
    return static_cast<int*>(
        ::mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  }

  bool unmaps_;
  int* gold_ = newPage();
};

TEST(MovedField, IsNotReadWhereItWas) {
  if (!tracesNativeCode) GTEST_SKIP() << "native code is not traced in this build";
  for (const bool unmaps : {false, true}) {
    const std::unique_ptr<Model> game = withTracing(std::make_unique<MovingGame>(unmaps));
    ASSERT_EQ(game->call(traceCall, R"({"fields":["gold"]})"), "{}");
    StepOutput output;
    game->step({}, output);
    Trace trace;
    readFromJson(JsonDocument().parse(game->call(takeTraceCall, "{}").value()), trace);
    EXPECT_THAT(trace.limits, testing::IsEmpty());
    EXPECT_THAT(fieldWritesIn(trace), testing::ElementsAre("gold >70002"));
  }
}

}  // namespace
}  // namespace replay::test
