#include "convert/schema_file.h"
#include "core/normaliser.h"

#include "migrate/value_migrator.h"
#include "sim/model_fit.h"
#include "support/errors.h"
#include "support/vault_folder.h"

namespace replay::test {
namespace {

class Migrate : public VaultFolder {
 protected:
  Migrate() {
    folder.write(
        "map.json",
        R"({"commands": {"fire": "dismiss", "fire.unit": "guard", "cut.wire.black": "dark"},
                                 "state": {"gold": "coins"}})");
  }
};

TEST_F(Migrate, CarriesRenamesRenumberingsAndWiderTypesIntoReplaysThatVerify) {
  must("mkdir all; cp story.rply all; game truncate story.rply -o all/clip.rply --from 200");
  EXPECT_THAT(run("game verify all --model next").out, HasSubstr("replay migrate"));
  EXPECT_THAT(must("game migrate all --model next --map map.json"),
              HasSubstr("all/story.rply: migrated, 16 of 16 commands kept"));
  must("game verify all --model next --split");
  EXPECT_EQ(
      must("game inspect all/clip.rply --commands --json --kind dismiss --from 260"),
      R"({"tick":260,"source":"p1","command":{"dismiss":{"guard":99}},"rejected":"there is no such guard"})"
      "\n");
  EXPECT_THAT(
      must("cp -r all once; game migrate all --model next --map map.json; diff -r all once"),
      HasSubstr("it needs nothing"));
}

TEST_F(Migrate, HasNothingToDoForAddedKinds) {
  script("first.jsonl", {{3, R"({"hire":{"wage":9}})"}});
  must(
      fmt::format("game bless first.jsonl --schema '{}:FirstCommand' --model vault -o first.rply; "
                  "cp first.rply kept.rply",
                  sourcePath("tests/faulty/vault.capnp")));
  EXPECT_EQ(at(json("game migrate first.rply", 0), {"converted", "written"}), "false false");
  EXPECT_EQ(folder.read("first.rply"), folder.read("kept.rply"));
}

TEST_F(Migrate, RefusesALossUnlessItIsAskedFor) {
  script("noted.jsonl", {{3, R"({"note":{"text":"hi"}})"}, {3, R"({"move":{"unit":5}})"}});
  must("game record -o noted.rply --script noted.jsonl");
  EXPECT_THAT(trouble("game migrate noted.rply --model next"),
              testing::AllOf(HasSubstr("tick 3: note was removed"), HasSubstr("--allow-loss"),
                             HasSubstr("--map")));
  folder.write("drop.json", R"({"commands": {"note": null}})");
  for (const std::string consent : {"--allow-loss", "--map drop.json"}) {
    const std::string result =
        json("game migrate noted.rply --model next -o new.rply --force " + consent, 3);
    EXPECT_EQ(at(result, {"droppedCommands", "nowRejected", "hashesChanged"}), "1 0 0");
    must("game verify new.rply --model next");
  }
}

TEST_F(Migrate, LetsTheSimulationCatchAWrongMapping) {
  folder.write("wrong.json",
               R"({"commands": {"fire": "dismiss", "fire.unit": "guard", "cut.wire.black": "dark",
                                              "move.unit": "steps", "move.steps": "unit"}})");
  script("walk.jsonl", {{1, R"({"hire":{}})"}, {9, R"({"move":{"unit":1,"steps":2}})"}});
  must("game record -o walk.rply --script walk.jsonl");
  const std::string result = json("game migrate walk.rply --model next --map wrong.json", 1);
  EXPECT_EQ(at(result, {"written", "refused/failingTick"}), "false 9");
  must(
      "game migrate walk.rply --model next --map wrong.json --bless --accept-rejections; game "
      "verify walk.rply --model next");
}

TEST_F(Migrate, AppliesOrRefusesAMappingWhereTheSchemasFit) {
  folder.write("drop.json", R"({"commands": {"pull": null}})");
  EXPECT_EQ(
      at(json("game migrate story.rply --map drop.json -o less.rply", 3), {"droppedCommands"}),
      "1");
  EXPECT_EQ(must("game inspect less.rply --commands --from 150 --to 150"), "");
  EXPECT_EQ(at(json("game migrate less.rply --map drop.json", 0), {"written"}), "false");
  folder.write("clash.json", R"({"commands": {"move.unit": "steps"}})");
  EXPECT_THAT(trouble("game migrate story.rply --map clash.json"),
              HasSubstr("two fields would become move.steps"));
  EXPECT_THAT(messageOf([] {
                ValueMigrator(Schema(), Schema(), {{"a", "b"}}, false);
              }),
              HasSubstr("raw bytes have no names"));
}

class Values : public testing::Test {
 protected:
  /// Both schemas are the body of a struct T.
  std::string carry(const std::string& was, const std::string& now, const std::string& json,
                    const Renames& renames = {}, bool allowsLoss = false) const {
    const Schema from = load(was);
    const Schema to = load(now);
    ValueMigrator migrator(from, to, renames, allowsLoss);
    const Buffer value = from.fromJson(json);
    const std::optional<Bytes> result = migrator(value);
    return result ? to.toJson(*result) : "dropped";
  }

  [[nodiscard]] Schema load(const std::string& body) const {
    return loadSchema(folder_.write("t.capnp", "@0xd3a94f1b6c2e8a58; struct T {" + body + "}") +
                      ":T");
  }

 private:
  TempFolder folder_;
};

TEST_F(Values, KeepTheirExactValueOrAreRefused) {
  EXPECT_EQ(carry("x @0 :Float32;", "x @0 :Float64;", R"({"x":0.1})"),
            R"({"x":0.10000000149011612})");
  EXPECT_EQ(carry("x @0 :Int64;", "x @0 :Int8;", R"({"x":-128})"), R"({"x":-128})");
  EXPECT_EQ(carry("x @0 :UInt8 = 5;", "x @0 :UInt8 = 9;", "{}"), R"({"x":5})");
  EXPECT_EQ(carry(R"(x @0 :Text = "a";)", R"(x @0 :Text = "b";)", "{}"), R"({"x":"a"})");
  for (const auto& [was, now, value] : {std::tuple("Int64", "Int8", "128"),
                                        {"Int8", "UInt64", "-1"},
                                        {"Float64", "Float32", "0.1"},
                                        {"UInt32", "Float32", "16777217"},
                                        {"Text", "Data", R"("abcd")"}}) {
    const auto field = [](const char* type) { return fmt::format("x @0 :{};", type); };
    const std::array words = {field(was), field(now), fmt::format(R"({{"x":{}}})", value)};
    EXPECT_THAT(messageOf([&] { carry(words[0], words[1], words[2]); }),
                HasSubstr("set allowLoss"));
    EXPECT_EQ(carry(words[0], words[1], words[2], {}, true), "dropped");
  }
}

TEST_F(Values, InAListMayBecomeTheFirstFieldOfAStruct) {
  for (const auto& [type, value] : {std::pair("UInt8", "7"),
                                    {"UInt32", "70000"},
                                    {"Text", R"("a")"},
                                    {"List(Int16)", "[-1]"}}) {
    SCOPED_TRACE(type);
    const std::string was = fmt::format("ids @0 :List({});", type);
    const std::string now =
        fmt::format("ids @0 :List(S); struct S {{ id @0 :{}; more @1 :UInt8; }}", type);
    const std::string old = fmt::format(R"({{"ids":[{0},{0}]}})", value);
    const std::string expected =
        fmt::format(R"({{"ids":[{{"id":{0},"more":0}},{{"id":{0},"more":0}}]}})", value);
    EXPECT_EQ(carry(was, now, old), expected);

    const Schema current = load(now);
    const Buffer payload = load(was).fromJson(old);
    EXPECT_EQ(schemaMisfit(load(was), current), std::nullopt);
    EXPECT_EQ(current.toJson(payload), expected);
    EXPECT_EQ(current.toJson(Normaliser(current)(payload)), expected);
  }
}

TEST_F(Values, InAListNeedMigratingWhereTheStructWouldMisreadThem) {
  for (const auto& [element, field] :
       {std::pair("Bool", "Bool"), {"UInt8", "Int8"}, {"UInt8", "UInt8 = 1"}}) {
    EXPECT_EQ(schemaMisfit(load(fmt::format("ids @0 :List({});", element)),
                           load(fmt::format("ids @0 :List(S); struct S {{ id @0 :{}; }}", field))),
              "ids has another type");
  }
}

TEST_F(Values, LoseNothingWithAFieldThatWasNeverSet) {
  EXPECT_EQ(carry("x @0 :Int8 = -1; y @1 :Int8;", "y @0 :Int8;", R"({"y":2})"), R"({"y":2})");
  EXPECT_THAT(messageOf([&] { carry("x @0 :Int8 = -1;", "z @0 :Int8 = -1;", R"({"x":0})"); }),
              HasSubstr(R"(put "x": "z")"));
}

TEST_F(Values, AreRenamedWhereverTheirTypeIsUsed) {
  EXPECT_EQ(carry("union { go @0 :UInt8; say @1 :Void; all @2 :List(T); }",
                  "union { all @0 :List(T); walk @1 :UInt8; }",
                  R"({"all":[{"say":null},{"go":4}]})", {{"go", "walk"}, {"say", std::nullopt}}),
            R"({"all":[{"walk":4}]})");
}

TEST(JsonValues, AreRenamedByTypeAndKeepTheirTextOtherwise) {
  ValueMigrator migrator(Schema::json(), Schema::json(),
                         {{"go", "walk"}, {"go.path.x", "east"}, {"say", std::nullopt}}, false);
  const auto carry = [&](std::string_view text) {
    return std::string(asText(migrator(asBytes(text)).value_or(asBytes("dropped"))));
  };
  EXPECT_EQ(carry(R"({"type":"go","path":[{"x":1.50}],"x":2})"),
            R"({"type":"walk","path":[{"east":1.50}],"x":2})");
  EXPECT_EQ(carry(R"({ "type": "stop" })"), R"({ "type": "stop" })");
  EXPECT_EQ(carry(R"({"type":"say"})"), "dropped");
}

}  // namespace
}  // namespace replay::test
