// Notes in games that are built in different ways.

#include "hosts/process_model.h"
#include "support/shell.h"
#include "traces.h"

namespace replay::test {
namespace {

using namespace testing;

Trace takeTraceFrom(Model& game) {
  Trace trace;
  readFromJson(JsonDocument().parse(game.call(takeTraceCall, "{}").value()), trace);
  return trace;
}

class NotesInC : public Test {
 protected:
  /// Builds dice.c, and traces its first tick in a process of its own.
  Trace traceBuild(const std::string& compiler, bool isProgram) {
    mustRun(folder,
            fmt::format("{} -O2 -g -Wall -Wextra -Wconversion -pedantic -Werror -DLUCKY=5 "
                        "-I'{}' '{}' -o dice {}",
                        compiler, sourcePath("libreplay/include"),
                        sourcePath("tests/trace/programs/dice.c"),
                        isProgram ? "-DSERVES " C_LIBRARY " -Wl,-rpath,$(dirname " C_LIBRARY ")"
                                  : "-shared -fPIC -Wl,-z,defs"));
    const std::string path = folder / "dice";
    const std::unique_ptr<Model> game = createProcessModel(
        {.name = "game",
         .words = isProgram ? std::vector{path}
                            : std::vector<std::string>{FAULTY_GAME, "host", "--model", path}});
    game->start(0, "");
    EXPECT_EQ(game->call(traceCall, R"({"fields":["score"]})"), "{}");
    StepOutput output;
    game->step({}, output);
    Trace trace = takeTraceFrom(*game);
    EXPECT_THAT(
        valuesIn(trace, TraceEvent::Kind::Note),
        ElementsAre("roll >5", "roll >3", "half >504", "bits >1586005467", R"(luck >"good")"));
    return trace;
  }

  TempFolder folder;
};

TEST_F(NotesInC, APlugInLinksNothingAndGetsItsCallers) {
  const Trace trace = traceBuild("cc -std=c99", false);
  if (!tracesNativeCode) return;
  EXPECT_EQ(callersOf(trace, eventsIn(trace, TraceEvent::Kind::Note).at(0), "dice.c"), "roll step");
  // The description leads to a copy on the stack, so the score itself is searched for.
  EXPECT_THAT(fieldWritesIn(trace), Contains(EndsWith(">1008")));
}

TEST_F(NotesInC, AStrippedPlugInNeedsNoSymbol) {
  traceBuild("cc -std=c11 -s -fvisibility=hidden -Wl,-Bsymbolic,--gc-sections", false);
}

TEST_F(NotesInC, AProgramExportsNothing) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "a plain program cannot load a library that has the sanitizers";
#endif
  traceBuild("cc -std=c99", true);
}

TEST(NotesInCpp, APlugInNotesTheDrawsOfTheKitsGenerator) {
  const std::unique_ptr<Model> game = createProcessModel(
      {.name = "game", .words = {FAULTY_GAME, "host", "--model", COLONY_PLUGIN}});
  EXPECT_EQ(game->call(traceCall, R"({"fields":[]})"), "{}");
  game->start(7, "");
  EXPECT_THAT(valuesIn(takeTraceFrom(*game), TraceEvent::Kind::Note),
              Contains(StartsWith("random >")));
}

}  // namespace
}  // namespace replay::test
