#include "core/members.h"

#include <gmock/gmock.h>

#include <map>

#include "replay/error.h"

namespace replay::test {
namespace {

struct Sample {
  std::string name;
  std::optional<Tick> tick;
  std::uint64_t count = 0;
  double seconds = 0;
  std::vector<std::string> notes;
  std::map<std::string, int> kinds;
  std::vector<ShownCommand> commands;
};

void listMembers(Members& members, Sample& sample) {
  members.add("name", sample.name).add("tick", sample.tick).addIfSet("count", sample.count);
  members.add("isLong", sample.seconds > 1).add("seconds", sample.seconds);
  members.addIfSet("notes", sample.notes).addIfSet("kinds", sample.kinds);
  members.addIfSet("commands", sample.commands);
}

std::string written(const Sample& sample) {
  JsonWriter out;
  writeAsJson(out, sample);
  return out.text();
}

Sample read(const std::string& text) {
  Sample sample;
  readFromJson(JsonDocument().parse(text), sample);
  return sample;
}

TEST(Members, LeavesOutWhatIsNotSet) {
  EXPECT_EQ(written({}), R"({"name":"","tick":null,"isLong":false,"seconds":0.000000})");
}

TEST(Members, KeepsTheBytesOfANoteThatIsNotUtf8) {
  JsonWriter out;
  writeAsJson(out, std::vector<Message>{"\xff"});
  EXPECT_EQ(out.text(), R"([{"base64":"/w=="}])");
}

TEST(Members, ReadsBackWhatItWrites) {
  const Sample sample{
      "a", Tick{0}, UINT64_MAX, 1.5, {"\xff"}, {{"move", -2}}, {{{3}, "\xfe", "[1]", ""}}};
  const std::string text =
      R"({"name":"a","tick":0,"count":"18446744073709551615","isLong":true,"seconds":1.500000,)"
      R"("notes":[{"base64":"/w=="}],"kinds":{"move":-2},)"
      R"("commands":[{"tick":3,"source":{"base64":"/g=="},"command":[1],"rejected":""}]})";
  EXPECT_EQ(written(sample), text);
  EXPECT_EQ(written(read(text)), text);
}

TEST(Members, NamesAMemberThatIsMissingOrWrong) {
  EXPECT_THAT([] { read(R"({"name":"","seconds":1})"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("tick")));
  EXPECT_THAT([] { read(R"({"name":"","tick":1,"seconds":[]})"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("seconds: expected a number")));
}

}  // namespace
}  // namespace replay::test
