#include <gmock/gmock.h>

#include "container/rollbacks.h"
#include "convert/formats.h"
#include "convert/schema_file.h"
#include "core/text.h"
#include "fixtures/random_replay.h"
#include "os/memory_io.h"
#include "support/errors.h"
#include "support/files.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

std::string textOf(const WholeReplay& replay) {
  Buffer text;
  replay.writeTo(
      *formatNamed("jsonl").write(std::make_unique<MemoryOutput>(text), replay.header, {}));
  return std::string(asText(text));
}

WholeReplay parsed(std::string_view text, const ReadOptions& options = {}) {
  return WholeReplay::read(
      *openReplay(std::make_unique<MemoryInput>(asBytes(text), "game.jsonl"), options));
}

WholeReplay script(std::string_view text) {
  return parsed(text, {.commandSchema = everythingSchema()});
}

std::string faultIn(std::string_view text) {
  return messageOf([&] { script(text); });
}

TEST(TextForm, IsLosslessBothWays) {
  for (std::uint64_t seed = 0; seed < 80; ++seed) {
    SCOPED_TRACE(seed);
    const WholeReplay replay = randomReplay(seed, static_cast<int>(seed));
    const std::string text = textOf(replay);
    ASSERT_TRUE(isUtf8(text));
    ASSERT_EQ(parsed(text).toRply(), replay.toRply()) << text;
  }
}

TEST(TextForm, ShowsRollbacksAsAPersonWritesThem) {
  const std::string lines =
      R"({"tick":1,"rollbacks":[{"play":1,"microseconds":5,"commands":[{"source":"p2","command":)"
      R"({"to":1.50}}]},{"play":2},{"load":2},{"load":1}],"omitted":true})"
      "\n"
      R"({"tick":2,"predicted":true})"
      "\n";
  const WholeReplay replay =
      parsed(R"({"replay":{"commandSchema":"json","ticks":4}})" + ("\n" + lines));
  EXPECT_THAT(textOf(replay), HasSubstr(lines + R"({"tick":3,"predicted":true})"));
}

TEST(TextForm, SaysWhatIsWrongWithARollback) {
  for (const auto& [steps, cause] :
       {std::pair{R"([{"play":5}])", R"(end the list with {"load":5})"},
        {R"([{"play":6},{"load":5}])", "expected 5, the tick that the game plays next"},
        {R"([{"play":5},{"load":4}])", "move the rollback to a line of tick 4"},
        {R"([{"load":6}])", "has not come to tick 6"},
        {R"([{"play":5,"load":5}])", "a step is either"},
        {R"([{"paly":5}])", R"("play")"},
        {R"([{"play":5,"commands":[{"source":"a","command":{"nope":1}}]},{"load":5}])", "nope"},
        {R"("AAAA")", "expected"}}) {
    EXPECT_THAT(faultIn(std::string(R"({"tick":5,"rollbacks":)") + steps + "}"),
                testing::AllOf(HasSubstr("line 1"), HasSubstr("rollbacks"), HasSubstr(cause)));
  }
}

TEST(TextForm, KeepsADiscardedCommandOfAnyDepth) {
  for (std::size_t depth = 128; depth <= 136; ++depth) {
    const std::string payload = std::string(depth - 1, '[') + "1" + std::string(depth - 1, ']');
    WholeReplay replay{{.model = {.commandSchema = Schema::json()}}};
    const DiscardedPlays plays{{{.commands = {{"p1", asBytes(payload)}}}, {.isLoad = true}}};
    replay.addTick().rollbacks = plays.encode({0});
    EXPECT_EQ(parsed(textOf(replay)), replay) << depth;
  }
}

TEST(TextForm, CutAnywhereIsIncompleteAndGivesOnlyWholeTicks) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const std::string text = textOf(randomReplay(seed, static_cast<int>(seed)));
    const WholeReplay whole = parsed(text);
    for (std::size_t end = text.find('\n') + 1; end < text.size(); end = text.find('\n', end) + 1) {
      for (const std::size_t size : {end - 1, end, end + 5}) {
        SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << size << " bytes");
        WholeReplay cut = parsed(std::string_view(text).substr(0, size));
        ASSERT_FALSE(cut.ending.complete);
        ASSERT_LE(cut.ticks.size(), whole.ticks.size());
        WholeReplay start = whole;
        start.ticks.resize(cut.ticks.size());
        start.ending = cut.ending;
        ASSERT_EQ(cut, start);
      }
    }
  }
}

TEST(TextForm, ReadsTheSameHoweverItWasSaved) {
  const Buffer clean = script(R"({"tick":2,"source":"p1","command":{"move":{"x":12}}})"
                              "\n"
                              R"({"tick":4,"hash":"9f2c"})"
                              "\n")
                           .toRply();
  EXPECT_EQ(script("\xef\xbb\xbf\r\n"
                   R"( {"command": {"move": {"x": 12.0}}, "source": "p1", "tick": "2"} )"
                   "\r\n\r\n"
                   R"({"hash":"9F2C","tick":4.0})")
                .toRply(),
            clean);
}

TEST(TextForm, WithoutAHeaderTakesSourcesAsTheyComeAndEndsAtItsLastLine) {
  const WholeReplay replay = script(R"({"tick":1,"source":"b","command":{"idle":null}})"
                                    "\n"
                                    R"({"tick":6,"source":"a","command":{"idle":null}})");
  ASSERT_EQ(replay.ticks.size(), 7);
  EXPECT_THAT(replay.ticks[6].joined, ::testing::ElementsAre("a"));
}

TEST(TextForm, FaultsNameTheFileTheLineAndTheCause) {
  const std::string first = R"({"tick":5,"source":"p1","command":{"idle":null}})"
                            "\n\n";
  EXPECT_THAT(faultIn(first + R"({"tick":4,"source":"p1","command":{"idle":null}})"),
              AllOf(HasSubstr("game.jsonl: line 3"), HasSubstr("out of order")));
  EXPECT_THAT(faultIn(first + R"({"tick":6,"source":"p1","comand":{}})"),
              AllOf(HasSubstr("line 3"), HasSubstr("did you mean \"command\"")));
  EXPECT_THAT(faultIn(first + R"({"tick":6,"source":"p1","command":{"serial":65536}})"),
              AllOf(HasSubstr("line 3"), HasSubstr("command.serial"), HasSubstr("65535")));
  EXPECT_THAT(faultIn(first + R"({"tick":6,"source":"p1")"), HasSubstr("line 3: not valid JSON"));
  EXPECT_THAT(faultIn(R"({"replay":{"ticks":3}})"
                      "\n" +
                      first),
              HasSubstr("past the end"));
  EXPECT_THAT(faultIn(first + "// a note"), HasSubstr("no comments"));
  EXPECT_THAT(faultIn(R"({"tick":1,})"), HasSubstr("comma comes before"));
  EXPECT_THAT(faultIn("[\n" + first + "]"), HasSubstr("one whole object"));
  EXPECT_THAT(faultIn(R"({"replay":{"textVersion":2}})"), HasSubstr("newer"));
  EXPECT_THAT(messageOf([&] { parsed(first); }), HasSubstr("ReadOptions::commandSchema"));
}

TEST(SchemaFile, GivesTheSchemaThatTheCompilerDoes) {
  EXPECT_EQ(loadSchema(sourcePath("tests/fixtures/everything.capnp:Everything")),
            everythingSchema());
}

TEST(SchemaFile, KeepsTheDefaultOfEveryWidth) {
  const TempFolder folder;
  folder.write("all.capnp", R"(@0xe3f1a2b4c5d60718; struct All {
    a @0 :Bool = true; b @1 :Int8 = -2; c @2 :UInt16 = 300; d @3 :Int32 = -70000;
    e @4 :UInt64 = 5000000000; f @5 :Float32 = 1.5; g @6 :Float64 = 0.1; })");
  const Schema schema = loadSchema(folder / "all.capnp:All");
  EXPECT_EQ(
      schema.fromJson(R"({"a":true,"b":-2,"c":300,"d":-70000,"e":5000000000,"f":1.5,"g":0.1})"),
      schema.fromJson("{}"));
  EXPECT_NE(schema.fromJson(R"({"e":0})"), schema.fromJson("{}"));
}

TEST(SchemaFile, FaultsNameTheLineOrTheNearestStruct) {
  const TempFolder folder;
  const std::string id = "@0xe3f1a2b4c5d60718;\n";
  folder.write("good.capnp", id + "struct Order { x @0 :Int8; }\n");
  folder.write("bad.capnp", id + "struct Order {\n  x @0 :Integer;\n}\n");
  EXPECT_THAT(messageOf([&] { loadSchema(folder / "good.capnp:Ordre"); }), HasSubstr("\"Order\""));
  EXPECT_THAT(messageOf([&] { loadSchema(folder / "bad.capnp:Order"); }),
              AllOf(HasSubstr("line 3"), HasSubstr("Integer")));
}

}  // namespace
}  // namespace replay::test
