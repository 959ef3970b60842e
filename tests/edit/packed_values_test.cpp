#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "abi/state_hasher.h"
#include "container/hashes.h"
#include "container/history.h"
#include "core/canonical_json.h"
#include "core/compare.h"
#include "core/error_from.h"
#include "replay/reader.h"
#include "support/files.h"

namespace replay {
namespace {

using ::testing::HasSubstr;

template <typename Number>
std::string bytesOf(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}
std::string counted(const std::string& data) {
  return bytesOf(static_cast<std::uint32_t>(data.size())) + data;
}
std::string packedOf(const std::string& type, const std::string& data) {
  return std::string(packed::magic) + counted(bytesOf(7U) + data) + "{\"7\":" + type + "}";
}
std::uint64_t hashOf(const std::string& state, const Schema& schema = Schema::json()) {
  return StateHasher()(schema, asBytes(state));
}
std::string jsonOf(const std::string& state) { return Schema::json().toJson(asBytes(state)); }

struct Value {
  std::string data;
  std::string json;
};

/// A random type, and a function that gives random values of it.
struct RandomType {
  std::string text;
  std::function<Value()> make;
};

class TypeMaker {
 public:
  explicit TypeMaker(unsigned seed) : random_(seed) {}

  RandomType make(int depth) {
    switch (random_() % (depth == 0 ? 9 : 14)) {
      case 0:
        return number<std::int8_t>("int8");
      case 1:
        return number<std::uint16_t>("uint16");
      case 2:
        return number<std::int32_t>("int32");
      case 3:
        return number<std::int64_t>("int64");
      case 4:
        return number<std::uint64_t>("uint64");
      case 5:
        return number<float>("float32");
      case 6:
        return number<double>(random_() % 2 == 0 ? "float64" : "number");
      case 7:
        return choice(R"("text")", {{counted(""), R"("")"},
                                    {counted("é\"\n"), R"("\u00e9\"\n")"},
                                    {counted("\xff"), R"({"base64":"/w=="})"}});
      case 8:
        return choice(R"({"enum":"int8","names":{"-1":null,"1":"é","2":"b"}})",
                      {{"\xff", "null"}, {"\x01", R"("é")"}, {"\x02", R"("b")"}, {"\xfe", "-2"}});
      case 9:
        return wrapped("optional", make(depth - 1), [this](const Value& value) {
          return random_() % 3 == 0 ? Value{{'\0'}, "null"} : Value{'\1' + value.data, value.json};
        });
      case 10:
        return wrapped("block", make(depth - 1), [](const Value& value) {
          return Value{counted(value.data), value.json};
        });
      case 11:
        return collection(make(depth - 1), random_() % 2 == 0);
      default:
        return record(depth);
    }
  }

 private:
  template <typename Number>
  RandomType number(const char* name) {
    return {fmt::format("\"{}\"", name), [this] {
              const std::uint64_t bits = random_();
              auto value = loadLittle<Number>(reinterpret_cast<const std::uint8_t*>(&bits));
              if (random_() % 2 == 0) value = static_cast<Number>(bits % 100) / 4;
              return Value{bytesOf(value), fmt::format("{}", value)};
            }};
  }

  RandomType choice(std::string text, const std::vector<Value>& values) {
    return {std::move(text), [this, values] { return values[random_() % values.size()]; }};
  }

  static RandomType wrapped(const char* kind, const RandomType& inner, auto wrap) {
    return {fmt::format(R"({{"{}":{}}})", kind, inner.text), [=] { return wrap(inner.make()); }};
  }

  RandomType collection(const RandomType& element, bool isMap) {
    return {fmt::format(R"({{"{}":{}}})", isMap ? R"(key":"int16","map)" : "list", element.text),
            [=, this] {
              const auto count = static_cast<std::uint32_t>(random_() % 4);
              Value all{bytesOf(count)};
              for (std::uint32_t index = 0; index < count; ++index) {
                const auto key = static_cast<std::int16_t>(12 - 7 * static_cast<int>(index));
                const Value value = element.make();
                all.data += (isMap ? bytesOf(key) : "") + value.data;
                all.json += (index > 0 ? "," : "") + (isMap ? fmt::format("\"{}\":", key) : "");
                all.json += value.json;
              }
              all.json = isMap ? '{' + all.json + '}' : '[' + all.json + ']';
              return all;
            }};
  }

  RandomType record(int depth) {
    std::vector<std::string> names{"x", "id", "é", "xy"};
    std::ranges::shuffle(names, random_);
    std::vector<std::pair<std::string, RandomType>> fields;
    std::string text;
    for (const std::string& name : std::span(names).first(random_() % 5)) {
      const std::string label = fmt::format("{}\"{}\":", text.empty() ? "" : ",", name);
      text += label + fields.emplace_back(label, make(depth - 1)).second.text;
    }
    return {R"({"struct":{)" + text + "}}", [fields] {
              Value all;
              for (const auto& [label, type] : fields) {
                const Value value = type.make();
                all.data += value.data;
                all.json += label + value.json;
              }
              return Value{all.data, '{' + all.json + '}'};
            }};
  }

  std::mt19937_64 random_;
};

TEST(PackedValues, StandForTheirJsonAndHaveItsHash) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    TypeMaker maker(seed);
    const RandomType type = maker.make(4);
    const Value value = type.make();
    const std::string state = packedOf(type.text, value.data);
    SCOPED_TRACE(type.text + " " + value.json);
    ASSERT_TRUE(equalAsJson(jsonOf(state), value.json)) << jsonOf(state);
    ASSERT_EQ(hashOf(state), hashOf(value.json));
    JsonDocument document;
    ASSERT_EQ(hashOf(value.json),
              hashOfBytes(asBytes(CanonicalJson()(document.parse(value.json)))));
    packed::Reader reader;
    packed::Cursor cursor = reader.open(asBytes(state));
    cursor.skip(packed::any());
    ASSERT_EQ(cursor.left(), 0U);
  }
}

TEST(PackedValues, HashABlockByItsBytesOnlyUnderThePackedSchema) {
  const auto stateOf = [](const char* names, char number) {
    return packedOf(fmt::format(R"({{"block":{{"enum":"int8","names":{{{}}}}}}})", names),
                    counted({number}));
  };
  const std::string state = stateOf(R"("1":"idle")", 1);
  EXPECT_EQ(hashOf(state), hashOf(R"("idle")"));
  EXPECT_EQ(hashOf(state, Schema::packed()),
            hashOfBytes(asBytes("b" + bytesOf(hashOfBytes(asBytes("\1"))))));
  EXPECT_EQ(hashOf(state, Schema::packed()),
            hashOf(stateOf(R"("1":"idle","2":"gained")", 1), Schema::packed()));
  EXPECT_NE(hashOf(state, Schema::packed()), hashOf(stateOf(R"("1":"idle")", 2), Schema::packed()));
}

TEST(PackedValues, HaveTheHashesOfTheConformanceFile) {
  Reader reader(test::sourcePath("formats/conformance/packed-states.rply"));
  ViewTracker views;
  int ticks = 0;
  for (; const TickRecord* record = reader.next(); ++ticks) {
    views.add(*record);
    const std::uint64_t hash = StateHasher()(reader.header().model.stateSchema, *views.view());
    EXPECT_TRUE(isHashOf(record->hashes.front(), {hash})) << ticks;
  }
  EXPECT_EQ(ticks, 4);
}

TEST(PackedValues, KeepAWholeFloatApartFromAnInteger) {
  EXPECT_EQ(jsonOf(packedOf(R"("float64")", bytesOf(3.0))), "3.0");
  EXPECT_EQ(jsonOf(packedOf(R"("number")", bytesOf(1e6))), "1000000");
  EXPECT_EQ(jsonOf(packedOf(R"("number")", bytesOf(-0.0))), "-0.0");
  EXPECT_EQ(jsonOf(packedOf(R"("float32")", bytesOf(123456789012.0F))), "1.2345679e+11");
}

TEST(PackedValues, GiveAFloatBackThatIsReadThroughADouble) {
  for (const float number : {0x1.5c87fap-84F, -0x1.5c87fap-84F}) {
    const std::string state = packedOf(R"("float32")", bytesOf(number));
    EXPECT_EQ(static_cast<float>(std::stod(jsonOf(state))), number);
    EXPECT_EQ(hashOf(state), hashOf(jsonOf(state)));
  }
}

TEST(PackedValues, AreRefusedWithACauseIfMalformed) {
  std::string endless;
  for (int level = 0; level < 100'000; ++level) endless += bytesOf(1U) + bytesOf(7U);
  const std::vector<std::pair<std::string, const char*>> cases{
      {packedOf(R"("int32")", "abc"), "ends too soon"},
      {packedOf(R"("int8")", "ab"), "more data follows"},
      {packedOf(R"("any")", bytesOf(8U)), "no type has the tag 8"},
      {packedOf(R"("bool")", "\2"), "neither 0 nor 1"},
      {packedOf(R"("int")", ""), "expected a type"},
      {packedOf(R"({"list":"any"})", endless), "128 levels"},
      {packedOf(R"({"list":{"const":1}})", bytesOf(~0U)), "limit"},
      {packedOf(R"({"list":{"struct":{}}})", bytesOf(~0U)), "limit"},
      {packedOf(R"("int8")", "a").substr(0, 10), "cut off"},
  };
  for (const auto& each : cases) {
    for (const auto& error :
         {errorFrom([&] { jsonOf(each.first); }), errorFrom([&] { hashOf(each.first); })}) {
      ASSERT_TRUE(error) << each.second;
      EXPECT_THAT(error->what(), HasSubstr(each.second));
    }
  }
}

TEST(CanonicalHash, ReadsANumberOfAnyLengthAsItsTreeDoes) {
  std::mt19937 random(1);
  JsonDocument document;
  for (int round = 0; round < 50'000; ++round) {
    std::string text = fmt::format("{}{}.", round % 2 == 0 ? "" : "-", random() % 3);
    for (auto digits = random() % 40 + 1; digits > 0; --digits)
      text += static_cast<char>('0' + random() % 10);
    if (round % 3 == 0) text += fmt::format("e{}", static_cast<int>(random() % 700) - 350);
    ASSERT_EQ(hashOf(text), hashOfBytes(asBytes(CanonicalJson()(document.parse(text))))) << text;
  }
}

TEST(CanonicalHash, RefusesWhatTheParserRefuses) {
  for (const char* text : {"", "1 2", "1,2", "1] [2", "1],[2", "[1", "[1,]", "{\"a\":1,}", "{a:1}",
                           "01", "1.", "tru", "\"\\x\"", "{\"a\" 1}", "[1}", "{\"a\":1]", "1]"}) {
    EXPECT_TRUE(errorFrom([&] { hashOf(text); })) << text;
  }
}

}  // namespace
}  // namespace replay
