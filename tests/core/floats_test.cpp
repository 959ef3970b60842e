#include "core/floats.h"

#include <gtest/gtest.h>

namespace replay::test {
namespace {

std::optional<std::uint64_t> ulpsInJson(const std::string& a, const std::string& b) {
  FieldDifferences fields;
  fields.listed.push_back({.path = "x", .a = a, .b = b});
  measureFloats(fields, Schema::json());
  return fields.listed.front().ulps;
}

TEST(Floats, AFloat32InJsonIsMeasuredAtItsOwnWidthHoweverItIsPrinted) {
  EXPECT_EQ(ulpsInJson("0.10000000149011612", "0.10000000894069672"), 1);
  EXPECT_EQ(ulpsInJson("0.1", "0.10000001"), 1);
  EXPECT_EQ(ulpsInJson("0.100000001", "0.100000009"), 1);
  EXPECT_EQ(ulpsInJson("-1", "-1.0000001192093e0"), 1);
}

TEST(Floats, OtherJsonNumbersAreDoublesOrIntegers) {
  EXPECT_EQ(ulpsInJson("0.3", "0.30000000000000004"), 1);
  EXPECT_EQ(ulpsInJson("1e300", "1.0000000000000002e300"), 1);
  EXPECT_EQ(ulpsInJson("1", "2"), std::nullopt);
  EXPECT_EQ(ulpsInJson("\"a.b\"", "0.5"), std::nullopt);
}

TEST(Floats, WithTheLargestDifferencesComeFirstEvenAmongThousands) {
  std::string a = R"({"count":1,"heights":[)";
  std::string b = R"({"count":2,"heights":[)";
  for (int index = 0; index < 3000; ++index) {
    a += "1.5,";
    b += index == 2900 ? "9.5," : index == 7 ? "1.75," : "1.5000001,";
  }
  a += "0]}";
  b += "0]}";
  const FieldDifferences fields =
      explainDifference({Schema::json(), asBytes(a)}, {Schema::json(), asBytes(b)});
  EXPECT_EQ(fields.total, 3001);
  EXPECT_EQ(fields.listed.at(0).path + fields.listed.at(1).path + fields.listed.at(2).path,
            "countheights[2900]heights[7]");
}

}  // namespace
}  // namespace replay::test
