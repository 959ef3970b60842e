// Reading or comparing a part of a state gives what printing and parsing all of it does.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "core/error_from.h"
#include "core/field_path.h"
#include "core/parse_number.h"
#include "core/value_json.h"
#include "edit/condition.h"
#include "fixtures/random_replay.h"
#include "support/errors.h"

namespace replay::test {
namespace {

using testing::HasSubstr;

void put(Buffer& out, std::uint64_t number, std::size_t bytes = 4) {
  for (; bytes > 0; --bytes, number >>= 8) out.push_back(static_cast<std::uint8_t>(number));
}
void putCounted(Buffer& out, Bytes bytes) {
  put(out, bytes.size());
  out.insert(out.end(), bytes.begin(), bytes.end());
}

Buffer packedOf(Bytes data, std::string_view types) {
  Buffer value = toBuffer(asBytes(packed::magic));
  putCounted(value, data);
  value.insert(value.end(), types.begin(), types.end());
  return value;
}

/// Makes a packed value of random types. Two variants of one seed differ in a few values.
class RandomPacked {
 public:
  static Buffer of(std::uint64_t seed, std::uint64_t variant = 0) {
    RandomPacked maker(seed, variant);
    Buffer data;
    put(data, 0);
    maker.write(maker.shapeOfTag(0), depthOfTag(0), seed, data);
    std::vector<std::string> types;
    types.reserve(tags);
    for (int tag = 0; tag < tags; ++tag)
      types.push_back(
          fmt::format(R"("{}":{})", tag, typeOf(maker.shapeOfTag(tag), depthOfTag(tag))));
    return packedOf(data, fmt::format("{{{}}}", fmt::join(types, ",")));
  }

 private:
  enum Kind {
    Int8,
    UInt64,
    Real,
    Text,
    Enum,
    Json,
    Const,
    Any,
    Optional,
    Block,
    Array,
    Map,
    List,
    Struct
  };
  static constexpr int tags = 5;

  RandomPacked(std::uint64_t seed, std::uint64_t variant) : seed_(seed), variant_(variant) {}

  static std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
    const std::uint64_t product = (a + b * 0x632be59bd9b4e019 + 1) * 0x9e3779b97f4a7c15;
    return (product ^ product >> 29) * 0xbf58476d1ce4e5b9 >> 16;
  }
  [[nodiscard]] std::uint64_t shapeOfTag(std::uint64_t tag) const { return mix(seed_, tag); }
  static int depthOfTag(std::uint64_t tag) { return tag == 0 ? 0 : 3; }

  static Kind kindOf(std::uint64_t shape, int depth) {
    if (depth <= 2 && shape % 4 != 0) return depth == 1 ? List : Struct;
    return static_cast<Kind>(shape / 4 % (depth > 4 ? Any : Struct + 1));
  }
  static std::size_t fieldsIn(std::uint64_t shape) { return 1 + shape / 64 % 5; }

  static std::string typeOf(std::uint64_t shape, int depth) {
    constexpr std::array leaves = {R"("int8")",
                                   R"("uint64")",
                                   R"("float32")",
                                   R"("text")",
                                   R"({"enum":"int8","names":{"0":"idle","1":{"id":1},"2":null}})",
                                   R"("json")",
                                   R"({"const":[{"id":2,"a":"\n"}]})",
                                   R"("any")"};
    constexpr std::array names = {"id", "a", "a.b", "b", "value", "id"};
    const auto inner = [&](std::size_t field) { return typeOf(mix(shape, field), depth + 1); };
    const Kind kind = kindOf(shape, depth);
    if (kind <= Any) return leaves[kind];
    if (kind == Array) return fmt::format(R"({{"array":{},"count":2}})", inner(0));
    if (kind == Map) return fmt::format(R"({{"map":{},"key":"text"}})", inner(0));
    if (kind != Struct) {
      return fmt::format(R"({{"{}":{}}})",
                         kind == Optional ? "optional"
                         : kind == Block  ? "block"
                                          : "list",
                         inner(0));
    }
    std::vector<std::string> fields;
    fields.reserve(fieldsIn(shape));
    for (std::size_t index = 0; index < fieldsIn(shape); ++index)
      fields.push_back(fmt::format(R"("{}":{})", names[(shape / 512 + index) % 5], inner(index)));
    return fmt::format(R"({{"struct":{{{}}}}})", fmt::join(fields, ","));
  }

  static constexpr std::array texts = {"",      "a",        "1", "id",  "a\"b",
                                       "#12LL", "Infinity", "é", "\xff"};

  void write(std::uint64_t shape, int depth, std::uint64_t place, Buffer& out) const {
    constexpr std::array jsons = {"nan", " [1, 2.0]", R"({"id": "a", "b": {}})", R"("\u0061")",
                                  R"({"$":"float","is":"inf","bits":0})"};
    constexpr std::array reals = {0x3dcccccdU, 0x80000000U, 0U, 0x3f800000U, 0x7fc00000U};
    const bool varies = variant_ != 0 && mix(place, variant_) % 12 == 0;
    const std::uint64_t value = mix(place, varies ? variant_ + 1 : 0);
    const Kind kind = kindOf(shape, depth);
    if (kind == Int8 || kind == Enum) return put(out, value % 12 - 2, 1);
    if (kind == UInt64) return put(out, value % 9 - 1, 8);
    if (kind == Real) return put(out, reals[value % reals.size()]);
    if (kind == Text) return putCounted(out, asBytes(texts[value % texts.size()]));
    if (kind == Json) return putCounted(out, asBytes(jsons[value % jsons.size()]));
    if (kind == Const) return;
    if (kind == Any) {
      // A type holds only those with later tags, so that the value ends.
      const std::uint64_t tag = std::min<std::uint64_t>(level_ + 1 + value % 2, tags - 1);
      if (level_ == tags - 1) throw std::length_error("the value has no end");
      put(out, tag);
      RandomPacked inside = *this;
      inside.level_ = tag;
      return inside.write(shapeOfTag(tag), depthOfTag(tag), mix(place, 0), out);
    }
    writeChildren(shape, depth, place, value, out);
  }

  void writeChildren(std::uint64_t shape, int depth, std::uint64_t place, std::uint64_t value,
                     Buffer& out) const {
    const Kind kind = kindOf(shape, depth);
    const std::size_t count = kind == Struct     ? fieldsIn(shape)
                              : kind == Array    ? 2
                              : kind == Block    ? 1
                              : kind == Optional ? std::min<std::size_t>(value % 4, 1)
                                                 : value % 5;
    if (kind == Optional) put(out, count, 1);
    if (kind == List || kind == Map) put(out, count);
    Buffer block;
    for (std::size_t index = 0; index < count; ++index) {
      if (kind == Map) putCounted(out, asBytes(texts[(place + index) % (texts.size() - 1)]));
      write(mix(shape, kind == Struct ? index : 0), depth + 1, mix(place, index + 1),
            kind == Block ? block : out);
    }
    if (kind == Block) putCounted(out, block);
  }

  std::uint64_t seed_;
  std::uint64_t variant_;
  std::uint64_t level_ = 0;
};

std::string textOf(const Schema& schema, Bytes state) {
  JsonWriter out;
  writeValue(out, schema, state, JsonStyle::Comparable);
  return out.text();
}

/// Two states that are much alike.
struct Sample {
  Schema schema;
  Buffer state;
  Buffer other;
};

/// Packed values and Cap'n Proto messages by turns.
std::vector<Sample> samples() {
  std::vector<Sample> all;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    try {
      all.push_back({Schema::json(), RandomPacked::of(seed), RandomPacked::of(seed, 1 + seed % 3)});
    } catch (const std::length_error&) {
      continue;
    }
    Random random(seed);
    Sample sample{everythingSchema(), randomEverything(random)};
    do {
      sample.other = sample.state;
      sample.other[random() % sample.other.size()] ^= 1 << random() % 3;
    } while (errorFrom([&] { textOf(sample.schema, sample.other); }));
    all.push_back(std::move(sample));
  }
  return all;
}

/// A path that mostly leads somewhere in `root`.
std::string randomPath(const Json& root, bool isForExpression, Random& random) {
  std::string path;
  for (const Json* value = &root; value->size() > 0 && (path.empty() || random() % 6 != 0);) {
    const std::size_t index = random() % value->size();
    auto child = value->begin();
    for (std::size_t passed = 0; passed < index; ++passed) ++child;
    const Json* id = (*child).find("id");
    if (isForExpression && random() % 5 == 0) {
      path += "[]";
    } else if (value->is(Json::Type::Array)) {
      path += id != nullptr && random() % 4 != 0 ? fmt::format("[id={}]", id->numberText())
                                                 : fmt::format("[{}]", index + random() % 8 / 7);
    } else {
      path += isForExpression ? fmt::format("[{}]", JsonWriter().value((*child).key()).text())
                              : fmt::format("{}{}", path.empty() ? "" : ".", (*child).key());
    }
    value = &*child;
  }
  constexpr std::array strays = {".a", "[0]", "[id=1]", "[id=257]", "[x]", "[", "value"};
  return random() % 6 == 0 || path.empty() ? path + strays[random() % strays.size()] : path;
}

/// The element that an index or `id=N` names.
const Json* selected(const Json& list, std::string_view selector) {
  if (!list.is(Json::Type::Array)) return nullptr;
  const auto index = parseDecimalOrHex(selector);
  for (std::size_t position = 0; const Json& element : list) {
    const Json* id = element.find("id");
    if (index ? position++ == index : id != nullptr && id->numberText() == selector.substr(3))
      return &element;
  }
  return nullptr;
}

/// The plain way to follow a path in parsed JSON.
const Json* follow(const Json& value, std::string_view rest) {
  if (rest.empty()) return &value;
  if (rest.starts_with('[')) {
    const std::size_t end = rest.find(']');
    const std::string_view selector = rest.substr(1, end - 1);
    const auto index = parseDecimalOrHex(selector);
    if (end == std::string_view::npos || (!index && !selector.starts_with("id=")))
      throw Error(ErrorCode::BadInput, "it is not a field's path");
    const Json* element = selected(value, selector);
    return element != nullptr ? follow(*element, rest.substr(end + 1)) : nullptr;
  }
  if (rest.starts_with('.')) rest.remove_prefix(1);
  if (!value.is(Json::Type::Object)) return nullptr;
  // The shortest name goes first.
  for (std::size_t length = 0; length <= rest.size(); ++length) {
    const std::string_view after = rest.substr(length);
    if (!after.empty() && after.front() != '.' && after.front() != '[') continue;
    for (const Json& member : value) {
      const Json* found = member.key() == rest.substr(0, length) ? follow(member, after) : nullptr;
      if (found != nullptr) return found;
    }
  }
  return nullptr;
}

TEST(OneField, IsWhatTheWholeStateHasAtThatPath) {
  Random random(1);
  int foundById = 0;
  for (const Sample& sample : samples()) {
    const std::string text = textOf(sample.schema, sample.state);
    JsonDocument document;
    const Json& root = document.parse(text);
    for (int turn = 0; turn < 12; ++turn) {
      const std::string path = randomPath(root, false, random);
      SCOPED_TRACE(fmt::format("{} in {}", path, text));
      FieldPath field(path);
      const Json* found = nullptr;
      if (errorFrom([&] { found = follow(root, path); })) {
        ASSERT_THAT(messageOf([&] {
                      field.valueIn({sample.schema, sample.state});
                    }),
                    HasSubstr("is not a field's path"));
        continue;
      }
      if (found == nullptr && path == "value" && !root.is(Json::Type::Object)) found = &root;
      const auto expected =
          found != nullptr ? std::optional(std::string(found->raw())) : std::nullopt;
      errorFrom([&] { field.valueIn({sample.schema, sample.other}); });
      ASSERT_EQ(field.valueIn({sample.schema, sample.state}), expected);
      ASSERT_EQ(field.valueIn({Schema::json(), asBytes(text)}), expected);
      foundById += found != nullptr && path.find("[id=") != std::string::npos ? 1 : 0;
    }
  }
  EXPECT_GT(foundById, 200);
}

TEST(OneField, MeetsAnExpectationInAPackedStateAsItDoesInText) {
  constexpr std::array tests = {"{} == 1",        "{} > 0",      "not {}",    R"({} != "a")",
                                "count({}) == 2", "not {}? < 0", "{} == null"};
  Random random(2);
  std::map<char, int> outcomes;
  for (const Sample& sample : samples()) {
    if (!sample.schema.isJson()) continue;
    const std::string text = textOf(sample.schema, sample.state);
    JsonDocument document;
    const Json& root = document.parse(text);
    for (int turn = 0; turn < 12; ++turn) {
      const std::string expression =
          fmt::format(fmt::runtime(tests[random() % tests.size()]), randomPath(root, true, random));
      const auto outcomeIn = [&](Bytes state) {
        std::string outcome;
        const auto error = errorFrom([&] {
          Condition condition(expression, sample.schema);
          outcome += condition.holdsFor(state) ? "holds, " : "fails, ";
          outcome += condition.actualValues();
          outcome += condition.isMetBy(state) ? ": yes" : ": no";
        });
        return error ? outcome + error->what() + "!" : outcome;
      };
      const std::string expected = outcomeIn(asBytes(text));
      ASSERT_EQ(outcomeIn(sample.state), expected) << expression << " in " << text;
      ++outcomes[expected.back()];
    }
  }
  for (const char last : {'s', 'o', '!'}) EXPECT_GT(outcomes[last], 100) << last;
}

TEST(TwoStates, DifferInTheFieldsInWhichTheirTextsDo) {
  const Schema json = Schema::json();
  int differing = 0;
  for (const auto& [schema, a, b] : samples()) {
    const std::string left = textOf(schema, a);
    const std::string right = textOf(schema, b);
    SCOPED_TRACE(fmt::format("{} and {}", left, right));
    const FieldDifferences expected = compareValues({json, asBytes(left)}, {json, asBytes(right)});
    const FieldDifferences found = compareValues({schema, a}, {schema, b});
    ASSERT_EQ(found.listed, expected.listed);
    ASSERT_EQ(found.total, expected.total);
    ASSERT_EQ(writesBetween(schema, a, b, 1000).listed,
              writesBetween(json, asBytes(left), asBytes(right), 1000).listed);
    ASSERT_EQ(compareValues({schema, a}, {json, asBytes(right)}).listed, expected.listed);
    differing += expected.empty() ? 0 : 1;
  }
  EXPECT_GT(differing, 200);
}

TEST(TwoStates, WithTheSameDataAreEqualIfTheTypesHaveOnlyGained) {
  const Schema json = Schema::json();
  const auto stateWith = [](std::string_view names, std::string_view moreTypes = "") {
    return packedOf(Buffer{0, 0, 0, 0, 0, 1},
                    fmt::format(R"({{"0":{{"struct":{{"moods":{{"array":{{"enum":"uint8",)"
                                R"("names":{{{}}}}},"count":2}}}}}}{}}})",
                                names, moreTypes));
  };
  const Buffer was = stateWith(R"("0":"calm")");
  const auto differences = [&](const Buffer& now, NewMembers members) {
    return compareValues({json, was}, {json, now}, 10, members).total;
  };
  const Buffer named = stateWith(R"("0":"calm","1":"cross")");
  EXPECT_EQ(differences(stateWith(R"("0":"calm")", R"(,"1":"bool")"), NewMembers::Differ), 0);
  EXPECT_EQ(differences(named, NewMembers::AreLeftOut), 0);
  EXPECT_EQ(differences(named, NewMembers::Differ), 1);
  EXPECT_EQ(differences(stateWith(R"("0":"idle")"), NewMembers::AreLeftOut), 1);
  EXPECT_EQ(differences(stateWith(""), NewMembers::AreLeftOut), 1);
}

TEST(OneField, OfADamagedStateIsReadOrRefused) {
  Random random(3);
  int refused = 0;
  for (Sample& sample : samples()) {
    JsonDocument document;
    FieldPath field(randomPath(document.parse(textOf(sample.schema, sample.state)), false, random));
    for (int turn = 0; turn < 8; ++turn) {
      sample.other[random() % std::min<std::size_t>(sample.other.size(), 100)] = random();
      const TypedValue damaged{sample.schema, sample.other};
      refused += errorFrom([&] { field.valueIn(damaged); }) ? 1 : 0;
      errorFrom([&] { compareValues({sample.schema, sample.state}, damaged); });
    }
  }
  EXPECT_GT(refused, 100);
}

TEST(OneField, IsNotSoughtAmongBillionsOfElementsThatHaveNoBytes) {
  Buffer data;
  put(data, 0);
  put(data, UINT32_MAX);
  const Buffer state = packedOf(data, R"({"0":{"list":{"struct":{}}}})");
  EXPECT_THAT(messageOf([&] {
                FieldPath("[id=1]").valueIn({Schema::json(), state});
              }),
              HasSubstr("expands to over 1024 times"));
}

}  // namespace
}  // namespace replay::test
