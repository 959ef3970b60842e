#include "cli/options/checking.h"

#include <algorithm>
#include <set>

#include "cli/print/shell_command.h"
#include "cli/reports.h"
#include "os/paths.h"
#include "suite/revision.h"

namespace replay::cli {
namespace {

std::string asArgument(const std::string& path) {
  return path.starts_with('-') && path != "-" ? "./" + path : path;
}

/// Throws if there is no such model. A plug-in that is there is left for the workers to load.
void requireModel(const Context& context, const ModelFinder& models, const std::string& name) {
  const ModelFactory factory = models.named(name);
  if (isPluginPath(name) && context.builtIn(name) == nullptr && !os::exists(name)) factory.create();
}

}  // namespace

void CheckOptions::declare(Arguments& arguments, SuiteOptions::Lookup lookup) {
  Arguments own;
  model.declare(own);
  model.declareConfig(own);
  suite.declare(own, lookup);
  input.declare(own);
  for (const Option& option : own.options()) declareRemembered(arguments, option);
}

void CheckOptions::declareReuse(Arguments& arguments) {
  arguments.flag("--reuse-process", job.reusesProcess,
                 "Let one process of the game play many replays, which saves its start");
}

void CheckOptions::declareAgainst(Arguments& arguments, std::string_view help) {
  Arguments own;
  declareRemembered(arguments, own.text("--against", "MODEL", job.otherBuild, help));
}

void CheckOptions::declareRemembered(Arguments& arguments, const Option& option) {
  arguments
      .add(option.names, option.value, option.help,
           [this, option](const std::string& value) {
             option.take(value);
             given_.push_back({option.names.substr(option.names.find(',') + 1)});
             if (!option.value.empty()) given_.back().push_back(value);
           })
      .repeats = option.repeats;
}

std::vector<InputFile> CheckOptions::replays(Context& context, const InputPaths& paths) {
  return suite.replays(context, paths, input.read);
}

std::vector<InputFile> CheckOptions::withoutQuarantined(Context& context, const InputPaths& paths) {
  std::vector<InputFile> files = replays(context, paths);
  const Suite* found = suite.find();
  if (found == nullptr) return files;
  std::erase_if(files, [&](const InputFile& file) {
    if (found->entryOf(file.path).quarantineReason.empty()) return false;
    if (std::ranges::count(paths.paths, file.path) > 0) return false;
    context.console.note(file.path +
                         ": left out, since it is in quarantine; name it to include it");
    return true;
  });
  if (files.empty()) throw Error(ErrorCode::BadInput, "every replay is in quarantine; name one");
  return files;
}

void CheckOptions::prepare(Context& context, const std::vector<InputFile>& files) {
  const bool hasModelFlag = !model.name.empty();
  suite.fillIn(model, std::ranges::any_of(given_, [](const auto& option) {
                 return option.front() == "--timeout";
               }));
  const Suite* found = suite.find();
  const ModelFinder models = model.finder(context);
  try {
    if (!model.name.empty()) requireModel(context, models, model.name);
  } catch (const Error& error) {
    throw hasModelFlag ? error : error.at(found->file().modelPlace);
  }
  if (job.otherBuild.starts_with(revisionPrefix))
    job.otherBuild = suite.modelAt(context, job.otherBuild);
  if (isPluginPath(job.otherBuild) && context.builtIn(job.otherBuild) == nullptr) {
    models.inNewProcess(job.otherBuild).create();
  } else if (!job.otherBuild.empty()) {
    const auto error = errorFrom([&] { static_cast<void>(models.named(job.otherBuild)); });
    if (error) throw error->followedBy("; a revision is git:REV");
  }
  if (found != nullptr && found->file().reusesProcess) job.reusesProcess = true;
  job.model = model;
  job.playback = model.playback;
  input.addTo(job, files);
  for (const InputFile& file : files) {
    if (found != nullptr)
      job.inputs[paths_.size()].expectations = found->entryOf(file.path).expectations;
    paths_.push_back(file.path);
    context.reports->keepAsPrivateAs(file.path);
  }
  workers.note = input.notePrinter();
}

std::unique_ptr<RecordReader> CheckOptions::open(const Context& context, std::size_t index) const {
  return openInput(job, index, model.finder(context), workers.note);
}

Exit CheckOptions::forEachInput(
    Context& context, Task task,
    const std::function<Exit(const std::string&, const JobResult&)>& print) {
  job.task = task;
  Exit status = Exit::Fine;
  WorkerPool(job, workers).run(paths_.size(), [&](std::size_t index, const JobResult& result) {
    const std::string& path = paths_[index];
    const auto error = errorFrom([&] { status = worse(status, print(path, result)); });
    if (error) status = worse(status, context.fail(path, error->in(job.inputs[index].name)));
    if (error && onTrouble) onTrouble(path, *error);
    context.console.flush();
    context.console.progress(index + 1, paths_.size(), "replays");
    return true;
  });
  return status;
}

std::string CheckOptions::commandFor(const Context& context, const std::string& subcommand,
                                     const std::string& path,
                                     const std::vector<std::string>& more) const {
  std::vector<std::string> words = {context.invocation, subcommand, asArgument(path)};
  for (const auto& option : given_) words.insert(words.end(), option.begin(), option.end());
  words.insert(words.end(), more.begin(), more.end());
  return shellCommand(words);
}

std::string CheckOptions::commandToCompare(const Context& context, const std::string& pathA,
                                           const std::string& pathB) const {
  std::vector<std::string> words = {context.invocation, "diff", asArgument(pathA),
                                    asArgument(pathB)};
  for (const auto& option : given_) {
    const bool isOfSuite =
        option.front() == "--suite" ||
        (option.front() == "--against" && option.back().starts_with(revisionPrefix));
    if (!isOfSuite && option.front() != "--config")
      words.insert(words.end(), option.begin(), option.end());
  }
  return shellCommand(words);
}

std::string CheckOptions::commandToVerifyResult(const Context& context,
                                                const std::string& path) const {
  const std::set<std::string_view> needless = {"--config", "--input-format", "--schema",
                                               "--import-path"};
  std::vector<std::string> words = {context.invocation, "verify", asArgument(path)};
  for (const auto& option : given_) {
    if (!needless.contains(option.front())) words.insert(words.end(), option.begin(), option.end());
  }
  return shellCommand(words);
}

}  // namespace replay::cli
