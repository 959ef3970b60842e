#include "suite/git.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <map>
#include <sstream>

#include "os/paths.h"
#include "os/shell.h"

namespace replay::git {
namespace {

using Words = std::vector<std::string>;

std::string commandLine(const Words& arguments) {
  std::string command = "git";
  for (const std::string& word : arguments) command += " " + os::shellWord(word);
  return command;
}

/// A hook's other variables stay, since they may say where the user's newest objects are.
os::Captured tryGit(const Words& arguments, const std::string& index = "") {
  os::Launch launch{.shellCommand =
                        os::withoutVariables({"GIT_DIR", "GIT_WORK_TREE"}, commandLine(arguments))};
  if (!index.empty()) launch.environment.emplace_back("GIT_INDEX_FILE", index);
  return os::capture(launch);
}

/// What git has printed, less the last line break.
std::string outputOf(os::Captured ran) {
  if (ran.status != 0) {
    throw Error(ErrorCode::Io, fmt::format("git failed: {}; this needs git, and a game that is in "
                                           "a repository",
                                           lastLines(ran.errors)));
  }
  if (ran.output.ends_with('\n')) ran.output.pop_back();
  return std::move(ran.output);
}

Words piecesOf(const std::string& text, char separator) {
  Words pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

std::optional<std::string> commitNamed(const std::string& tree, const std::string& revision) {
  const os::Captured found = tryGit(
      {"-C", tree, "rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  return found.status == 0 ? std::optional(outputOf(found)) : std::nullopt;
}

/// `git clone --shared` would lose the branches of remotes, and cannot share with a shallow clone.
/// `git worktree add` would let a build change the user's own settings and branches.
void createBorrowingRepository(const std::string& tree, const std::string& commit,
                               const std::string& target) {
  const auto runInTarget = [&](Words arguments) {
    arguments.insert(arguments.begin(), {"-C", target});
    outputOf(os::capture({.shellCommand = outsideHook(commandLine(arguments))}));
  };
  const std::string theirs = ask(tree, {"--path-format=absolute", "--git-common-dir"});
  const std::string own = os::joinPath(target, ".git");
  // The setting keeps the references in the files that are written below.
  if (!os::exists(own)) {
    runInTarget({"-c", "init.defaultRefFormat=files", "init", "--quiet",
                 "--template=", "--object-format=" + ask(tree, {"--show-object-format"})});
  }
  os::createFolders(own + "/objects/info");
  os::writeFile(own + "/objects/info/alternates", theirs + "/objects\n");
  if (os::exists(theirs + "/shallow"))
    os::writeFile(own + "/shallow", os::readFile(theirs + "/shallow"));
  const std::string references =
      outputOf(tryGit({"-C", tree, "for-each-ref", "--format=%(objectname) %(refname)",
                       "refs/heads", "refs/remotes", "refs/tags"}));
  os::writeFile(own + "/packed-refs", references.empty() ? "" : references + "\n");
  os::writeFile(own + "/HEAD", commit + "\n");
  // A submodule's address may be relative to this one.
  const os::Captured origin = tryGit({"-C", tree, "config", "remote.origin.url"});
  runInTarget({"config", "remote.origin.url", origin.status == 0 ? outputOf(origin) : tree});
}

}  // namespace

std::string lastLines(const std::string& text) {
  constexpr std::size_t most = 8;
  constexpr std::size_t longest = 300;
  std::deque<std::string> lines;
  for (std::string& line : piecesOf(text, '\n')) {
    line.erase(line.find_last_not_of(" \r") + 1);
    if (!line.empty()) lines.push_back(line.substr(0, longest));
    if (lines.size() > most) lines.pop_front();
  }
  return fmt::format("{}", fmt::join(lines, " | "));
}

std::string outsideHook(const std::string& command) {
  return os::withoutVariables(
      {"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
       "GIT_PREFIX", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
       "GIT_QUARANTINE_PATH", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_CONFIG"},
      command);
}

std::string ask(const std::string& folder, std::vector<std::string> question) {
  question.insert(question.begin(), {"-C", folder, "rev-parse"});
  return outputOf(tryGit(question));
}

std::string findCommit(const std::string& tree, const std::string& revision) {
  if (revision.empty())
    throw Error(ErrorCode::BadInput, "there is no such revision; name one, as in git:main");
  if (const auto commit = commitNamed(tree, revision)) return *commit;
  const Words remotes = piecesOf(outputOf(tryGit({"-C", tree, "remote"})), '\n');
  std::map<std::string, std::string> namesByCommit;
  for (const std::string& remote : remotes) {
    const std::string name = fmt::format("{}/{}", remote, revision);
    const auto commit = commitNamed(tree, name);
    if (commit && remote == "origin") return *commit;
    if (commit) namesByCommit.emplace(*commit, name);
  }
  if (namesByCommit.size() == 1) return namesByCommit.begin()->first;
  if (!namesByCommit.empty()) {
    throw Error(ErrorCode::BadInput,
                fmt::format("the repository's remotes disagree about it; name one, as in git:{}",
                            namesByCommit.begin()->second));
  }
  std::string problem = "the repository has no such revision; check its spelling";
  if (!remotes.empty()) {
    const std::string remote = std::ranges::count(remotes, "origin") > 0 ? "origin" : remotes[0];
    std::string branch = revision.substr(0, revision.find_first_of("~^"));
    if (branch.starts_with(remote + "/")) branch.erase(0, remote.size() + 1);
    const bool isShallow = ask(tree, {"--is-shallow-repository"}) == "true";
    problem += fmt::format(
        ", or fetch it: `git fetch {0}--tags {1} \"+refs/heads/*:refs/remotes/{1}/*\"` would bring "
        "{1}/{2}, as would `fetch-depth: 0` for actions/checkout",
        isShallow ? "--unshallow " : "", remote, branch);
  }
  throw Error(ErrorCode::BadInput, problem);
}

void checkOut(const std::string& tree, const std::string& commit, const std::string& target) {
  os::createFolders(target);
  createBorrowingRepository(tree, commit, target);
  // The user's repository writes the files, since it has the filters, such as Git LFS, and can
  // fetch what a partial clone lacks.
  const std::string gitFolder = "--git-dir=" + os::joinPath(tree, ".git");
  const std::string index = os::joinPath(target, ".git/index");
  os::removeFile(index);
  outputOf(tryGit({"-C", target, gitFolder, "--work-tree=.", "-c", "core.sparseCheckout=false",
                   "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", "read-tree",
                   "--no-recurse-submodules", "--reset", "-u", commit},
                  index));
  constexpr std::string_view submodule = "160000 commit ";
  for (const std::string& entry : piecesOf(
           outputOf(tryGit({gitFolder, "ls-tree", "-r", "-z", "--full-tree", commit})), '\0')) {
    if (!entry.starts_with(submodule)) continue;
    const std::size_t tab = entry.find('\t');
    const std::string path = entry.substr(tab + 1);
    const std::string copy = os::joinPath(tree, path);
    const std::string wanted = entry.substr(submodule.size(), tab - submodule.size());
    // What the user has not fetched is left for the build to fetch.
    if (os::exists(copy + "/.git") && commitNamed(copy, wanted))
      checkOut(copy, wanted, os::joinPath(target, path));
  }
}

}  // namespace replay::git
