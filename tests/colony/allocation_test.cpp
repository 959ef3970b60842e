#include <gtest/gtest.h>

#include <cstdlib>
#include <new>

#include "match.h"

namespace {
std::size_t allocations = 0;
}

// These replace the standard ones in the whole test program.
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  ++allocations;
  return std::malloc(size + 1);
}
void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace replay::colony {
namespace {

TEST(Colony, AllocatesNothingInASteadyTick) {
  Match match(R"({"workers":100,"raidEvery":600})");
  const Schema schema = match.model.info().commandSchema;
  const std::array<Buffer, 3> payloads = {
      schema.fromJson(batch(haul("food", 1, {1}, {2}), build("wall", 0, 3))), schema.fromJson(undo),
      schema.fromJson(redo)};
  const std::array<Command, 4> commands = {
      {{0, payloads[0]}, {0, payloads[1]}, {0, payloads[2]}, {0, payloads[1]}}};
  ASSERT_GT(allocations, 0U);
  int steadyTicks = 0;
  for (int tick = 0; tick < 5000; ++tick) {
    const std::size_t before = allocations;
    match.step(std::span(commands).first(tick % 10 == 5 ? commands.size() : 0));
    (void)match.model.hash();
    if (tick == 0 || !match.output.markers.empty() || !match.output.rejections.empty()) continue;
    ASSERT_EQ(allocations, before) << "tick " << tick;
    ++steadyTicks;
  }
  EXPECT_GT(steadyTicks, 4900);
}

}  // namespace
}  // namespace replay::colony
