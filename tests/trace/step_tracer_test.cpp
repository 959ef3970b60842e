// Traces functions in this process, with fields whose places the tests give.

#include "trace/step_tracer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstring>
#include <future>
#include <thread>

#include "abi/trace_marks.h"
#include "programs/steps.h"
#include "traces.h"

namespace replay::test {
namespace {

using namespace steps;
using namespace testing;
using enum TraceEvent::Kind;

template <typename Number>
FieldPlace placeOf(std::string path, const Number& field) {
  return {std::move(path), reinterpret_cast<std::uintptr_t>(&field), sizeof field, [](Bytes bytes) {
            Number number{};
            std::memcpy(&number, bytes.data(), sizeof number);
            return fmt::to_string(number);
          }};
}

class NativeTrace : public Test {
 protected:
  void SetUp() override {
    if (!tracesNativeCode) GTEST_SKIP() << "native code is not traced in this build";
  }

  /// `function` is taken for the game's code.
  template <typename Function, typename... Arguments>
  Trace traced(Function function, Arguments&&... arguments) {
    StepTracer itsTracer(window, fields());
    tracer = &itsTracer;
    itsTracer.run([&] {
      markForTracer<TraceMark::CallsGame>();
      function(arguments...);
      markForTracer<TraceMark::OwnCode>();
    });
    return itsTracer.finish(fields());
  }

  static std::string stackOf(const Trace& trace, const TraceEvent& event) {
    return callersOf(trace, event, "steps.cpp");
  }
  static std::string stackOfField(const Trace& trace) {
    for (const TraceEvent& event : eventsIn(trace, Write)) {
      if (!event.values.front().name.empty()) return stackOf(trace, event);
    }
    return "";
  }

  std::unique_ptr<World> owned = std::make_unique<World>();
  World& world = *owned;
  std::function<std::vector<FieldPlace>()> fields = [this] {
    return std::vector{placeOf("gold", world.gold), placeOf("speed", world.speed)};
  };
  std::optional<TraceRequest::Window> window;
  StepTracer* tracer = nullptr;
};

TEST_F(NativeTrace, ListsWritesInOrderWithTheirValuesAndStacks) {
  const Trace trace = traced(earnTwice, world);
  EXPECT_THAT(valuesIn(trace, Write), ElementsAre("gold 10>15", "gold 15>20", "speed 1.5>4.5"));
  const std::vector writes = eventsIn(trace, Write);
  EXPECT_EQ(stackOf(trace, writes.at(0)), "earn earnTwice");
  EXPECT_NE(writes.at(0).frame, writes.at(1).frame);
  EXPECT_EQ(stackOf(trace, writes.at(2)), "earnTwice");
  EXPECT_THAT(trace.limits, IsEmpty());
}

TEST_F(NativeTrace, ListsAWriteThatChangesNothing) {
  EXPECT_THAT(valuesIn(traced(setGold, world, 10), Write), ElementsAre("gold 10>10"));
}

TEST_F(NativeTrace, FollowsAGameThatIsOnTheStack) {
  World onStack;
  fields = [&] { return std::vector{placeOf("gold", onStack.gold)}; };
  EXPECT_THAT(valuesIn(traced(earn, onStack), Write), ElementsAre("gold 10>15"));
}

TEST_F(NativeTrace, NamesEachFieldThatAVectorStoreTouches) {
  fields = [&] {
    return std::vector{placeOf("a", world.cells[0]), placeOf("b", world.cells[3]),
                       placeOf("c", world.cells[4])};
  };
  const Trace trace = traced(fillCells, world);
  EXPECT_THAT(eventsIn(trace, Write), SizeIs(1));
  EXPECT_THAT(valuesIn(trace, Write), ElementsAre("a 0>11", "b 0>14"));
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2")) return;
  EXPECT_THAT(fieldWritesIn(traced(fillOddCellsWithAvx, world)), ElementsAre("b 14>7"));
  if (!__builtin_cpu_supports("avx512f")) return;
  EXPECT_THAT(fieldWritesIn(traced(fillOddCellsWithAvx512, world)), ElementsAre("b 7>7"));
  EXPECT_EQ(world.cells.back(), 7);
#endif
}

TEST_F(NativeTrace, CountsACallOfTheCLibraryAsOneWriteAtTheCall) {
  for (const std::size_t size : {1, 5, 31, 64, 200, 299}) {
    world.name = {};
    fields = [&] {
      return std::vector{placeOf("last", world.name[size - 1]), placeOf("next", world.name[size])};
    };
    const Trace trace = traced(clearName, world, size);
    EXPECT_THAT(valuesIn(trace, Write), ElementsAre(std::string("last \0>x", 8))) << size;
    EXPECT_EQ(stackOfField(trace), "clearName");
  }
}

TEST_F(NativeTrace, ShowsOtherWritesWithoutAddresses) {
  EXPECT_THAT(valuesIn(traced(linkAndCount, world), Write), ElementsAre("pointer", "-7", "8"));
}

TEST_F(NativeTrace, NamesAPlaceOnlyWhileItIsTheFields) {
  world.unit = std::make_unique<int>(5);
  bool isAfter = false;
  fields = [&] {
    return std::vector{placeOf(std::exchange(isAfter, true) ? "new" : "old", *world.unit)};
  };
  const Trace trace = traced(replaceUnit, world);
  EXPECT_THAT(valuesIn(trace, Write), ElementsAre("0", "111", "new >42", "pointer"));
  EXPECT_THAT(trace.limits, IsEmpty());
}

TEST_F(NativeTrace, DoesNotShowPadding) {
  world.items.resize(1);
  std::vector<std::string> traces;
  for (const std::uint64_t litter : {0x123456789abcdef0, 0x0fedcba987654321}) {
    Trace trace = traced(copyPadded, world, litter);
    std::erase_if(trace.events, [&](const TraceEvent& event) {
      return !stackOf(trace, event).starts_with("copyFromStack");
    });
    EXPECT_THAT(eventsIn(trace, Write), Not(IsEmpty()));
    traces.push_back(jsonOf(trace));
  }
  EXPECT_EQ(traces[0], traces[1]);
}

TEST_F(NativeTrace, GivesTheStateThatAnUntracedStepDoes) {
  World expected;
  useLibraries(expected);
  for (const auto each : {std::optional<TraceRequest::Window>(), {{0, 1'000'000}}, {{500, 900}}}) {
    world = {};
    window = each;
    EXPECT_THAT(traced(useLibraries, world).limits, IsEmpty());
    EXPECT_EQ(world.sum, expected.sum);
    EXPECT_EQ(world.name, expected.name);
    EXPECT_EQ(world.labels, expected.labels);
  }
}

TEST_F(NativeTrace, KeepsStacksRightAfterAnExceptionOrALongJump) {
  EXPECT_EQ(stackOfField(traced(throwAndCatch, world)), "earn throwAndCatch");
  EXPECT_EQ(stackOfField(traced(jumpBack, world)), "earn jumpBack");
  EXPECT_EQ(world.wood, 22);
}

TEST_F(NativeTrace, PassesOnWhatTheStepThrows) {
  StepTracer itsTracer({}, fields());
  const auto step = [&] {
    callGame(earn, world);
    throw std::out_of_range("far");
  };
  EXPECT_THROW(itsTracer.run(step), std::out_of_range);
  const Trace trace = itsTracer.finish({});
  EXPECT_THAT(fieldWritesIn(trace), ElementsAre("gold 10>15"));
  EXPECT_THAT(trace.limits, IsEmpty());
}

TEST_F(NativeTrace, FollowsAGameThatSwitchesStacks) {
  const Trace trace = traced(switchStacks, world);
  EXPECT_THAT(fieldWritesIn(trace), ElementsAre("gold 10>15"));
  EXPECT_THAT(trace.limits, ElementsAre(HasSubstr("switches stacks")));
}

TEST_F(NativeTrace, PutsNotesAmongTheWrites) {
  const Trace trace = traced([&] {
    earn(world);
    tracer->addNote({"roll", "", "6"}, {});
    earn(world);
  });
  std::vector<std::string> names;
  for (const TraceEvent& event : trace.events) {
    if (event.kind != Line && !event.values.at(0).name.empty())
      names.push_back(event.values[0].name);
  }
  EXPECT_THAT(names, ElementsAre("gold", "roll", "gold"));
  EXPECT_NE(trace.frames[eventsIn(trace, Note).at(0).frame].place.address, 0);
}

TEST_F(NativeTrace, GivesEveryLineOfAShortTickWithWhatItComputed) {
  const Trace trace = traced(computeSpeed, world);
  EXPECT_TRUE(trace.hasEveryLine);
  EXPECT_THAT(valuesIn(trace, Line), IsSupersetOf({"10", "12340", "3085"}));
  const auto computes = [](const TraceEvent& event) {
    return !event.values.empty() && event.values[0].after == "12340";
  };
  EXPECT_EQ(stackOf(trace, *std::ranges::find_if(trace.events, computes)), "bonusFor computeSpeed");
}

TEST_F(NativeTrace, GivesTheLinesOfAWindowAndNoOthers) {
  const std::vector all = valuesIn(traced(toil, world, 10, 0), Write);
  world = {};
  window = {3, 5};
  const Trace trace = traced(toil, world, 10, 0);
  EXPECT_FALSE(trace.hasEveryLine);
  EXPECT_EQ(valuesIn(trace, Write), all);
  std::vector<int> writesBeforeLines;
  int writes = 0;
  for (const TraceEvent& event : trace.events) {
    if (event.kind == Write) ++writes;
    if (event.kind == Line) writesBeforeLines.push_back(writes);
  }
  ASSERT_THAT(writesBeforeLines, Not(IsEmpty()));
  EXPECT_EQ(writesBeforeLines.front(), 3);
  EXPECT_EQ(writesBeforeLines.back(), 4);
}

TEST_F(NativeTrace, NarrowsALongTickToTheFields) {
  const Trace trace = traced(toil, world, 3'000'000, 0);
  EXPECT_EQ(trace.narrowedAfter, StepLog::mostWrites);
  EXPECT_FALSE(trace.hasEveryLine);
  EXPECT_EQ(trace.events.size(), StepLog::mostWrites + 1);
  EXPECT_THAT(fieldWritesIn(trace), ElementsAre("gold 10>12351"));
  EXPECT_THAT(trace.limits, IsEmpty());
}

TEST_F(NativeTrace, KeepsTheEndOfALongWindow) {
  for (const int writes : {100'000, 10'000'000}) {
    world = {};
    window = {0, StepLog::mostWrites + 1};
    const Trace trace = traced(toil, world, writes, 100'000);
    const std::vector values = valuesIn(trace, Line);
    ASSERT_THAT(values, SizeIs(AllOf(Gt(1000), Le(StepLog::mostLines))));
    EXPECT_THAT(std::vector(values.end() - 10, values.end()), Contains("12340"));
    EXPECT_THAT(trace.limits, IsEmpty());
  }
}

TEST_F(NativeTrace, LetsGoOfAFieldThatIsWrittenWithoutEnd) {
  fields = [&] { return std::vector{placeOf("cell", world.cells[0])}; };
  const Trace trace = traced(toil, world, 4'000'000, 0);
  EXPECT_THAT(trace.limits, ElementsAre(HasSubstr("it is too long")));
  EXPECT_EQ(world.cells.back(), 3'999'999);
}

TEST_F(NativeTrace, LetsSystemCallsReadAndWriteTheGamesMemory) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const Trace trace = traced([&] {
    if (::write(ends[1], &world.wood, 4) == 4 && ::read(ends[0], &world.gold, 4) == 4)
      std::printf("%s", world.name.data());
  });
  for (const int end : ends) ::close(end);
  EXPECT_EQ(world.gold, 20);
  EXPECT_THAT(trace.limits, ElementsAre(AllOf(StartsWith("gold"), HasSubstr("system call"))));
}

TEST_F(NativeTrace, LetsTheGameStartAProcess) {
  int status = 0;
  const Trace trace = traced([&] {
    status = std::system("exit 3");
    earn(world);
  });
  EXPECT_EQ(WEXITSTATUS(status), 3);
  EXPECT_THAT(fieldWritesIn(trace), ElementsAre("gold 10>15"));
}

TEST_F(NativeTrace, SaysThatOtherThreadsWorked) {
  const Trace trace = traced([&] {
    earn(world);
    std::thread([&] {
      tracer->addNote({"job", "", "1"}, {{.function = "work"}});
      toil(world, 1000, 100'000);
    }).join();
  });
  EXPECT_GT(world.gold, 1000);
  EXPECT_THAT(fieldWritesIn(trace), ElementsAre("gold 10>15"));
  EXPECT_EQ(trace.frames[eventsIn(trace, Note).at(0).frame].place.function, "work");
  EXPECT_THAT(trace.limits, UnorderedElementsAre(StartsWith("gold"), StartsWith("Other threads")));
}

TEST_F(NativeTrace, FollowsItsOwnThreadBesideAPool) {
  std::promise<void> job;
  std::future<void> done = std::async(std::launch::async, [&] {
    job.get_future().wait();
    setGold(world, 99);
  });
  EXPECT_THAT(fieldWritesIn(traced(earn, world)), ElementsAre("gold 10>15"));
  const Trace trace = traced([&] {
    job.set_value();
    done.wait();
    earn(world);
  });
  EXPECT_THAT(fieldWritesIn(trace), ElementsAre("gold 99>104"));
  EXPECT_THAT(trace.limits, Contains(StartsWith("gold")));
}

TEST_F(NativeTrace, LetsGoOfCodeThatWasMadeAtRunTime) {
  void* page =
      ::mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *static_cast<std::uint8_t*>(page) = 0xc3;
  globalCount = 0;
  const Trace trace = traced(callThrough, reinterpret_cast<void (*)()>(page));
  ::munmap(page, 4096);
  EXPECT_EQ(globalCount, 1);
  EXPECT_EQ(trace.narrowedAfter, trace.events.size());
  EXPECT_THAT(trace.limits, ElementsAre(HasSubstr("compiled or loaded as the game ran")));
}

/// The game has a handler that makes a page writable, and that counts signals.
class NativeTraceWithHandler : public NativeTrace {
 protected:
  NativeTraceWithHandler() {
    signals = 0;
    struct sigaction action {};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int signal, siginfo_t* info, void* /*context*/) {
      signals = signals + 1;
      if (signal == SIGSEGV) ::mprotect(info->si_addr, 1, PROT_READ | PROT_WRITE);
    };
    for (const int signal : handled) ::sigaction(signal, &action, nullptr);
  }
  ~NativeTraceWithHandler() override {
    for (const int signal : handled) std::signal(signal, SIG_DFL);
  }

  static constexpr std::array handled = {SIGSEGV, SIGTRAP};
  static inline volatile std::sig_atomic_t signals = 0;
};

TEST_F(NativeTraceWithHandler, GivesAFaultToTheGamesHandler) {
  // The tracer faults on the first page as it reads it. Only the game's write faults on the second.
  for (const int rights : {PROT_NONE, PROT_READ}) {
    auto* page = static_cast<int*>(::mmap(nullptr, 4, rights, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    signals = world.gold = 0;
    const Trace trace = traced([&] {
      earn(world);
      writeTo(page);
      earn(world);
    });
    EXPECT_EQ(signals, 1);
    EXPECT_EQ(*page + world.gold, 11);
    EXPECT_THAT(valuesIn(trace, Write), ElementsAre("gold 0>5"));
    EXPECT_THAT(trace.limits, ElementsAre(HasSubstr("signal")));
    ::munmap(page, 4);
  }
}

TEST_F(NativeTraceWithHandler, GivesATrapToTheGamesHandler) {
  EXPECT_THAT(traced(earn, world).limits, IsEmpty());
  EXPECT_THAT(traced([] { std::raise(SIGTRAP); }).limits, SizeIs(1));
  EXPECT_THAT(traced([] { std::raise(SIGSEGV); }).limits, SizeIs(1));
#ifdef __x86_64__
  EXPECT_THAT(traced([] { asm("int3"); }).limits, SizeIs(1));
#endif
  EXPECT_EQ(signals, 3);
}

TEST_F(NativeTraceWithHandler, KeepsAHandlerThatTheStepSets) {
  traced([] { std::signal(SIGSEGV, SIG_IGN); });
  EXPECT_EQ(std::signal(SIGSEGV, SIG_DFL), SIG_IGN);
}

TEST_F(NativeTrace, LetsACrashBeACrash) {
  EXPECT_EXIT(traced(writeTo, nullptr), KilledBySignal(SIGSEGV), "");
  EXPECT_EXIT(traced(callThrough, nullptr), KilledBySignal(SIGSEGV), "");
  EXPECT_EXIT(traced(recurse, 0), KilledBySignal(SIGSEGV), "");
  EXPECT_EXIT(traced(std::abort), KilledBySignal(SIGABRT), "");
}

}  // namespace
}  // namespace replay::test
