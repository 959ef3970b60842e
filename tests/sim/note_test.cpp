// The notes of a game that is built in. This runs on every system.

#include "replay/note.h"

#include <gmock/gmock.h>

#include <thread>

#include "trace/trace.h"
#include "trace/tracing_model.h"

namespace replay::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class NotingGame final : public Model {
 public:
  explicit NotingGame(std::function<void()> work) : work_(std::move(work)) {}

  [[nodiscard]] ModelInfo info() const override { return {.name = "noting"}; }
  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override { note("start", 1); }
  void step(const StepInput& /*input*/, StepOutput& /*output*/) override { work_(); }
  std::uint64_t hash() override { return 0; }

 private:
  std::function<void()> work_;
};

class Notes : public testing::Test {
 protected:
  void arm() { EXPECT_EQ(game->call(traceCall, R"({"fields":[]})"), "{}"); }
  void step() {
    StepOutput output;
    game->step({}, output);
  }
  /// Each as "label=value".
  std::vector<std::string> take() {
    Trace trace;
    readFromJson(JsonDocument().parse(game->call(takeTraceCall, "{}").value()), trace);
    std::vector<std::string> notes;
    for (const TraceEvent& event : trace.events) {
      if (event.kind != TraceEvent::Kind::Note) continue;
      notes.push_back(event.values.at(0).name + "=" + event.values.at(0).after);
      const StackFrame& place = trace.frames[event.frame].place;
      EXPECT_TRUE(place.address != 0 || (place.file.ends_with("note_test.cpp") && place.line > 0));
    }
    return notes;
  }
  std::vector<std::string> traceStep() {
    arm();
    step();
    return take();
  }

  std::function<void()> work = [] {};
  std::unique_ptr<Model> game = withTracing(std::make_unique<NotingGame>([this] { work(); }));
};

TEST_F(Notes, ShowEachKindOfValue) {
  enum class Side : std::int8_t { Left = -1 };
  work = [] {
    note("small", std::int8_t{-3});
    note("large", UINT64_MAX);
    note("side", Side::Left);
    note("flag", true);
    note("float", 0.1F);
    note("double", 0.1);
    note("literal", "a\"b");
    note("part", std::string_view("abc").substr(1, 1));
    note("empty", std::string_view());
    REPLAY_NOTE("none", static_cast<const char*>(nullptr));
  };
  EXPECT_THAT(traceStep(), ElementsAre("small=-3", "large=18446744073709551615", "side=-1",
                                       "flag=true", "float=0.1", "double=0.1", R"(literal="a\"b")",
                                       R"(part="b")", R"(empty="")", "none=null"));
}

TEST_F(Notes, AreKeptOnlyFromTheCallThatIsTraced) {
  int count = 0;
  work = [&] { note("count", ++count); };
  arm();
  game->start(0, "");
  step();
  EXPECT_THAT(take(), ElementsAre("start=1"));
  EXPECT_THAT(traceStep(), ElementsAre("count=2"));
  work = [] {};
  EXPECT_THAT(traceStep(), IsEmpty());
}

TEST_F(Notes, ComeFromAnyThread) {
  work = [] { std::thread([] { note("worker", 7); }).join(); };
  EXPECT_THAT(traceStep(), ElementsAre("worker=7"));
}

TEST_F(Notes, EndWithAStepThatThrows) {
  work = [] {
    note("last", 1);
    throw std::runtime_error("broken");
  };
  arm();
  EXPECT_THROW(step(), std::runtime_error);
  note("later", 2);
  EXPECT_THAT(take(), ElementsAre("last=1"));
}

}  // namespace
}  // namespace replay::test
