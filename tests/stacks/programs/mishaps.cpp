// A game in which each command names a way to go wrong. The tests find lines by their comments.

#include "mishaps.h"

#include <unistd.h>

#include <cassert>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "replay/plugin.h"

namespace mishaps {
namespace {

int* volatile nowhere = nullptr;
void (*volatile nothing)() = nullptr;
volatile int sink = 0;
volatile bool forever = true;
sigjmp_buf recovery;

[[gnu::noinline]] void require(bool isFine) {
  if (!isFine) std::abort();
}

[[gnu::noinline]] void fatalError() {
  if (forever) std::exit(4);  // fatal
}

[[gnu::noinline]] void ensure(bool isFine) {
  if (!isFine) fatalError();
  sink = 0;
}

[[gnu::noinline]] void giveAmmo(int kind) {
  if (kind < 5) fatalError();  // ammo
  sink = kind;
}

int pong(int depth);
[[gnu::noinline]] int ping(int depth) { return forever ? pong(depth + 1) / sink : 0; }
[[gnu::noinline]] int pong(int depth) { return ping(depth + 1) / sink; }

[[gnu::noinline]] void work(int depth, bool isFatal = false) {
  if (depth > 0) work(depth - 1, isFatal);
  if (depth == 0 && isFatal) *nowhere = 2;
  for (int turn = 0; turn < 3000; ++turn) sink = turn;
}

[[gnu::noinline]] void hang(const std::string& how) {
  if (how == "spin") {
    while (forever) {  // spin
      sink = sink + 1;
      sink = sink * 3;
    }
  }
  if (how == "spin2") {
    do {  // spin2
      sink = sink - 1;
      sink = sink / 7;
    } while (forever);
  }
  if (how == "busy") {
    while (forever) {  // busy
      work(40);
    }
  }
  if (how == "sleep") ::sleep(1000);  // sleep
  sink = 0;
}

[[gnu::noinline]] void crash(const std::string& how, std::int64_t tick) {
  const std::string message = std::string(tick + 1, 'x') + " went missing";
  if (how == "null") *nowhere = 1;                        // null
  if (how == "null2") sink = nowhere[2];                  // null2
  if (how == "call") nothing();                           // call
  if (how == "assert") assert(sink == 12345);             // assert
  if (how == "require") require(sink == 1);               // require
  if (how == "require2") require(sink == 2);              // require2
  if (how == "throw") throw std::runtime_error(message);  // throw
  if (how == "at") sink = std::vector<int>().at(tick);    // at
  if (how == "exit") std::exit(3);                        // exit
  if (how == "ensure") ensure(sink == 1);
  if (how == "ensure2") ensure(sink == 2);
  if (how == "ammo") giveAmmo(sink % 2);
  if (how == "ammo2") giveAmmo(sink % 3);
  if (how == "thread-deep") std::thread([] { sink = ping(0); }).join();
  if (how == "nested") work(tick == 1 ? 5 : 40, true);
  if (how == "deep") sink = ping(0);
  if (how == "thread") std::thread([] { *nowhere = 3; }).join();   // thread
  if (how == "thread-throw") std::thread([] { throw 1; }).join();  // thread-throw
  if (how == "kill") std::raise(SIGKILL);
  if (how == "handled" && sigsetjmp(recovery, 1) == 0) *nowhere = 4;
  sink = 0;
}

class Game final : public replay::Model {
 public:
  [[nodiscard]] replay::ModelInfo info() const override {
    return {.name = "mishaps", .commandSchema = replay::Schema::json()};
  }
  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override { isCareful_ = false; }
  std::uint64_t hash() override { return 1; }

  void step(const replay::StepInput& input, replay::StepOutput& /*output*/) override {
    for (const replay::Command& command : input.commands) {
      if (std::getenv("BEHAVE") != nullptr) return;
      const std::string how(command.payload.begin() + 1, command.payload.end() - 1);
      for (int line = 0; line < (how == "chatter" ? 30'000 : 1); ++line)
        std::printf("doing %s\n", how.c_str());
      // Without "careful", "risky" crashes too, but in another place.
      isCareful_ = isCareful_ || how == "careful";
      crash(how != "risky" ? how : isCareful_ ? "null2" : "null", input.tick.value);
      hang(how);
      sink = 0;
    }
  }

 private:
  bool isCareful_ = false;
};

[[gnu::constructor]] void installOwnHandler() {
  if (std::getenv("RECOVER") != nullptr) std::signal(SIGSEGV, [](int) { siglongjmp(recovery, 1); });
}

/// Under an emulator that the kernel does not know, a program that is started again ends so.
[[gnu::constructor]] void failToStartAgain() {
  if (std::getenv("EMULATED") != nullptr && std::getenv("REPLAY_INTERNAL_ROLE") != nullptr)
    std::_Exit(127);
}

}  // namespace

replay::ModelFactory factory() {
  return {"mishaps", [] { return std::make_unique<Game>(); }};
}

}  // namespace mishaps

REPLAY_PLUGIN_FROM(mishaps::factory())
