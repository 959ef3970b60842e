#include "steps.h"

#include <ucontext.h>

#include <algorithm>
#include <cmath>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#ifdef __x86_64__
#include <immintrin.h>
#endif

// The tests name these functions, so each has to stay one.
#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noipa))
#endif

namespace replay::test::steps {

int globalCount = 0;

namespace {

thread_local int threadCount = 0;
std::jmp_buf landing;

KEPT void refuse(int depth) {
  if (depth == 0) throw std::runtime_error("no");
  if (depth > 0) refuse(depth - 1);
  ++globalCount;
}

KEPT void leap(bool leaps) {
  if (leaps) std::longjmp(landing, 1);
}

KEPT int bonusFor(int gold) { return gold > 5 ? gold * 1234 : 0; }

KEPT void leaveLitter(std::uint64_t litter) {
  std::array<volatile std::uint64_t, 64> stack;
  for (volatile std::uint64_t& word : stack) word = litter;
}

KEPT void setUp(Padded& item) {
  item.kind = item.flag = 1;
  item.total = item.count = 0;
}

KEPT void copyFromStack(Padded& to) {
  Padded item;
  setUp(item);
  to = item;
}

KEPT void countOnOtherStack() { ++globalCount; }

}  // namespace

KEPT void earn(World& world) { world.gold += 5; }

KEPT void earnTwice(World& world) {
  earn(world);
  earn(world);
  world.speed *= 3;
}

KEPT void setGold(World& world, int amount) { world.gold = amount; }

KEPT void fillCells(World& world) {
  using Four = int __attribute__((vector_size(16)));
  const Four values = Four{1, 2, 3, 4} + world.gold;
  std::memcpy(world.cells.data(), &values, sizeof values);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) void fillOddCellsWithAvx(World& world) {
  _mm256_maskstore_epi32(world.cells.data(), _mm256_set1_epi64x(-(1LL << 32)),
                         _mm256_set1_epi32(7));
}

__attribute__((target("avx512f"))) void fillOddCellsWithAvx512(World& world) {
  // The vector has to outlast a write that the tracer stops for.
  __m512i sevens = _mm512_set1_epi32(7);
  asm volatile("" : "+v"(sevens));
  ++globalCount;
  asm volatile("" ::: "memory");
  _mm512_mask_storeu_epi32(world.cells.data(), 0xaaaa, sevens);
}
#else
void fillOddCellsWithAvx(World& /*world*/) {}
void fillOddCellsWithAvx512(World& /*world*/) {}
#endif

KEPT void clearName(World& world, std::size_t size) { std::memset(world.name.data(), 'x', size); }

KEPT void linkAndCount(World& world) {
  world.link = &world;
  asm volatile("" ::: "memory");
  globalCount = -7;
  asm volatile("" ::: "memory");
  threadCount = threadCount * 0 + 8;
  asm volatile("" : : "r"(&threadCount) : "memory");
}

KEPT void replaceUnit(World& world) {
  world.unit.reset();
  // The allocator gives all three the same place.
  int* volatile scratch = new int(111);
  delete scratch;
  world.unit = std::make_unique<int>(42);
}

KEPT void copyPadded(World& world, std::uint64_t litter) {
  leaveLitter(litter);
  copyFromStack(world.items.front());
}

KEPT void useLibraries(World& world) {
  for (int index = 0; index < 200; ++index) {
    world.labels[index * 37 % 101] += std::to_string(std::sin(index) * world.speed);
    world.items.push_back({'a', index * 7 % 13, 'b', index});
  }
  std::ranges::stable_sort(world.items, {}, &Padded::count);
  std::qsort(world.items.data(), world.items.size(), sizeof(Padded),
             [](const void* a, const void* b) {
               return static_cast<int>(static_cast<const Padded*>(b)->total -
                                       static_cast<const Padded*>(a)->total);
             });
  std::snprintf(world.name.data(), world.name.size(), "%Lf %s", std::sqrt(2.0L),
                world.labels[3].c_str());
  const std::vector<char> large(8 << 20, 1);
  world.sum = std::ranges::count(large.begin(), large.begin() + 100, 1) + large.back();
  for (const Padded& item : world.items) world.sum = world.sum * 31 + item.total;
}

KEPT void throwAndCatch(World& world) {
  try {
    refuse(3);
  } catch (const std::runtime_error&) {
    earn(world);
  }
  ++world.wood;
}

KEPT void jumpBack(World& world) {
  if (setjmp(landing) == 0) leap(true);
  earn(world);
  ++world.wood;
}

KEPT void switchStacks(World& world) {
  std::vector<char> stack(1 << 16);
  ucontext_t home;
  ucontext_t away;
  ::getcontext(&away);
  away.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
  away.uc_link = &home;
  ::makecontext(&away, countOnOtherStack, 0);
  ::swapcontext(&home, &away);
  earn(world);
}

KEPT void computeSpeed(World& world) {
  world.speed = static_cast<float>(bonusFor(world.gold)) * 0.25F;
}

KEPT void toil(World& world, int writes, int rounds) {
  volatile int* cells = world.cells.data();
  for (int index = 0; index < writes; ++index) cells[index & 15] = index;
  std::uint64_t sum = world.sum;
  for (int index = 0; index < rounds; ++index) sum = (sum ^ (sum >> 7)) * 31 + index;
  world.gold += bonusFor(world.gold) + static_cast<int>(sum & 1);
}

KEPT void writeTo(int* place) { *place = 1; }

KEPT void callThrough(void (*function)()) {
  function();
  ++globalCount;
}

KEPT int recurse(int depth) {
  const volatile int kept = depth;
  return depth < 0 ? 0 : recurse(depth + 1) + kept;
}

}  // namespace replay::test::steps
