#include "suite/revision.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>
#include <sstream>

#include "hosts/libretro/emulator.h"
#include "hosts/model_finder.h"
#include "os/file_lock.h"
#include "os/own_process.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/shell.h"

namespace replay {
namespace {

using Environment = decltype(os::Launch::environment);

std::string lastLines(const std::string& text) {
  constexpr std::size_t most = 8;
  constexpr std::size_t longest = 300;
  std::deque<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    line.erase(line.find_last_not_of(" \r") + 1);
    if (!line.empty()) lines.push_back(line.substr(0, longest));
    if (lines.size() > most) lines.pop_front();
  }
  return fmt::format("{}", fmt::join(lines, " | "));
}

/// In a git hook these variables lead to the user's repository, from whichever folder.
os::Captured runOutsideHook(const std::string& command, Environment environment) {
  return os::capture({.shellCommand = os::withoutVariables({"GIT_DIR", "GIT_WORK_TREE"}, command),
                      .environment = std::move(environment)});
}

os::Captured runGit(const std::vector<std::string>& arguments, Environment environment = {}) {
  std::string command = "git";
  for (const std::string& word : arguments) command += " " + os::shellWord(word);
  return runOutsideHook(command, std::move(environment));
}

/// What git prints, less the last line break.
std::string git(const std::vector<std::string>& arguments, Environment environment = {}) {
  os::Captured ran = runGit(arguments, std::move(environment));
  if (ran.status != 0) {
    throw Error(ErrorCode::Io, fmt::format("git failed: {}; this needs git, and a game that is in "
                                           "a repository",
                                           lastLines(ran.errors)));
  }
  if (ran.output.ends_with('\n')) ran.output.pop_back();
  return std::move(ran.output);
}

/// Writes the commit's files to `target`, through an index of its own. Submodules come from the
/// user's copies of them, so nothing is fetched.
void checkOut(const std::string& tree, const std::string& commit, const std::string& target,
              const std::string& index) {
  const std::string gitFolder = "--git-dir=" + os::joinPath(tree, ".git");
  os::createFolders(target);
  os::removeFile(index);
  git({"-C", target, gitFolder, "--work-tree=.", "-c", "core.sparseCheckout=false", "-c",
       "core.fsmonitor=false", "-c", "core.splitIndex=false", "read-tree",
       "--no-recurse-submodules", "--reset", "-u", commit},
      {{"GIT_INDEX_FILE", index}});
  os::removeFile(index);
  constexpr std::string_view submodule = "160000 commit ";
  std::istringstream entries(git({gitFolder, "ls-tree", "-r", "-z", "--full-tree", commit}));
  for (std::string entry; std::getline(entries, entry, '\0');) {
    if (!entry.starts_with(submodule)) continue;
    const std::size_t tab = entry.find('\t');
    const std::string path = entry.substr(tab + 1);
    // One that the user has not fetched is not needed for their own build either.
    if (!os::exists(os::joinPath(tree, path + "/.git"))) continue;
    checkOut(os::joinPath(tree, path), entry.substr(submodule.size(), tab - submodule.size()),
             os::joinPath(target, path), index);
  }
}

class Revision {
 public:
  explicit Revision(const RevisionRequest& request)
      : request_(request), top_(os::followLinks(ask({"--show-toplevel"}))) {
    const os::Captured found = runGit({"-C", top_, "rev-parse", "--verify", "--quiet",
                                       "--end-of-options", request.revision + "^{commit}"});
    if (found.status != 0 || request.revision.empty()) {
      throw Error(ErrorCode::BadInput,
                  "the repository has no such revision; check its spelling or, if the clone is "
                  "shallow, fetch it");
    }
    commit_ = lastLines(found.output);
    // A short name, because some compilers on Windows still cannot take long paths.
    checkout_ = os::joinPath(ask({"--path-format=absolute", "--git-common-dir"}),
                             "replay/" + commit_.substr(0, 12));
  }

  [[nodiscard]] std::string model() const {
    const std::string name = modelName();
    os::createFolders(os::folderOf(checkout_));
    const os::FileLock lock(checkout_ + ".lock");
    const std::string stampPath = checkout_ + ".built";
    const std::string stamp = fmt::format("{}\n{}\n", moved(request_.buildFolder), request_.build);
    if (!os::isFolder(checkout_) || !os::exists(stampPath) || os::readFile(stampPath) != stamp) {
      os::removeFile(stampPath);
      checkOut(top_, commit_, checkout_, checkout_ + ".index");
      if (!request_.build.empty()) build();
      const auto output = os::createAtomically(stampPath, true);
      output->write(asBytes(stamp));
      output->commit();
    }
    if (const auto file = modelFile(); file && !os::exists(moved(*file))) {
      throw Error(ErrorCode::BadInput,
                  fmt::format("its checkout has no {}; in replay.toml, set build to the command "
                              "that makes it",
                              os::relativePath(*file, top_)));
    }
    return name;
  }

 private:
  [[nodiscard]] std::string ask(std::vector<std::string> question) const {
    question.insert(question.begin(), {"-C", os::normalPath(request_.buildFolder), "rev-parse"});
    return git(question);
  }

  /// The counterpart in the checkout of a path in the user's tree.
  [[nodiscard]] std::string moved(const std::string& path) const {
    const std::string whole = os::followLinks(os::normalPath(path));
    if (os::isWithin(whole, top_))
      return os::normalPath(os::joinPath(checkout_, os::relativePath(whole, top_)));
    throw Error(ErrorCode::BadInput,
                fmt::format("{} is not in the repository, so no revision has another version of "
                            "it; name a model that is built there",
                            whole));
  }

  /// The tree's path as the user's shell has it, which may lead through a link.
  [[nodiscard]] std::string topAsTyped() const {
    const std::string here = os::environmentVariable("PWD").value_or("");
    const std::string top =
        os::normalPath(os::joinPath(here, os::relativePath(top_, os::followLinks("."))));
    return !here.empty() && os::followLinks(top) == top_ ? top : top_;
  }

  /// The program or library that the revision has to provide. Nothing for a command.
  [[nodiscard]] std::optional<std::string> modelFile() const {
    if (request_.isBuiltIn) return os::ownPath();
    if (isCommand(request_.model)) return std::nullopt;
    const bool isCore = request_.model.starts_with(libretro::prefix);
    const std::string path = request_.model.substr(isCore ? libretro::prefix.size() : 0);
    return os::followLinks(
        os::joinPath(request_.modelFolder, isCore ? libretro::findCore(path) : path));
  }

  [[nodiscard]] std::string modelName() const {
    if (request_.isBuiltIn) {
      return fmt::format("exec:{} host --model {}", os::shellWord(moved(os::ownPath())),
                         os::shellWord(request_.model));
    }
    if (const auto file = modelFile()) {
      return std::string(request_.model.starts_with(libretro::prefix) ? libretro::prefix : "") +
             moved(*file);
    }
    // A whole path would lead back to the user's tree, and compare the game with itself.
    std::string command = request_.model;
    const std::string top =
        command.find(topAsTyped() + "/") != std::string::npos ? topAsTyped() : top_;
    for (std::size_t at = 0; (at = command.find(top + "/", at)) != std::string::npos;
         at += checkout_.size()) {
      command.replace(at, top.size(), checkout_);
    }
    return modelIn(moved(request_.modelFolder), command);
  }

  void build() const {
    if (request_.note) {
      request_.note(fmt::format("building {} once, in {}", request_.revision, checkout_));
    }
    const std::string command = os::inFolder(moved(request_.buildFolder), request_.build);
    // In a git hook this variable leads to the user's index, which a build must not touch.
    const os::Captured ran = runOutsideHook(command, {{"GIT_INDEX_FILE", checkout_ + ".index"}});
    if (ran.status == 0) return;
    const std::string tail = lastLines(ran.output + "\n" + ran.errors);
    throw Error(ErrorCode::BadInput,
                fmt::format("its build failed with status {}{}{}; to see all of it, run: {}",
                            ran.status, tail.empty() ? "" : ": ", tail, command));
  }

  const RevisionRequest& request_;
  std::string top_;
  std::string commit_;
  std::string checkout_;
};

}  // namespace

std::string modelAtRevision(const RevisionRequest& request) try {
  return Revision(request).model();
} catch (const Error& error) {
  throw error.at(std::string(revisionPrefix) + request.revision);
}

}  // namespace replay
