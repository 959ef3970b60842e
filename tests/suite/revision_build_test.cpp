// A revision's build may use git as it would in a clone of its own.

#include "farm_suite.h"

namespace replay::test {
namespace {

/// The tag v1 has the usual price of a sheep. It has changed since, and has been blessed.
class RevisionBuild : public FarmSuite {
 protected:
  RevisionBuild() {
    mustRun(library, R"(git init -q -b main .; echo 1 > version; git add .
      git -c user.name=test -c user.email=test@example.invalid commit -qm first)");
    must("git tag -a -m first v1");
    setRule("SHEEP_PRICE", 60);
    must("replay bless; git commit -qam dearer; git tag -a -m second v2");
  }

  void buildWith(const std::string& command) const {
    folder.write("replay.toml", fmt::format("{}build = '''{}'''\n", top, command));
  }
  void expectOldPrice(const std::string& revision, const std::string& setUp = "") const {
    EXPECT_THAT(exits(1, setUp + "replay verify --against git:" + revision),
                HasSubstr("gold: 95 -> 40"));
  }
  [[nodiscard]] std::string libraryPath() const { return "\"" + library.path() + "\""; }

  const TempFolder library;
  const std::string inHook = "GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index ";
};

TEST_F(RevisionBuild, MayCloneItsDependenciesEvenInAHook) {
  buildWith(
      fmt::format("for name in a b; do git clone -q {} $name && cd $name && "
                  "git diff --exit-code HEAD && cd .. || exit; done",
                  libraryPath()));
  const std::string index = must("cksum .git/index");
  expectOldPrice("v1", inHook);
  EXPECT_EQ(must("cksum .git/index"), index);
}

TEST_F(RevisionBuild, SeesItsOwnCommitAndCannotChangeTheUsersRepository) {
  buildWith("git describe --dirty > described && git tag built && git config build.done true");
  expectOldPrice("v1", inHook);
  EXPECT_EQ(must("cat .git/replay/*/described; git tag; git config build.done || true"),
            "v1\nv1\nv2\n");
}

TEST_F(RevisionBuild, MayUpdateItsSubmodulesWhetherOrNotTheUserHasThem) {
  const std::string git = "git -c protocol.file.allow=always ";
  must(fmt::format(R"(git checkout -q -b old v1
    for name in kept gone; do {0} submodule -q add {1} $name; done; git commit -qm modules
    git checkout -q main -- farm.py replays; git commit -qm dearer; git submodule -q deinit gone
    cd kept; echo 2 > version; git commit -qam second)",
                   git, libraryPath()));
  buildWith(git + "submodule update --init && cat kept/version gone/version > versions");
  expectOldPrice("HEAD~1");
  EXPECT_EQ(must("cat .git/replay/*/versions kept/version"), "1\n1\n2\n");
}

TEST_F(RevisionBuild, IsFoundAmongTheRemotesBranchesInAShallowClone) {
  buildWith("git log --oneline > history");
  must(R"(git branch stable v1; git commit -qam build
    git clone -q --depth 1 "file://$PWD" runner)");
  const std::string advice = exits(2, "cd runner; replay verify --against git:stable");
  EXPECT_THAT(advice, HasSubstr("origin/stable"));
  must("cd runner; git fetch -q --depth 1 origin stable:refs/remotes/origin/stable");
  expectOldPrice("stable", "cd runner; ");

  const std::size_t start = advice.find('`') + 1;
  must("git clone -q --depth 1 \"file://$PWD\" second; cd second; " +
       advice.substr(start, advice.find('`', start) - start));
  expectOldPrice("stable", "cd second; ");
}

TEST_F(RevisionBuild, ServesDiffWithASuite) {
  must("git show v1:replays/idle.rply > old.rply");
  const std::string diff = "replay diff old.rply replays/idle.rply --against git:v1";
  EXPECT_THAT(exits(1, diff + " --suite ."), HasSubstr("gold: 95 -> 40"));
  EXPECT_THAT(exits(2, diff), HasSubstr("--suite"));
}

}  // namespace
}  // namespace replay::test
