#include "edit/condition.h"

#include <gmock/gmock.h>

#include "core/error_from.h"
#include "core/value_json.h"
#include "fixtures/random_replay.h"

namespace replay::test {
namespace {

using testing::HasSubstr;

bool holds(const std::string& expression, std::string_view json) {
  return Condition(expression, Schema::json()).holdsFor(asBytes(json));
}

std::string refusal(const std::string& expression, const Schema& schema = Schema::json()) {
  const auto error = errorFrom([&] { const Condition condition(expression, schema); });
  return error ? error->what() : "it was accepted";
}

TEST(Condition, ComparesFieldsAsDiffNamesThem) {
  const std::string state = R"({"gold":12.0,"name":"Grüß","won":false,"big":"9007199254740993",
    "none":null,"a b":1,"hit-points":-3,"units":[{"id":7,"x":1},{"id":"k","x":5}]})";
  for (const char* expression : {"gold == 12",
                                 "gold>=1.2e1",
                                 "12 == gold",
                                 "gold == 0xc",
                                 "gold < 0:13",
                                 "name != 'x'",
                                 R"(name == "Gr\u00fcß")",
                                 "name contains 'üß'",
                                 "not won",
                                 "won == false",
                                 "none == null",
                                 "not none",
                                 "big == 9007199254740993",
                                 "big > 9007199254740992",
                                 R"(["a b"] == 1)",
                                 "hit-points == -3",
                                 "units[id=7].x == 1",
                                 "units[id=k].x == 5",
                                 "units[1].x > gold or gold",
                                 "units[].x == 5",
                                 "count(units) == 2",
                                 "gold != null",
                                 "not missing",
                                 "won and won or gold",
                                 "NOT (won OR none)"}) {
    EXPECT_TRUE(holds(expression, state)) << expression;
  }
  for (const char* expression : {"gold != 12", "gold == '12'", "missing != 1", "units[2].x != 0",
                                 "units[].x > 5", "name > 3", "won and (won or gold)"}) {
    EXPECT_FALSE(holds(expression, state)) << expression;
  }
  EXPECT_TRUE(holds("value == 4", "4"));
  EXPECT_TRUE(Condition("bytes[0x01] == 98 and size == 3", Schema()).holdsFor(asBytes("abc")));
}

TEST(Condition, ARefusalHasItsPositionAndARemedy) {
  EXPECT_THAT(refusal("größe >"), HasSubstr("character 8: expected a field"));
  EXPECT_THAT(refusal("a && b"), HasSubstr("character 3: write and"));
  EXPECT_THAT(refusal("a == “b”"), HasSubstr("straight quotes"));
  EXPECT_THAT(refusal("a == 'b"), HasSubstr("character 6: this quote is never closed"));
  EXPECT_THAT(refusal("a == 1,5"), HasSubstr("character 7"));
  EXPECT_THAT(refusal("1 < a < 3"), HasSubstr("character 7"));
  EXPECT_THAT(refusal(std::string(1'000'000, '(')), HasSubstr("more than 32 deep"));
  const Schema typed = everythingSchema();
  EXPECT_THAT(refusal("serial > 1 and move.pase.run > 1", typed),
              HasSubstr(R"(character 21: there is no field "pase"; did you mean "pace"?)"));
  EXPECT_THAT(refusal("scalars.colour == 'gren'", typed), HasSubstr(R"(did you mean "green"?)"));
  EXPECT_THAT(refusal("say == 3", typed), HasSubstr("say is a text"));
  EXPECT_THAT(refusal("lists.units.x > 1", typed), HasSubstr("[] for any element"));
  EXPECT_THAT(refusal("count(serial) > 1", typed), HasSubstr("no list"));
}

TEST(Condition, ATypedValueGivesWhatItsTextGives) {
  const Schema typed = everythingSchema();
  for (const char* expression :
       {"move.x > 30", "move.pace.run < 100", "scalars.flag", "scalars.i16 < -7", "scalars.i64 < 0",
        "scalars.u64 > 9223372036854775808", "scalars.f32 >= 1.5 and scalars.f32 < 1e38",
        "scalars.colour == 'green'", "say == ''", "blob[2] > 127", "count(blob) > 3",
        "lists.flags[]", "lists.shorts[1] < 0", "lists.units[].x < 0", "lists.grid[][0] > 0",
        "pair.second.name == 'nobody'", "batch[].move.y < batch[].move.x"}) {
    Condition onBytes(expression, typed);
    Condition onText(expression, Schema::json());
    Random random(7);
    int count = 0;
    constexpr int tries = 1500;
    for (int each = 0; each < tries; ++each) {
      const Buffer value = randomEverything(random);
      JsonWriter text;
      writeValue(text, typed, value, JsonStyle::Comparable);
      ASSERT_EQ(onBytes.holdsFor(value), onText.holdsFor(asBytes(text.text())))
          << expression << " on " << text.text();
      count += onBytes.holdsFor(value) ? 1 : 0;
    }
    EXPECT_TRUE(count > 0 && count < tries) << expression << " tests nothing";
  }
}

}  // namespace
}  // namespace replay::test
