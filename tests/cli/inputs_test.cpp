#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

class Inputs : public testing::Test {
 protected:
  Inputs() { mustRun(folder, "replay record -o game.rply --ticks 20 --workers 5"); }

  TempFolder folder;
};

TEST_F(Inputs, AnEmptyConfigIsRefusedAndChangesNothing) {
  const std::string before = folder.read("game.rply");
  for (const char* content : {"", " \r\n\t\n", "\xef\xbb\xbf"}) {
    folder.write("rules.json", content);
    for (const std::string command : {"bless game.rply", "verify game.rply", "migrate game.rply",
                                      "record -o game.rply --force"}) {
      const Ran ran = shell(folder, "replay " + command + " --config rules.json");
      EXPECT_EQ(ran.status, 2) << command;
      EXPECT_THAT(ran.err, HasSubstr("rules.json: the config is empty"));
    }
  }
  EXPECT_EQ(folder.read("game.rply"), before);
}

TEST_F(Inputs, AnEmptyScriptIsNamedAndRefusedUnlessTheLengthIsGiven) {
  const std::string before = folder.read("game.rply");
  for (const char* content : {"", "\xef\xbb\xbf\r\n"}) {
    folder.write("orders.jsonl", content);
    const Ran refused = shell(folder, "replay record -o game.rply --force --script orders.jsonl");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("orders.jsonl: the script is empty"));
    const Ran idle =
        shell(folder, "replay record -o idle.rply --force --script orders.jsonl --ticks 5");
    EXPECT_EQ(idle.status, 0);
    EXPECT_THAT(idle.err, HasSubstr("orders.jsonl: the script is empty"));
  }
  EXPECT_EQ(folder.read("game.rply"), before);
}

TEST_F(Inputs, ASchemasImportsAreFoundOnTheImportPath) {
  folder.write("common/v.capnp", "@0xa1b2c3d4e5f60701; struct V { x @0 :Int8; }");
  folder.write("game/c.capnp",
               R"(@0xa1b2c3d4e5f60702; struct C { v @0 :import "/common/v.capnp".V; })");
  folder.write("a.jsonl", R"({"tick":0,"source":"p","command":{"v":{"x":3}}})");
  const std::string inspect = "replay inspect --commands a.jsonl --schema game/c.capnp:C";
  EXPECT_THAT(shell(folder, inspect).err, HasSubstr("-I FOLDER"));
  for (const std::string option : {" -I .", " -I. -Igame", " --import-path game --import-path ."}) {
    EXPECT_THAT(mustRun(folder, inspect + option), HasSubstr(R"({"v":{"x":3}})"));
  }
  EXPECT_THAT(shell(folder, inspect + " -I gone").err, HasSubstr("gone: there is no such folder"));
}

TEST_F(Inputs, ANameThatIsNotUtf8IsListedSoThatItCanBeOpened) {
  folder.write("all/caf\xe9.rply", folder.read("game.rply"));
  EXPECT_EQ(mustRun(folder, "replay verify all --list"), "all/caf\xe9.rply\n");
  mustRun(folder, "replay verify all --list | replay verify --files-from -");
  EXPECT_EQ(jsonAt(mustRun(folder, "replay verify all --list --json"), "fileBase64"),
            "YWxsL2NhZukucnBseQ==");
}

TEST_F(Inputs, GitsLogGoesOnPastAnIncompleteReplay) {
  mustRun(folder, R"(git init -q . && git config user.name test && git config user.email test
      echo '*.rply diff=replay' > .gitattributes
      git add . && git commit -qm whole
      truncate -s -10 game.rply && git commit -qam cut)");
  for (const std::string textconv :
       {"replay inspect --commands", "replay convert --format jsonl -o -"}) {
    EXPECT_THAT(mustRun(folder, "git -c diff.replay.textconv='" + textconv + "' log -p"),
                HasSubstr("    whole"));
    EXPECT_EQ(shell(folder, textconv + " game.rply").status, 3);
    // A hook or an alias is run by git too, and must still learn that the file is cut.
    EXPECT_EQ(shell(folder, "git -c alias.it='!" + textconv + "' it game.rply").status, 3);
  }
}

}  // namespace
}  // namespace replay::test
