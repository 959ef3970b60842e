#include "cli/options/checking.h"

#include <set>

#include "cli/print/shell_command.h"

namespace replay::cli {
namespace {

std::string asArgument(const std::string& path) {
  return path.starts_with('-') && path != "-" ? "./" + path : path;
}

}  // namespace

void CheckOptions::declare(Arguments& arguments) {
  Arguments own;
  model.declare(own);
  model.declareConfig(own);
  input.declare(own);
  for (const Option& option : own.options()) declareRemembered(arguments, option);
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

void CheckOptions::prepare(Context& context, const std::vector<InputFile>& files) {
  const ModelFinder models = model.finder(context);
  if (!model.name.empty()) static_cast<void>(models.named(model.name));
  if (isPluginPath(job.otherBuild) && context.builtIn(job.otherBuild) == nullptr) {
    models.inNewProcess(job.otherBuild).create();
  } else if (!job.otherBuild.empty()) {
    static_cast<void>(models.named(job.otherBuild));
  }
  job.model = model;
  job.playback = model.playback;
  input.addTo(job, files);
  for (const InputFile& file : files) paths_.push_back(file.path);
  workers.note = input.with(context).note;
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
    if (error) status = worse(status, context.fail(path, naming(job.inputs[index].name, *error)));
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
