// The planted game as a plug-in. The variable AS_IT_LOADS chooses what it does before any call.

#include "replay/plugin.h"

#include <sys/mman.h>

#include <cstdlib>
#include <fstream>
#include <future>

#include "planted.h"

namespace {

using replay::test::Plant;

std::string_view habit() noexcept {
  const char* text = std::getenv("AS_IT_LOADS");
  return text != nullptr ? text : "";
}

struct Engine {
  Engine() noexcept {
    if (habit() == "aborts") std::abort();
    if (habit() == "opens") level.open("level.txt");
    if (habit() == "shares")
      games = static_cast<int*>(
          ::mmap(nullptr, 4, PROT_WRITE | PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    if (habit() == "threads") ready = std::async([this] { begun.get_future().wait_for(patience); });
  }
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() { begin(); }

  void begin() {
    if (!ready.valid()) return;
    begun.set_value();
    ready.get();
  }

  static constexpr std::chrono::minutes patience{1};
  std::ifstream level;
  int* games = nullptr;
  std::promise<void> begun;
  std::future<void> ready;
} engine;

std::unique_ptr<replay::Model> create() {
  engine.begin();
  if (engine.level.is_open() && engine.level.get() != 'x') std::abort();
  if (engine.games != nullptr && ++*engine.games > 1) std::abort();
  return plantedGame(Plant::fromEnvironment());
}

}  // namespace

REPLAY_PLUGIN_FROM(replay::ModelFactory{"planted", create})
