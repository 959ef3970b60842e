#include "cli/options/suite.h"

#include <cmath>

#include "hosts/libretro/emulator.h"
#include "os/paths.h"
#include "suite/revision.h"

namespace replay::cli {
namespace {

std::chrono::milliseconds inMilliseconds(double seconds) {
  return std::chrono::milliseconds(static_cast<std::int64_t>(std::ceil(seconds * 1000)));
}

/// A replay does not choose its suite. But its expectations must not be passed over in silence.
void noteUnusedSuite(Console& console, const std::string& path, const Suite* used) {
  if (!os::exists(path)) return;
  const auto own = SuiteFile::find(os::isFolder(path) ? path : os::folderOf(path));
  if (!own || (used != nullptr && os::isSameFile(*own, used->file().path))) return;
  console.note(os::normalPath(*own) + ": not used, nor its expectations; to use it, pass --suite");
}

}  // namespace

void SuiteOptions::declare(Arguments& arguments, Lookup lookup) {
  lookup_ = lookup;
  arguments.text("--suite", "FILE", path_,
                 lookup == Lookup::InFolders
                     ? "The replay.toml (default: in this folder, or above it)"
                     : "Take the model from this replay.toml");
}

const Suite* SuiteOptions::find() {
  if (path_.empty() && lookup_ == Lookup::OnlyIfNamed) return nullptr;
  if (!std::exchange(hasLooked_, true)) {
    if (os::isFolder(path_)) path_ = os::joinPath(path_, SuiteFile::name);
    if (const auto path = path_.empty() ? SuiteFile::find() : path_)
      suite_.emplace(SuiteFile::read(*path));
  }
  return suite_ ? &*suite_ : nullptr;
}

std::vector<InputFile> SuiteOptions::replays(Context& context, const InputPaths& paths,
                                             const ReadOptions& read) {
  const Suite* suite = find();
  if (!paths.paths.empty() && lookup_ == Lookup::InFolders)
    noteUnusedSuite(context.console, paths.paths.front(), suite);
  if (paths.namesAny()) return paths.expand(context.console, read);
  if (suite == nullptr || suite->replays().empty()) {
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

void SuiteOptions::fillIn(ModelOptions& model, bool hasTimeoutFlag) {
  model_ = model.name;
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
}

std::string SuiteOptions::modelAt(Context& context, const std::string& revision) {
  RevisionRequest request{.revision = revision.substr(revisionPrefix.size()),
                          .model = model_,
                          .modelFolder = modelFolder_,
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
