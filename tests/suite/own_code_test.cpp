// `--against git:REV` runs that revision's code, or nothing.

#include "farm_suite.h"

namespace replay::test {
namespace {

/// The game imports the price from src/rules.py. That has changed since HEAD, and has been blessed,
/// so a comparison of the working tree with itself would pass.
class OwnCode : public FarmSuite {
 protected:
  OwnCode() {
    folder.write("src/rules.py", "SHEEP_PRICE = 5\n");
    must(R"(sed -i 's/^SHEEP_PRICE = .*/from rules import SHEEP_PRICE/' farm.py
      git add .; git commit -qm rules; echo 'SHEEP_PRICE = 60' > src/rules.py
      PYTHONPATH=src replay bless)");
  }

  std::string against(int status, const std::string& setUp, const std::string& command) const {
    return exits(status,
                 setUp + "; replay verify --against git:HEAD --model 'exec:" + command + "'");
  }
  void expectRevisionRuns(const std::string& setUp, const std::string& command) const {
    EXPECT_THAT(against(1, setUp, command), HasSubstr("gold: 95 -> 40"));
  }

  const TempFolder elsewhere;
  const std::string outside = "export OUT=" + mustRun(elsewhere, "printf %q \"$PWD\"");
};

TEST_F(OwnCode, IsLeftOutWhereASearchPathLeadsToIt) {
  expectRevisionRuns("export PYTHONPATH=/nowhere:$PWD/src", "python3 farm.py");
}

TEST_F(OwnCode, IsLeftOutWhereTheCommandNamesItFromHome) {
  const std::string home = "export HOME=$(dirname \"$PWD\")";
  const std::string name = must("printf %s \"${PWD##*/}\"");
  for (const std::string start : {"~/", "$HOME/"})
    expectRevisionRuns(
        home, fmt::format("cd {}{} && PYTHONPATH=src /usr/bin/python3 farm.py", start, name));
}

TEST_F(OwnCode, IsRefusedWhereAnEditableInstallLeadsToIt) {
  const std::string install = R"(/usr/bin/python3 -m venv --without-pip venv
    echo "$PWD/src" > "$(echo venv/lib/*/site-packages)/rules.pth"; PATH=$PWD/venv/bin:$PATH)";
  EXPECT_THAT(against(2, install, "python3 farm.py"),
              AllOf(HasSubstr("reads src/"), HasSubstr("compared with itself")));
  expectRevisionRuns(install, "PYTHONPATH=src python3 farm.py");
}

TEST_F(OwnCode, IsRefusedWhereALinkOrAVariableLeadsToIt) {
  EXPECT_THAT(against(2, outside + "; ln -s \"$PWD/src\" \"$OUT/lib\"",
                      "PYTHONPATH=$OUT/lib python3 farm.py"),
              HasSubstr("from your own tree"));
  EXPECT_THAT(against(2, "export GAME=$PWD", "PYTHONPATH=src python3 $GAME/farm.py"),
              HasSubstr("reads farm.py from your own tree"));
}

TEST_F(OwnCode, IsRefusedAsAnInstalledCopy) {
  EXPECT_THAT(against(2, outside + "; cp farm.py src/rules.py \"$OUT\"", "python3 $OUT/farm.py"),
              HasSubstr("reads no file of that revision"));
}

TEST_F(OwnCode, IsNotWhatTheRevisionsBuildTakes) {
  must(R"(echo "build = 'cp $PWD/src/rules.py .'" >> replay.toml; cp src/rules.py .)");
  expectRevisionRuns("true", "python3 farm.py");
}

}  // namespace
}  // namespace replay::test
