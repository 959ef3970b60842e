#include "ops/batch/selection.h"

#include <set>

#include "core/error_from.h"
#include "core/name_index.h"
#include "os/paths.h"
#include "suite/unused_suites.h"

namespace replay {
namespace {

std::vector<InputFile> replaysListedIn(const std::optional<Suite>& suite) {
  if (!suite || suite->replays().empty()) {
    throw Error(ErrorCode::BadInput,
                "no replay was named; give a file or a folder, or list replays in a replay.toml");
  }
  std::vector<InputFile> files;
  // Shards break ties by this name, so it must not depend on the current folder.
  const std::string top = os::followLinks(os::normalPath(suite->file().folder));
  for (const std::string& path : suite->replays())
    files.push_back({path, os::relativePath(os::followLinks(path), top)});
  return files;
}

/// Whether `used` takes the place of the suite at `unused`, for that replay.
bool overrides(const Suite& used, bool wasNamed, const std::string& unused,
               const std::string& replay) {
  const std::string folder = os::normalPath(used.file().folder);
  // A file that was found hides those above it, for the replays that it names.
  if (!wasNamed) return os::isWithin(folder, os::folderOf(unused)) && used.names(replay);
  return used.names(replay) || os::isSameFile(os::folderOf(unused), folder);
}

// A replay must not choose code to run, so a suite that is found beside one is never just used.
void refuseToPassOver(const ReplaySelection& selection, const SuiteChoice& choice,
                      const OnNote& note) {
  const std::optional<Suite>& suite = selection.suite;
  UnusedSuites unused(suite ? suite->file().path : "");
  std::set<std::string> passedOver;
  for (const InputFile& file : selection.files) {
    for (const std::string& path : unused.above(file.path)) {
      if (suite && overrides(*suite, !choice.path.empty(), path, file.path)) continue;
      passedOver.insert(path);
      if (choice.lookup != SuiteChoice::Lookup::InFolders) continue;
      bool hasRules = false;
      const auto fault = errorFrom([&] { hasRules = unused.hasRulesFor(path, file.path); });
      if (!hasRules && !fault) continue;
      const Message rules = fault ? "may have expectations for it (" + fault->message() + ")"
                                  : "has an expectation or a quarantine for this replay";
      throw Error(ErrorCode::BadInput, file.path,
                  path + " is not in use, but " + rules + "; pass " + Remedy::Suite +
                      " with that file if you trust it, or " + Remedy::NoSuite + " to go without");
    }
  }
  for (const std::string& path : passedOver)
    note(path + ": not used; to use it, pass " + Remedy::Suite);
}

}  // namespace

std::optional<Suite> findSuite(const SuiteChoice& choice) {
  if (!choice.path.empty()) {
    return Suite(SuiteFile::read(
        os::isFolder(choice.path) ? os::joinPath(choice.path, SuiteFile::name) : choice.path));
  }
  if (choice.isLeftOut || choice.lookup == SuiteChoice::Lookup::OnlyIfNamed) return std::nullopt;
  const std::optional<std::string> path = SuiteFile::find();
  if (!path) return std::nullopt;
  if (os::belongsToStranger(*path)) {
    throw Error(ErrorCode::BadInput, *path,
                "it belongs to another account, and can name code to run; pass " +
                    Message(Remedy::NoSuite) + " or, if you trust it, name it with " +
                    Remedy::Suite);
  }
  return Suite(SuiteFile::read(*path));
}

ReplaySelection selectReplays(const ReplayPaths& paths, const ReadOptions& read,
                              const SuiteChoice& choice, std::optional<Suite> suite,
                              Quarantined quarantined, const OnNote& note) {
  std::vector<InputFile> files =
      paths.namesAny() ? paths.expand(read, note) : replaysListedIn(suite);
  ReplaySelection selection{std::move(suite), std::move(files)};
  if (!choice.isLeftOut) refuseToPassOver(selection, choice, note);
  if (!selection.suite || quarantined == Quarantined::Included) return selection;
  const NameIndex named(paths.paths);
  std::erase_if(selection.files, [&](const InputFile& file) {
    if (selection.suite->entryOf(file.path).quarantineReason.empty() || named.contains(file.path))
      return false;
    note(file.path + ": left out, since it is in quarantine; name it to include it");
    return true;
  });
  if (selection.files.empty())
    throw Error(ErrorCode::BadInput, "every replay is in quarantine; name one");
  return selection;
}

}  // namespace replay
