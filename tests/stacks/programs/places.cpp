// Prints the address of each call of mark(), as the program's file counts it.

#include <algorithm>
#include <cstdio>
#include <vector>

extern "C" const char __ehdr_start[];  // NOLINT: the linker gives this name.

[[gnu::noinline]] void mark() {
  std::printf("%td\n", static_cast<const char*>(__builtin_return_address(0)) - 1 - __ehdr_start);
}

volatile int sink = 0;

namespace farm {
namespace {

template <typename Item>
struct Barn {
  [[gnu::always_inline]] void store(Item item) {
    mark();  // in store
    sink = item;
  }
};

}  // namespace

struct World {
  [[gnu::noinline]] void step(int days);
  [[gnu::noinline]] bool operator<(const World&) const {
    mark();  // in operator
    return sink > 0;
  }
};

void World::step(int days) {
  Barn<int>().store(days);  // calls store
  const std::vector<int> fields(1, days);
  std::for_each(fields.begin(), fields.end(), [](int field) {
    mark();  // in lambda
    sink = field;
  });
}

}  // namespace farm

[[gnu::noinline]] static void harvest(int constant) {
  mark();  // in harvest
  sink = constant;
}

int main() {
  farm::World world;
  world.step(sink);
  sink = static_cast<int>(world < farm::World());
  harvest(3);
}
