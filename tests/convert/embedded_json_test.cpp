#include "convert/jsonl/embedded_json.h"

#include <gmock/gmock.h>

#include "core/json_number.h"
#include "support/errors.h"

namespace replay::test {
namespace {

/// Writes `text` where the header line has its config, which is the deepest place.
std::string lineWith(std::string_view text) {
  JsonDocument scratch;
  JsonWriter out;
  writeEmbeddedJson(out.beginObject().key("replay").beginObject(), "config", text, scratch);
  return out.endObject().endObject().text();
}

std::string textIn(std::string_view line) {
  JsonDocument document;
  return readEmbeddedJson(document.parse(line).get("replay"), "config").value_or("nothing");
}

std::string edited(std::string_view text, std::string_view from, std::string_view to) {
  std::string line = lineWith(text);
  return textIn(line.replace(line.find(from), from.size(), to));
}

TEST(EmbeddedJson, ComesBackByteForByteFromALineOfStrictJson) {
  std::vector<std::string> texts = {"{\"a\":1,\n\"a\":2}",
                                    "[{\"a\":\"\\u0041\",\t\"b\":[],\"a\":{\"\":0,\"\":-0}}]",
                                    "\xef\xbb\xbf{}",
                                    " 1e999 ",
                                    "NaN",
                                    R"({"a":-inf,"b":"-Infinity","c":[Infinity,nan]})"};
  for (std::size_t depth = 133; depth <= 137; ++depth)
    texts.push_back(std::string(depth, '[') + std::string(depth, ']'));
  for (const std::string& text : texts) {
    const std::string line = lineWith(text);
    EXPECT_EQ(textIn(line), text);
    EXPECT_EQ(strictJson(line), line);
  }
}

TEST(EmbeddedJson, GivesWayToAnyEditOfItsValue) {
  EXPECT_EQ(edited("[0.0]\n", "0.0", "-0.0"), "[-0.0]");
  EXPECT_EQ(edited("[18446744073709551616]\n", "616", "617"), "[18446744073709551617]");
  EXPECT_EQ(edited("{\"a\":1,\n\"a\":2}", "2", "3"), R"({"a":1,"a":3})");
}

TEST(EmbeddedJson, KeepsAnInfinityANumberWhenItsNeighbourIsEdited) {
  EXPECT_EQ(edited(R"([7,Infinity,"x"])", "7", "8, 9"), R"([8, 9,Infinity,"x"])");
  EXPECT_THAT(messageOf([] { edited(R"([7,NaN,"NaN"])", "7", "8"); }),
              testing::HasSubstr(R"(edit "configText")"));
}

}  // namespace
}  // namespace replay::test
