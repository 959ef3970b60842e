// What stands in for 128-bit integers and long double where a compiler has neither.

#include <gtest/gtest.h>

#include <random>

#include "core/exact_number.h"
#include "core/intrinsics.h"

namespace replay::test {
namespace {

TEST(WideProduct, ByHalvesIsTheProcessorsOwn) {
  EXPECT_EQ(multiplyByHalves(UINT64_MAX, UINT64_MAX).high, UINT64_MAX - 1);
  std::mt19937_64 random(1);
  for (int round = 0; round < 10'000; ++round) {
    const std::uint64_t a = random() >> (round % 64);
    const std::uint64_t b = random();
    ASSERT_EQ(multiplyByHalves(a, b).high, multiplyWide(a, b).high) << a << " * " << b;
    ASSERT_EQ(multiplyByHalves(a, b).low, a * b);
  }
}

TEST(ExactNumber, KeepsEveryIntegerAndItsOrder) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 10'000; ++round) {
    const std::uint64_t large = UINT64_MAX - (random() >> (round % 63 + 1));
    const auto negative = static_cast<std::int64_t>(large);
    ASSERT_EQ(ExactNumber::of(large).to<std::uint64_t>(), large);
    ASSERT_EQ(ExactNumber::of(negative).to<std::int64_t>(), negative);
    ASSERT_LT(ExactNumber::of(large - 1), ExactNumber::of(large));
  }
  EXPECT_EQ(ExactNumber::of(0x1p53), ExactNumber::of(std::int64_t{1} << 53));
  EXPECT_LT(ExactNumber::of(UINT64_MAX), ExactNumber::of(0x1p64));
}

}  // namespace
}  // namespace replay::test
