#include "suite/revision.h"

#include <fmt/format.h>

#include "hosts/libretro/emulator.h"
#include "hosts/model_finder.h"
#include "hosts/script_model.h"
#include "os/own_process.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/shell.h"
#include "os/writer_watch.h"
#include "suite/git.h"
#include "suite/trees.h"

namespace replay {
namespace {

/// The nearest folder of `tree`, from `folder` upwards, in which the npm package is installed.
std::optional<std::string> npmProjectOf(const std::string& folder, const std::string& tree) {
  for (std::string each = folder; each.size() >= tree.size(); each = os::folderOf(each)) {
    if (os::exists(os::joinPath(each, "node_modules/libreplay"))) return each;
    if (each == os::folderOf(each)) break;
  }
  return std::nullopt;
}

/// An installed package that is a link to the tree's own code, as a workspace is.
std::optional<std::string> linkedPackageIn(const std::string& folder, const std::string& tree) {
  for (const std::string& name : os::namesIn(folder)) {
    const std::string path = os::joinPath(folder, name);
    if (name.starts_with('@')) {
      if (const auto found = linkedPackageIn(path, tree)) return name + "/" + *found;
    } else if (const std::string target = os::followLinks(path);
               os::isWithin(target, tree) && !os::isWithin(target, folder) &&
               os::relativePath(target, tree).find("node_modules") == std::string::npos) {
      return name;
    }
  }
  return std::nullopt;
}

/// Why a checkout cannot use the packages of `project`, which Node finds by going upwards.
std::optional<std::string> whyPackagesDiffer(const Trees& trees, const std::string& project) {
  if (!os::isWithin(trees.checkout, project)) return "it has no npm packages";
  if (const auto name = linkedPackageIn(os::joinPath(project, "node_modules"), trees.own))
    return fmt::format("it would use {} from your own tree", *name);
  for (const char* name : {"package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock",
                           "bun.lockb", "package.json"}) {
    const std::string theirs = os::joinPath(trees.checkout, name);
    const std::string ours = os::joinPath(project, name);
    if (!os::exists(theirs)) continue;
    if (os::exists(ours) && os::readFile(ours) == os::readFile(theirs)) break;
    return fmt::format("it would use your npm packages, but its {} differs", name);
  }
  return std::nullopt;
}

class Revision {
 public:
  explicit Revision(const RevisionRequest& request)
      : request_(request),
        trees_{os::followLinks(ask({"--show-toplevel"}))},
        commit_(git::findCommit(trees_.own, request.revision)) {
    // A short name, because some compilers on Windows still cannot take long paths.
    trees_.checkout =
        os::joinPath(os::followLinks(ask({"--path-format=absolute", "--git-common-dir"})),
                     "replay/" + commit_.substr(0, 12));
  }

  [[nodiscard]] std::string model() const {
    const std::string name = modelName();
    os::createFolders(os::folderOf(trees_.checkout));
    const std::string stampPath = trees_.checkout + ".built";
    const os::Descriptor lock = os::lockFile(trees_.checkout + ".lock");
    for (const std::string& path : {trees_.checkout, stampPath}) {
      if (!os::belongsToStranger(path)) continue;
      throw Error(ErrorCode::BadInput, path,
                  "it belongs to another account, so its build is not "
                  "run; remove it, or use a clone of your own");
    }
    const std::string stamp =
        fmt::format("{}\n{}\n{}\n", commit_, trees_.moved(request_.buildFolder), request_.build);
    if (!os::isFolder(trees_.checkout) || !os::exists(stampPath) ||
        os::readFile(stampPath) != stamp) {
      os::removeFile(stampPath);
      git::checkOut(trees_.own, commit_, trees_.checkout);
      if (!request_.build.empty()) build();
      os::writeFile(stampPath, stamp);
    }
    requireItsPackages();
    if (const auto file = modelFile(); file && !os::exists(trees_.moved(*file))) {
      throw Error(ErrorCode::BadInput,
                  fmt::format("its checkout has no {}; in replay.toml, set build to the command "
                              "that makes it",
                              os::relativePath(*file, trees_.own)));
    }
    return name;
  }

  /// An emulator's core is the one file that it runs.
  void requireApart(const std::string& name) const {
    if (name.starts_with(libretro::prefix)) return;
    // A browser is given only the files of the game's own folder, and installed packages.
    if (const auto script = ScriptModel::named(name); script && script->isBrowser()) return;
    ModelChoice game = request_.timeouts;
    game.name = name;
    if (trees_.checkApart(game) || !isCommand(request_.model) || !request_.note) return;
    request_.note(
        fmt::format("this system cannot show which files {} reads; an editable install would make "
                    "it run your own tree",
                    request_.revision));
  }

 private:
  [[nodiscard]] std::string ask(std::vector<std::string> question) const {
    return git::ask(os::normalPath(request_.buildFolder), std::move(question));
  }

  /// A JavaScript game on today's packages would hide what a change of those has done.
  void requireItsPackages() const {
    const bool isScript = ScriptModel::named(request_.model).has_value();
    if (!isScript && !isCommand(request_.model)) return;
    const std::string folder = isScript ? os::folderOf(modelFile().value_or(""))
                                        : os::followLinks(os::normalPath(request_.modelFolder));
    const auto project = npmProjectOf(folder, trees_.own);
    if (!project || npmProjectOf(trees_.moved(folder), trees_.checkout)) return;
    if (const auto why = whyPackagesDiffer(trees_, *project)) {
      throw Error(ErrorCode::BadInput,
                  *why + "; in replay.toml, let build begin by installing them, as with `npm ci`");
    }
  }

  /// The program or library that the revision has to provide. Nothing for a command.
  [[nodiscard]] std::optional<std::string> modelFile() const {
    if (request_.isBuiltIn) return os::ownPath();
    if (const auto script = ScriptModel::named(request_.model))
      return os::followLinks(os::joinPath(request_.modelFolder, script->path));
    if (isCommand(request_.model)) return std::nullopt;
    const bool isCore = request_.model.starts_with(libretro::prefix);
    const std::string path = request_.model.substr(isCore ? libretro::prefix.size() : 0);
    return os::followLinks(
        os::joinPath(request_.modelFolder, isCore ? libretro::findCore(path) : path));
  }

  [[nodiscard]] std::string modelName() const {
    if (request_.isBuiltIn) {
      return fmt::format("exec:{} host --model {}", os::shellWord(trees_.moved(os::ownPath())),
                         os::shellWord(request_.model));
    }
    if (const auto file = modelFile()) {
      if (const auto script = ScriptModel::named(request_.model))
        return ScriptModel{script->engine, trees_.moved(*file)}.name();
      return std::string(request_.model.starts_with(libretro::prefix) ? libretro::prefix : "") +
             trees_.moved(*file);
    }
    const std::size_t start = request_.model.find(':') + 1;
    return modelIn(
        trees_.moved(request_.modelFolder),
        request_.model.substr(0, start) + trees_.movedCommand(request_.model.substr(start)));
  }

  void build() const {
    if (request_.note) {
      request_.note(fmt::format("building {} once, in {}", request_.revision, trees_.checkout));
    }
    const std::string command =
        os::inFolder(trees_.moved(request_.buildFolder), trees_.movedCommand(request_.build));
    const auto checkPatience = [&, start = std::chrono::steady_clock::now()] {
      if (request_.shouldStop && request_.shouldStop())
        throw Error(ErrorCode::Io, "its build was interrupted");
      const auto& most = request_.mostBuildTime;
      if (!most || std::chrono::steady_clock::now() - start < *most) return;
      throw Error(ErrorCode::Timeout,
                  fmt::format("its build had not ended after {} minutes; if it is only slow, ",
                              most->count()) +
                      Remedy::NameOtherBuild);
    };
    const os::Captured ran =
        os::capture({.shellCommand = git::outsideHook(command)}, checkPatience);
    if (ran.status == 0) return;
    const std::string tail = git::lastLines(ran.output + "\n" + ran.errors);
    throw Error(ErrorCode::BadInput,
                fmt::format("its build failed with status {}{}{}; to see all of it, run: {}",
                            ran.status, tail.empty() ? "" : ": ", tail, command));
  }

  const RevisionRequest& request_;
  Trees trees_;
  std::string commit_;
};

}  // namespace

std::string modelAtRevision(const RevisionRequest& request) try {
  const Revision revision(request);
  std::string name = revision.model();
  revision.requireApart(name);
  return name;
} catch (const Error& error) {
  throw error.at(std::string(revisionPrefix) + request.revision);
}

}  // namespace replay
