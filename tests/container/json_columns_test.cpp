#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <set>

#include "container/byte_lanes.h"
#include "container/chunk_decoder.h"
#include "container/template_encoder.h"
#include "core/error_from.h"
#include "support/whole_replay.h"

namespace replay::test {
namespace {

using testing::HasSubstr;
using Texts = std::vector<std::string>;

Buffer templatedChunkOf(const Texts& texts) {
  TemplateEncoder encoder(Compression::Fast);
  for (std::uint32_t tick = 0; tick < texts.size(); ++tick) {
    const Command command{tick % 2, asBytes(texts[tick])};
    encoder.add(tick, {&command, 1});
  }
  return toBuffer(encoder.finish({}, texts.size()).body);
}

void expectRoundTrip(const Texts& texts) {
  ChunkDecoder decoder;
  decoder.load(templatedChunkOf(texts));
  for (std::uint32_t tick = 0; tick < texts.size(); ++tick)
    ASSERT_EQ(asText(decoder.commandsAt(tick)[0].payload), texts[tick]);
}

WholeReplay replayOf(const Texts& texts, Schema schema = Schema::json()) {
  WholeReplay replay{
      {.model = {.name = "game", .commandSchema = std::move(schema)}, .sources = {"p"}}};
  for (const std::string& text : texts) replay.addTick().addCommand(0, asBytes(text));
  return replay;
}

double bytesForEach(const Texts& texts) {
  return static_cast<double>(replayOf(texts).toRply().size()) / static_cast<double>(texts.size());
}

std::string randomDigits(std::mt19937_64& random, std::size_t most) {
  std::string digits(1 + random() % most, '0');
  for (char& digit : digits)
    digit = static_cast<char>(random() % 3 == 0 ? '0' : '0' + random() % 10);
  return digits;
}

/// As any language might print one.
std::string randomNumber(std::mt19937_64& random) {
  const double single = std::ldexp(static_cast<float>(static_cast<std::int32_t>(random())),
                                   -static_cast<int>(random() % 70));
  const std::string sign = random() % 2 == 0 ? "-" : "";
  switch (random() % 7) {
    case 0:
      return sign + std::to_string(random() >> random() % 64);
    case 1:
      return fmt::format("{}", single);
    case 2:
      return fmt::format("{:.{}f}", single, random() % 32);
    case 3:
      return fmt::format("{:.17g}", single * 1.1);
    case 4:
      return sign + "0." + std::string(random() % 25, '0') + randomDigits(random, 20);
    case 5:
      return fmt::format("{}{}{}{}", sign, random() % 100, random() % 2 == 0 ? "e-" : ".50E+",
                         randomDigits(random, 2));
    default:
      return sign + std::to_string(random() % 3) + (random() % 2 == 0 ? ".0" : "");
  }
}

TEST(JsonColumns, GiveBackEverySpellingOfANumber) {
  std::mt19937_64 random(1);
  Texts texts = {"0",
                 "-0",
                 "-0.0",
                 "2147483647",
                 "2147483648",
                 "-2147483648",
                 "-2147483649",
                 "999999999999999999",
                 "1000000000000000000",
                 "18446744073709551615",
                 "0.000000000000000000000000001",
                 "0.0000000000000000000000000001",
                 "[]",
                 "\"\""};
  for (int count = 0; count < 30'000; ++count) {
    const std::string gap(random() % 2, random() % 2 == 0 ? ' ' : '\n');
    texts.push_back(fmt::format(R"({0}{{"x":{0}{1},"in text":"{2}-{3}./{2}é"}})", gap,
                                randomNumber(random), randomDigits(random, 4),
                                randomNumber(random)));
  }
  expectRoundTrip(texts);
}

TEST(JsonColumns, GiveBackLongCommandsAndMoreShapesThanTemplates) {
  Texts texts;
  for (const std::size_t count : {60, 70, 2047, 2048, 5000}) {
    std::string list = "[1";
    for (std::size_t each = 1; each < count; ++each) list += ",1";
    texts.push_back(list + "]");
  }
  for (std::size_t shape = 0; shape < 70'000; ++shape) {
    std::string name = std::to_string(shape);
    for (char& digit : name) digit += 'a' - '0';
    texts.push_back(fmt::format(R"({{"{}":{}}})", name, shape));
  }
  expectRoundTrip(texts);
}

TEST(JsonColumns, AcceptExactlyWhatIsJsonEvenAfterALikeCommand) {
  const Texts valid = {
      R"({"a":12,"b":[1.5,-3]})",       R"(["\u0041","\ud83d\ude00",7])",     "[1e5,2.5E-3]",
      R"(["007","1-2","3.4.5","--6"])", "1.00000000000000000000000000000001", "5"};
  constexpr std::string_view alphabet("0123456789-.eE9d\\\",\0\1\2", 22);
  std::mt19937_64 random(2);
  JsonDocument parser;
  int refused = 0;
  for (int round = 0; round < 20'000; ++round) {
    const std::string& original = valid[random() % valid.size()];
    std::string changed = original;
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      changed.replace(random() % (changed.size() + 1), random() % 2, random() % 4,
                      alphabet[random() % alphabet.size()]);
    }
    const bool isJson = !errorFrom([&] { parser.findMember(changed, {}); });
    ASSERT_EQ(!errorFrom([&] { expectRoundTrip({original, changed}); }), isJson) << changed;
    refused += isJson ? 0 : 1;
  }
  EXPECT_GT(refused, 5000);
  EXPECT_LT(refused, 19'000);
}

/// A card game's command, with up to four ids.
std::string cardCommand(std::mt19937_64& random, const Texts& ids) {
  const auto id = [&] { return ids[random() % ids.size()]; };
  if (random() % 2 == 0)
    return fmt::format(R"({{"type":"play","card":"{}","on":"{}"}})", id(), id());
  std::string list;
  for (auto count = random() % 5; count > 0; --count)
    list += fmt::format(R"({}"{}")", list.empty() ? "" : ",", id());
  return fmt::format(R"({{"type":"discard","cards":[{}]}})", list);
}

TEST(JsonColumns, StoreEachIdOnceHoweverItIsSpelled) {
  for (const std::string_view form : {"{0:x}", "c{1:03x}", "card_{1}", "u{1:06}",
                                      "{0:016x}-{0:016x}-{1}", "é{0:x}", "\\n{0:x}"}) {
    std::mt19937_64 random(7);
    Texts ids(250);
    for (std::size_t each = 0; each < ids.size(); ++each)
      ids[each] = fmt::format(fmt::runtime(form), random(), each);
    Texts texts(20'000);
    for (std::string& text : texts) text = cardCommand(random, ids);
    expectRoundTrip(texts);
    // Two ids of a byte each, and the kind of command, take 2.3 bytes.
    EXPECT_LT(bytesForEach(texts), 3.2) << form;
  }
}

std::string randomValue(std::mt19937_64& random, int depth) {
  static const Texts parts = {"",  "a", "b", "0",    "7",       "00",   "123456789",       "-",
                              " ", "é", ".", "\\\"", "\\u0041", "\\\\", "sixteen bytes on"};
  const auto text = [&](std::uint64_t most) {
    std::string quoted = "\"";
    for (auto count = random() % most; count > 0; --count) quoted += parts[random() % parts.size()];
    return quoted + "\"";
  };
  const auto kind = random() % (depth < 3 ? 6 : 4);
  if (kind == 0) return randomNumber(random);
  if (kind == 1) return Texts{"true", "false", "null", "-Infinity", "NaN", "-5"}[random() % 6];
  if (kind <= 3) return text(5);
  std::string members;
  for (auto count = random() % 4; count > 0; --count) {
    members += members.empty() ? "" : ",";
    members += kind == 4 ? "" : text(3) + ":";
    members += randomValue(random, depth + 1);
  }
  return kind == 4 ? "[" + members + "]" : "{" + members + "}";
}

TEST(JsonColumns, GiveBackAnyJsonAsTheyLearnItsFields) {
  std::mt19937_64 random(8);
  Texts texts(30'000);
  for (std::string& text : texts) text = randomValue(random, 0);
  expectRoundTrip(texts);
  const WholeReplay replay = replayOf(texts);
  EXPECT_TRUE(WholeReplay::fromRply(replay.toRply()) == replay);
}

TEST(JsonColumns, RefuseAWordThatIsNoJsonString) {
  Texts texts;
  for (const char letter : std::string_view("abcd"))
    texts.push_back(fmt::format(R"(["{}"])", letter));
  texts.emplace_back();
  for (const std::string_view word :
       {"\xff", "\xc3", "\\x", "\\u12", "\\ud83d", "\t", "\\", "a\"b"}) {
    for (const std::size_t before : {0, 15, 40}) {
      texts.back() = fmt::format(R"(["{}{}"])", std::string(before, 'a'), word);
      const auto error = errorFrom([&] { templatedChunkOf(texts); });
      ASSERT_TRUE(error) << texts.back();
      EXPECT_THAT(error->what(), HasSubstr("not valid JSON"));
    }
  }
}

TEST(JsonColumns, ScanTextAlikeOnEveryProcessor) {
  std::array<std::uint8_t, lanes::narrow> text{};
  text.fill('a');
  const auto plain = text;
  for (unsigned byte = 0; byte < 256; ++byte) {
    const unsigned at = byte % text.size();
    text = plain;
    text[at] = byte;
    const bool isPlain = byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
    const std::uint32_t notPlain = isPlain ? 0 : 1 << at;
    const std::uint32_t notDigit = 0xffff ^ (byte >= '0' && byte <= '9' ? 1 << at : 0);
    const std::uint32_t differing = byte == 'a' ? 0 : 1 << at;
    ASSERT_EQ(lanes::notPlainOf16(text.data()), notPlain);
    ASSERT_EQ(lanes::notPlainOf16ByWords(text.data()), notPlain);
    ASSERT_EQ(lanes::notDigitOf16(text.data()), notDigit);
    ASSERT_EQ(lanes::notDigitOf16ByWords(text.data()), notDigit);
    ASSERT_EQ(lanes::differingOf16(text.data(), plain.data()), differing);
    ASSERT_EQ(lanes::differingOf16ByWords(text.data(), plain.data()), differing);
  }
}

TEST(JsonColumns, StoreFloatsThatWerePrintedAsDoublesInAboutTheirOwnSize) {
  std::mt19937_64 random(3);
  const auto axis = [&] {
    return static_cast<float>(static_cast<std::int64_t>(random())) * 0x1p-63F;
  };
  Texts shortest;
  Texts seventeen;
  for (int count = 0; count < 20'000; ++count) {
    const double x = axis();
    const double y = axis();
    shortest.push_back(fmt::format(R"({{"type":"stick","x":{},"y":{}}})", x, y));
    seventeen.push_back(fmt::format(R"({{"x": {:.17g}, "y": {:.17g}}})", x, y));
  }
  EXPECT_LT(bytesForEach(shortest), 8);
  EXPECT_LT(bytesForEach(seventeen), 8);
}

// A raw schema keeps the payloads away from the templates, and gives the same file otherwise.
TEST(JsonColumns, CostNothingWhereCommandsHaveNoCommonShape) {
  std::mt19937_64 random(4);
  Texts texts;
  for (int count = 0; count < 8000; ++count) {
    std::string text = R"({"token":")";
    while (text.size() <= chunk::longestRow) text += fmt::format("{:x}", random());
    texts.push_back(text + "\"}");
  }
  EXPECT_LE(replayOf(texts).toRply().size(), replayOf(texts, Schema()).toRply().size() + 8);
}

TEST(JsonColumns, AreGivenUpAsSoonAsTheCommandsLoseTheirShape) {
  std::mt19937_64 random(6);
  constexpr int chunkCommands = 1 << 14;
  Texts phrases(200);
  for (std::string& phrase : phrases)
    phrase = fmt::format(R"({{"{:x}":"{:x}"}})", random(), random());
  Texts moves(chunkCommands);
  for (std::string& move : moves)
    move = fmt::format(R"({{"x":{},"y":{}}})", random() % 65536, random() % 65536);
  Texts chat;
  for (int count = 0; count < 3 * chunkCommands; ++count) chat.push_back(phrases[count % 200]);
  Texts both = moves;
  both.insert(both.end(), chat.begin(), chat.end());
  EXPECT_LE(replayOf(both).toRply().size(),
            replayOf(moves).toRply().size() + replayOf(chat).toRply().size());
}

TEST(JsonColumns, SurviveAChangeOfCharacterAndAHugeTick) {
  std::mt19937_64 random(5);
  Texts texts;
  for (int count = 0; count < 70'000; ++count) {
    texts.push_back(count / 25'000 == 1 ? fmt::format(R"("{:x}")", random())
                                        : fmt::format(R"({{"move":{}}})", random() % 100));
  }
  texts[100] = texts[69'000] = "\"" + std::string(9 << 20, 'x') + "\"";
  const WholeReplay replay = replayOf(texts);
  EXPECT_TRUE(WholeReplay::fromRply(replay.toRply()) == replay);
}

TEST(JsonColumns, ThatAreDamagedAreRefusedOrReadButNeverOverrun) {
  const Buffer sound = templatedChunkOf({R"({"a":1})", R"({"a":-2.5})", "0.10000000149011612",
                                         "123456789012345", R"(["a","b","c"])", R"("007")"});
  std::set<std::string> causes;
  for (std::size_t at = 0; at < sound.size(); ++at) {
    for (const int value : {0, 1, 3, 4, 0x7f, 0xff}) {
      Buffer damaged = sound;
      damaged[at] = value;
      if (const auto error = errorFrom([&] { ChunkDecoder().load(damaged); }))
        causes.insert(error->what());
    }
  }
  for (const char* cause :
       {"fit its template", "too many decimals", "float", "wrong order", "lacks", "width"})
    EXPECT_THAT(causes, testing::Contains(HasSubstr(cause)));
}

}  // namespace
}  // namespace replay::test
