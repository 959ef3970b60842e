#include <gmock/gmock.h>

#include "core/compare.h"
#include "core/name_index.h"
#include "core/normaliser.h"
#include "core/text.h"
#include "core/value_json.h"
#include "fixtures/random_replay.h"
#include "replay/capnp.h"
#include "support/errors.h"

namespace replay::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string reprinted(std::string_view json) {
  return everythingSchema().toJson(everythingSchema().fromJson(json));
}

std::vector<FieldDifference> differences(const Schema& schema, std::string_view a,
                                         std::string_view b) {
  return compareValues({schema, schema.fromJson(a)}, {schema, schema.fromJson(b)}).listed;
}

TEST(Values, HaveTheCanonicalFormThatCapnProtoGivesThem) {
  Random random(5);
  for (int round = 0; round < 500; ++round) {
    const Buffer value = randomEverything(random);
    const Decoded<capnp::AnyStruct> decoded(value);
    capnp::MallocMessageBuilder message(1 + random() % 300);
    message.setRoot(*decoded);
    const kj::Array<capnp::word> expected = capnp::AnyStruct::Reader(*decoded).canonicalize();
    ASSERT_EQ(encodeCanonical(message),
              Buffer(expected.asBytes().begin(), expected.asBytes().end()));
  }
}

TEST(Values, SurviveJsonAndNormalisingAsCapnProtoReadsThem) {
  const Schema schema = everythingSchema();
  Normaliser normalise(schema);
  Random random(1);
  for (int round = 0; round < 3000; ++round) {
    const Buffer original = randomEverything(random);
    const Buffer normal = toBuffer(normalise(original));
    const std::string json = schema.toJson(original);
    ASSERT_TRUE(isPrintable(json)) << printable(json);
    ASSERT_EQ(everythingAsText(normal), everythingAsText(original));
    ASSERT_EQ(toBuffer(normalise(schema.fromJson(json))), normal) << json;
  }
}

TEST(Values, DamagedPayloadsAreRefusedOrReadButNeverCrash) {
  const Schema schema = everythingSchema();
  Normaliser normalise(schema);
  Random random(2);
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    Buffer payload = randomEverything(random);
    payload[random() % payload.size()] = random();
    try {
      const Buffer normal = toBuffer(normalise.rebuild(payload));
      ASSERT_EQ(schema.toJson(normal), schema.toJson(payload));
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 500);
}

TEST(Values, OnlyWhatNormalisingWouldLeaveAloneSkipsIt) {
  const Schema schema = everythingSchema();
  Normaliser normalise(schema);
  const TypeTable& types = *TypeTable::of(schema);
  const NormalCheck check(types, plansOf(types));
  Random random(3);
  int skipped = 0;
  for (int round = 0; round < 20'000; ++round) {
    Buffer payload = toBuffer(normalise.rebuild(randomEverything(random)));
    if (round % 4 != 0) payload[random() % payload.size()] ^= 1 << random() % 8;
    bool heldText = false;
    if (!check.passes(payload, heldText)) continue;
    ++skipped;
    ASSERT_EQ(toBuffer(normalise.rebuild(payload)), payload);
    ASSERT_EQ(normalise.heldText(), heldText);
  }
  EXPECT_GT(skipped, 2000);
  for (const char* own : {R"({"scalars":{"i32":-3,"f64":2}})", R"({"lists":{"shorts":[1,2]}})"}) {
    bool heldText = false;
    EXPECT_TRUE(check.passes(normalise.rebuild(schema.fromJson(own)), heldText)) << own;
  }
}

TEST(Values, AreWrittenByName) {
  EXPECT_EQ(reprinted(R"({"move":{"pace":{"run":3},"x":-4}})"),
            R"({"serial":0,"move":{"x":-4,"y":0,"pace":{"run":3}}})");
  EXPECT_EQ(reprinted(R"({"lists":{"colours":["blue"],"blobs":["AAE="]}})"),
            R"({"serial":0,"lists":{"colours":["blue"],"blobs":["AAE="]}})");
  EXPECT_EQ(everythingSchema().kindOf(everythingSchema().fromJson(R"({"say":"hi"})")), "say");
  EXPECT_EQ(Schema::json().kindOf(asBytes(R"({"type":"walk"})")), "walk");
}

TEST(Values, KeepLargeIntegersExactInEitherSpelling) {
  EXPECT_THAT(reprinted(R"({"lists":{"longs":[9007199254740992,9007199254740993,)"
                        R"("18446744073709551615"]}})"),
              HasSubstr(R"([9007199254740992,"9007199254740993","18446744073709551615"])"));
}

TEST(Values, ReadANumberHoweverItIsTyped) {
  for (const std::string twelve : {"12.0", "\"12\"", "1.2e1", "120e-1"}) {
    EXPECT_EQ(reprinted(R"({"idle":null,"serial":)" + twelve + "}"),
              reprinted(R"({"idle":null,"serial":12})"))
        << twelve;
  }
}

TEST(Values, FaultsNameTheFieldAndTheRemedy) {
  const auto fault = [](std::string_view json) { return messageOf([&] { reprinted(json); }); };
  EXPECT_THAT(fault(R"({"mvoe":{}})"), HasSubstr("did you mean \"move\"?"));
  EXPECT_THAT(fault(R"({"move":{"x":40000}})"), AllOf(HasSubstr("move.x"), HasSubstr("32767")));
  EXPECT_THAT(fault(R"({"move":{"x":1.5}})"), HasSubstr("move.x"));
  EXPECT_THAT(fault(R"({"serial":-1})"), HasSubstr("serial"));
  EXPECT_THAT(fault(R"({"lists":{"colours":["red","bleu"]}})"),
              AllOf(HasSubstr("lists.colours[1]"), HasSubstr("\"blue\"")));
  EXPECT_THAT(fault(R"({"say":"a","idle":null})"), HasSubstr("keep one"));
  EXPECT_THAT(fault(R"({"serial":1,"serial":2})"), HasSubstr("twice"));
  EXPECT_THAT(fault(R"({"serial":1,})"), HasSubstr("not valid JSON"));
}

TEST(Compare, MatchesListElementsById) {
  EXPECT_THAT(
      differences(everythingSchema(), R"({"lists":{"units":[{"id":3,"x":1},{"id":17,"x":2}]}})",
                  R"({"lists":{"units":[{"id":17,"x":5}]}})"),
      ElementsAre(::testing::Field(&FieldDifference::path, "lists.units[id=3]"),
                  FieldDifference{"lists.units[id=17].x", "2", "5"}));
}

TEST(Compare, GoesByValue) {
  EXPECT_THAT(differences(everythingSchema(), R"({"lists":{}})", R"({"lists":{"texts":[]}})"),
              ElementsAre());
  EXPECT_THAT(differences(Schema::json(), R"({"a":1,"b":"é"})", R"({"b":"\u00e9", "a":1.0})"),
              ElementsAre());
  EXPECT_THAT(differences(Schema::json(), "[9007199254740993]", "[9007199254740992]"),
              ::testing::SizeIs(1));
}

TEST(Compare, ShowsAFieldWhereOnlyTheSignOfZeroDiffers) {
  const Schema schema = everythingSchema();
  EXPECT_THAT(compareViews({schema, schema.fromJson(R"({"scalars":{"f64":0}})")},
                           {schema, schema.fromJson(R"({"scalars":{"f64":-0.0}})")})
                  .listed,
              ElementsAre(FieldDifference{"scalars.f64", "0", "-0.0"}));
}

TEST(Compare, ShowsDifferencesInSpellingAfterThoseInValue) {
  const Schema json = Schema::json();
  EXPECT_THAT(compareViews({json, asBytes(R"({"z":0.0,"one":1,"n":5})")},
                           {json, asBytes(R"({"z":-0.0,"one":1.0,"n":6})")})
                  .listed,
              ElementsAre(FieldDifference{"z", "0.0", "-0.0"}, FieldDifference{"n", "5", "6"},
                          FieldDifference{"one", "1", "1.0"}));
}

TEST(Compare, NamesOffsetsWithoutASchema) {
  EXPECT_THAT(differences(Schema(), "\"AAEC\"", "\"AAED\""),
              ElementsAre(FieldDifference{"bytes[0x0002]", "2", "3"}));
}

TEST(Json, IsPrintedAndSplitWithNoTreeAsWithOne) {
  const std::string text =
      R"( {"a\u0062": [1, -inf, {"x": "]\n"} , [ ] ] , "": { }, "s": "}" , "n": 1e999} )";
  JsonDocument document;
  JsonWriter fromTree;
  writeJson(fromTree, document.parse(text));
  JsonWriter direct;
  document.writeCompact(text, direct);
  EXPECT_EQ(direct.text(), fromTree.text());
  EXPECT_THROW(document.writeCompact("[1,tru]", direct), Error);

  std::vector<std::string> children;
  document.forEachChild(text, [&](std::string_view name, std::string_view value) {
    children.push_back(std::string(name) + "=" + std::string(value));
  });
  EXPECT_THAT(children,
              ElementsAre(R"(ab=[1, -inf, {"x": "]\n"} , [ ] ])", "={ }", R"(s="}")", "n=1e999"));
}

TEST(NameIndex, PairsEqualNamesInTheirOrder) {
  const std::vector<std::string> names = {"b", "a", "b", "", "b"};
  const NameIndex index(names);
  EXPECT_EQ(index.find("b"), 0);
  EXPECT_EQ(index.find("b", 2), 4);
  EXPECT_EQ(index.find("a", 1), std::nullopt);
  EXPECT_FALSE(index.contains("c"));
  EXPECT_EQ(index.countBefore("b", 4), 2);
}

TEST(Text, SwappedLettersAreOneSlip) {
  const std::vector<std::string_view> choices = {"end", "undo"};
  EXPECT_EQ(suggestName("unod", choices), "did you mean \"undo\"?");
}

TEST(Text, IsEscapedForATerminal) {
  EXPECT_EQ(printable("é\x1b[2J\xff\n"), R"(é\u001b[2J\xff\u000a)");
}

}  // namespace
}  // namespace replay::test
