#include <gmock/gmock.h>

#include "abi/state_hasher.h"
#include "core/compare.h"
#include "core/field_path.h"
#include "core/fingerprint.h"
#include "core/json_number.h"
#include "core/type_table.h"
#include "fixtures/random_replay.h"

namespace replay::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> pathsOf(const FieldDifferences& differences) {
  std::vector<std::string> paths;
  paths.reserve(differences.listed.size());
  for (const FieldDifference& each : differences.listed) paths.push_back(each.path);
  return paths;
}

FieldDifferences lossesBetween(const Schema& before, std::string_view a, const Schema& after,
                               std::string_view b, std::size_t mostListed = 10) {
  return compareValues({before, before.fromJson(a)}, {after, after.fromJson(b)}, mostListed,
                       NewMembers::AreLeftOut);
}

TEST(ExactComparison, TellsApartJustWhatTheHashDoes) {
  // The values of one row are the same, and those of two rows are not.
  const std::vector<std::vector<std::string>> rows = {
      {"0", "0.0", "1e-999"},
      {"-0", "-0.0", "-1e-999"},
      {"1", "1.0", "10e-1"},
      {R"("1")", R"("\u0031")"},
      {"9007199254740992", "9007199254740993.0"},
      {"9007199254740993"},
      {"18446744073709551616", "1.8446744073709552e19"},
      {"18446744073709551617"},
      {"-9223372036854775809"},
      {"-9223372036854775808"},
      {"1" + std::string(400, '0')},
      {"Infinity", "inf", "1e999", "1" + std::string(400, '0') + ".0"},
      {"-Infinity", "-inf", "-1E+99999999999999999999"},
      {"NaN", "nan", "-nan", "-nan(ind)"},
      {R"("NaN")"},
      {"null"},
      {"[]"},
      {"{}"},
      {R"({"a":null})"},
      {R"({"":null})"},
      {R"({"a":1,"a":2,"b":0})", R"({"b":0, "a":1,"a":2.0})"},
      {R"({"a":2,"a":1,"b":0})"},
      {R"({"a":1,"b":0})", R"({"b":0,"a":1})"},
      {R"([{"id":1},{"id":2}])", R"([{"id":1.0},{"id":2}])"},
      {R"([{"id":2},{"id":1}])"}};
  const Schema json = Schema::json();
  StateHasher hash;
  Fingerprinter fingerprintOf;
  for (const auto& [before, after] : {std::pair{"", ""}, {R"({"list":[{"id":)", "}]}"}}) {
    std::vector<std::pair<std::size_t, std::string>> values;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (const std::string& text : rows[row])
        values.emplace_back(row, std::string(before).append(text).append(after));
    }
    for (const auto& [rowA, textA] : values) {
      for (const auto& [rowB, textB] : values) {
        SCOPED_TRACE(testing::Message() << textA << " and " << textB);
        const TypedValue a{json, asBytes(textA)};
        const TypedValue b{json, asBytes(textB)};
        ASSERT_EQ(hash(json, a.bytes) == hash(json, b.bytes), rowA == rowB);
        ASSERT_EQ(compareValues(a, b).empty(), rowA == rowB);
        ASSERT_EQ(fingerprintOf(a) == fingerprintOf(b), rowA == rowB);
      }
    }
  }
}

TEST(ExactComparison, GivesEachFieldAPathOfItsOwnThatLeadsBackToIt) {
  const auto stateFrom = [](int first) {
    std::string text = R"({"a.b":#,"a":{"b":#,"":#},"c[0]":#,"c":[#],"q\"].":{"r":#},)"
                       R"("d":[{"id":"x]","e":#},{"id":"x","e":#}]})";
    for (std::size_t at = 0; (at = text.find('#')) != std::string::npos;)
      text.replace(at, 1, std::to_string(first++));
    return text;
  };
  const Schema json = Schema::json();
  const std::string a = stateFrom(1);
  const FieldDifferences found = compareValues({json, asBytes(a)}, {json, asBytes(stateFrom(11))});
  EXPECT_THAT(pathsOf(found), ElementsAre(R"(["a.b"])", "a.b", R"(a[""])", R"(["c[0]"])", "c[0]",
                                          R"(["q\"]."].r)", R"(d[id="x]"].e)", "d[id=x].e"));
  for (const FieldDifference& field : found.listed)
    EXPECT_EQ(FieldPath(field.path).valueIn({json, asBytes(a)}), field.a) << field.path;
  EXPECT_EQ(parentPathOf(R"(a["b.[c"])"), "a");
  EXPECT_EQ(FieldPath("x.y.z").valueIn({json, asBytes(R"({"x.y":{"z":5}})")}), "5");
}

TEST(ExactComparison, SaysWhichSideHoldsARealNull) {
  const Schema json = Schema::json();
  std::vector<std::string> sides;
  const FieldDifferences found = compareValues({json, asBytes(R"({"w":null,"x":1,"y":1})")},
                                               {json, asBytes(R"({"x":null,"z":null})")});
  sides.reserve(found.listed.size());
  for (const FieldDifference& field : found.listed) sides.push_back(field.path + field.nullSide);
  EXPECT_THAT(sides, ElementsAre("wa", "xb", "y", "zb"));
}

TEST(ExactComparison, SeesTheSignOfZeroInAStruct) {
  const Schema schema = everythingSchema();
  EXPECT_THAT(pathsOf(compareValues({schema, schema.fromJson(R"({"scalars":{"f32":0}})")},
                                    {schema, schema.fromJson(R"({"scalars":{"f32":-0.0}})")})),
              ElementsAre("scalars.f32"));
}

TEST(ExactComparison, CanLeaveOutTheMembersThatJsonHasGained) {
  const Schema json = Schema::json();
  const std::string before = R"({"lost":null,"hp":3,"units":[{"id":1},{"id":2}]})";
  const std::string after =
      R"({"new":1,"hp":null,"units":[{"id":1,"x":0},{"x":0,"id":2},{"id":3}]})";
  EXPECT_THAT(pathsOf(lossesBetween(json, before, json, after)),
              ElementsAre("lost", "hp", "units[id=3]"));
  EXPECT_EQ(lossesBetween(json, before, json, after, 0).total, 3U);
  EXPECT_FALSE(
      lossesBetween(json, R"([{"id":1},{"id":2}])", json, R"([{"id":2,"x":0},{"id":1}])").empty());
}

TEST(ExactComparison, CanLeaveOutTheFieldsThatASchemaHasGained) {
  const auto schemaWith = [](std::vector<FieldType> fields) {
    fields.push_back({.name = "idle", .discriminant = 0});
    fields.push_back({.name = "busy", .discriminant = 1});
    return TypeTable::makeSchema({{.name = "Unit", .dataWords = 1, .fields = std::move(fields)}},
                                 {});
  };
  const Schema before = schemaWith({});
  const Schema after =
      schemaWith({{.name = "mood", .type = {TypeKind::Int8}, .offset = 2}, {.name = "mark"}});
  EXPECT_TRUE(
      lossesBetween(before, R"({"idle":null})", after, R"({"idle":null,"mood":1})").empty());
  EXPECT_THAT(pathsOf(lossesBetween(before, R"({"idle":null})", after, R"({"busy":null})")),
              ElementsAre("idle", "busy"));
  EXPECT_THAT(pathsOf(lossesBetween(after, R"({"idle":null})", before, R"({"idle":null})")),
              ElementsAre("mood", "mark"));
}

TEST(JsonNumbers, ThatAreMalformedAreStillRefused) {
  for (const char* text :
       {"Inf", "+Infinity", "Infinity1", "--inf", "nan(1)", "NaN NaN", "01e999", "1.e999", "1e999x",
        "-", "[NaN,]", R"({NaN:1})", "[,]", "[1,,2]", R"({"a":})"}) {
    EXPECT_EQ(JsonDocument().tryParse(text), nullptr) << text;
  }
}

TEST(JsonNumbers, ThatAreNotFiniteGetQuotesForOtherPrograms) {
  EXPECT_EQ(strictJson(R"({"a\"NaN":[NaN,-inf,null,"Infinity\\",1e-9],"b":Infinity})"),
            R"({"a\"NaN":["NaN","-Infinity",null,"Infinity\\",1e-9],"b":"Infinity"})");
}

}  // namespace
}  // namespace replay::test
