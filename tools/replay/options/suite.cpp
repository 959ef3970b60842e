#include "cli/options/suite.h"

#include <fmt/format.h>

#include <cmath>

#include "cli/print/remedies.h"
#include "hosts/libretro/emulator.h"
#include "os/owner.h"
#include "os/paths.h"
#include "suite/revision.h"
#include "suite/unused_suites.h"

namespace replay::cli {
namespace {

std::chrono::milliseconds inMilliseconds(double seconds) {
  return std::chrono::milliseconds(static_cast<std::int64_t>(std::ceil(seconds * 1000)));
}

}  // namespace

void SuiteOptions::declare(Arguments& arguments, Lookup lookup) {
  lookup_ = lookup;
  arguments.text("--suite", "FILE", path_,
                 lookup == Lookup::OnlyIfNamed
                     ? "Take the model from this replay.toml"
                     : "The replay.toml (default: in this folder, or above it)");
  if (lookup != Lookup::OnlyIfNamed)
    arguments.flag("--no-suite", isLeftOut_, "Use no replay.toml, and none of its expectations");
}

const Suite* SuiteOptions::find() {
  if (isLeftOut_ && !path_.empty())
    throw Error(ErrorCode::BadInput, "give --suite or --no-suite, not both");
  if (isLeftOut_ || (path_.empty() && lookup_ == Lookup::OnlyIfNamed)) return nullptr;
  if (std::exchange(hasLooked_, true)) return suite_ ? &*suite_ : nullptr;
  if (os::isFolder(path_)) path_ = os::joinPath(path_, SuiteFile::name);
  const std::optional<std::string> path = path_.empty() ? SuiteFile::find() : path_;
  if (!path) return nullptr;
  if (path_.empty() && os::belongsToStranger(*path)) {
    throw Error(ErrorCode::BadInput,
                *path +
                    ": it belongs to another account, and can name code to run; pass --no-suite "
                    "or, if you trust it, name it with --suite");
  }
  return &suite_.emplace(SuiteFile::read(*path));
}

std::vector<InputFile> SuiteOptions::replays(Context& context, const InputPaths& paths,
                                             const ReadOptions& read) {
  find();
  std::vector<InputFile> files =
      paths.namesAny() ? paths.expand(context.console, read) : listedReplays();
  if (!isLeftOut_) refuseToPassOver(context.console, files);
  return files;
}

std::vector<InputFile> SuiteOptions::listedReplays() const {
  if (!suite_ || suite_->replays().empty()) {
    throw Error(ErrorCode::BadInput,
                "no replay was named; give a file or a folder, or list replays in a replay.toml");
  }
  std::vector<InputFile> files;
  // Shards break ties by this name, so it must not depend on the current folder.
  const std::string top = os::followLinks(os::normalPath(suite_->file().folder));
  for (const std::string& path : suite_->replays())
    files.push_back({path, os::relativePath(os::followLinks(path), top)});
  return files;
}

// A replay must not choose code to run, so a suite that is found beside one is never just used.
void SuiteOptions::refuseToPassOver(Console& console, const std::vector<InputFile>& files) const {
  UnusedSuites unused(suite_ ? suite_->file().path : "");
  std::set<std::string> passedOver;
  for (const InputFile& file : files) {
    for (const std::string& path : unused.above(file.path)) {
      if (wasChosenOver(path, file.path)) continue;
      passedOver.insert(path);
      if (lookup_ != Lookup::InFolders) continue;
      bool hasRules = false;
      const auto fault = errorFrom([&] { hasRules = unused.hasRulesFor(path, file.path); });
      if (!hasRules && !fault) continue;
      throw Error(
          ErrorCode::BadInput, file.path,
          fmt::format(
              "{} is not in use, but {}; pass --suite with that file if you trust it, "
              "or --no-suite to go without",
              path,
              fault ? fmt::format("may have expectations for it ({})", forUser(fault->message()))
                    : "has an expectation or a quarantine for this replay"));
    }
  }
  for (const std::string& path : passedOver)
    console.note(path + ": not used; to use it, pass --suite");
}

bool SuiteOptions::wasChosenOver(const std::string& unused, const std::string& replay) const {
  if (!suite_) return false;
  const std::string folder = os::normalPath(suite_->file().folder);
  // A file that was found hides those above it, for the replays that it names.
  if (path_.empty()) return os::isWithin(folder, os::folderOf(unused)) && suite_->names(replay);
  return suite_->names(replay) || os::isSameFile(os::folderOf(unused), folder);
}

void SuiteOptions::fillIn(ModelOptions& model, bool hasTimeoutFlag) {
  model_ = model.name;
  choice_ = model;
  const Suite* suite = find();
  if (suite == nullptr) return;
  const SuiteFile& file = suite->file();
  if (model.name.empty() && !file.model.empty()) {
    model_ = file.model;
    modelFolder_ = file.folder;
    model.name = modelIn(file.folder, file.model);
  }
  if (model.content.empty() && !file.content.empty() && model.name.starts_with(libretro::prefix))
    model.content = os::joinPath(file.folder, file.content);
  if (file.timeout && !hasTimeoutFlag) model.timeout = inMilliseconds(*file.timeout);
  if (file.startTimeout && !model.startTimeout)
    model.startTimeout = inMilliseconds(*file.startTimeout);
  choice_ = model;
}

std::string SuiteOptions::modelAt(Context& context, const std::string& revision) {
  RevisionRequest request{.revision = revision.substr(revisionPrefix.size()),
                          .model = model_,
                          .modelFolder = modelFolder_,
                          .timeouts = choice_,
                          .note = [&](const std::string& text) { context.console.note(text); }};
  if (model_.empty()) request.model = ModelFinder(context.builtInModels, {}).chosenOrDefault().name;
  request.isBuiltIn = context.builtIn(request.model) != nullptr;
  if (suite_) {
    request.build = suite_->file().build;
    request.buildFolder = suite_->file().folder;
  }
  return modelAtRevision(request);
}

}  // namespace replay::cli
