#include "cli/options/checking.h"

#include <algorithm>

#include "cli/interrupt.h"
#include "cli/print/quoting.h"
#include "cli/reports.h"
#include "core/limits.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

std::string asArgument(const std::string& path) {
  return path.starts_with('-') && path != "-" ? "./" + path : path;
}

}  // namespace

void CheckOptions::declare(Arguments& arguments, SuiteChoice::Lookup lookup) {
  Arguments own;
  model.declare(own);
  model.declareConfig(own);
  suite_.lookup = lookup;
  const bool looksInFolders = lookup != SuiteChoice::Lookup::OnlyIfNamed;
  own.text("--suite", "FILE", suite_.path,
           looksInFolders ? "The replay.toml (default: in this folder, or above it)"
                          : "Take the model from this replay.toml");
  if (looksInFolders)
    own.flag("--no-suite", suite_.isLeftOut, "Use no replay.toml, and none of its expectations");
  input.declare(own);
  for (const Option& option : own.options()) declareRemembered(arguments, option);
}

void CheckOptions::declareReuse(Arguments& arguments) {
  arguments.flag("--reuse-process", reusesProcess_,
                 "Let one process of the game play many replays, which saves its start");
}

void CheckOptions::declareAgainst(Arguments& arguments, std::string_view help) {
  Arguments own;
  declareRemembered(arguments, own.text("--against", "MODEL", otherBuild, help));
}

void CheckOptions::declareAsRecorded(Arguments& arguments) {
  Arguments own;
  declareRemembered(
      arguments, own.flag("--as-recorded", isAsRecorded,
                          "Use the build that [builds] in replay.toml gives the replay's version"));
}

void CheckOptions::chooseRollbacks(Rollbacks rollbacks) {
  Rollbacks& chosen = model.playback.rollbacks;
  if (chosen != Rollbacks::None && chosen != rollbacks)
    throw Error(ErrorCode::BadInput, "give --as-played or --mispredict, not both");
  chosen = rollbacks;
}

void CheckOptions::declareAsPlayed(Arguments& arguments, std::string_view help) {
  Arguments own;
  declareRemembered(arguments,
                    own.add("--as-played", "", help, [this](const std::string& /*none*/) {
                      chooseRollbacks(Rollbacks::AsPlayed);
                    }));
}

void CheckOptions::declareRollbacks(Arguments& arguments) {
  declareAsPlayed(arguments, "Compare the game with the replay's own rollbacks and without");
  Arguments own;
  own.add("--mispredict", "", "Compare the game with synctest's mispredictions and without",
          [this](const std::string& /*none*/) { chooseRollbacks(Rollbacks::Mispredicted); });
  own.number("--rollback", model.playback.rollbackDepth, 1, limits::rollbackWindow,
             "The most ticks that a misprediction plays (default: 8)");
  for (const Option& option : own.options()) declareRemembered(arguments, option);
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

std::optional<Suite> CheckOptions::findSuite() const {
  if (suite_.isLeftOut && !suite_.path.empty())
    throw Error(ErrorCode::BadInput, "give --suite or --no-suite, not both");
  SuiteChoice choice = suite_;
  if (isAsRecorded && choice.lookup == SuiteChoice::Lookup::OnlyIfNamed)
    choice.lookup = SuiteChoice::Lookup::InFoldersForModel;
  return replay::findSuite(choice);
}

ReplaySelection CheckOptions::select(Context& context, const InputPaths& paths,
                                     Quarantined quarantined) const {
  return selectReplays(paths, input.read, suite_, findSuite(), quarantined,
                       [&](const Message& note) { context.console.note(note); });
}

Batch CheckOptions::plan(Context& context, ReplaySelection selection) const {
  if (model.playback.rollbacks != Rollbacks::None && !otherBuild.empty()) {
    throw Error(ErrorCode::BadInput,
                "with rollbacks, the game is compared with itself; leave out --against");
  }
  BatchRequest request{.job = {{},
                               input.read.format,
                               input.read.commandSchema,
                               model,
                               otherBuild,
                               model.playback,
                               reusesProcess_,
                               input.read.maxExpansion},
                       .keepsTimeout = model.isTimeoutGiven,
                       .builtInModels = context.builtInModels,
                       .workers = workers,
                       .shouldStop = Interrupt::wasAsked,
                       .copyIfLive = std::bind_front(&InputOptions::copyIfLive, &input),
                       .isAsRecorded = isAsRecorded};
  request.workers.note = input.notePrinter();
  for (const InputFile& file : selection.files) context.reports->keepAsPrivateAs(file.path);
  return {request, std::move(selection)};
}

Batch CheckOptions::planOne(Context& context, const std::string& path) const {
  Batch batch = plan(context, {findSuite(), {{path}}});
  if (isAsRecorded) batch.useRecordedBuild();
  return batch;
}

CheckOptions CheckOptions::withoutOtherBuild() const {
  CheckOptions options = *this;
  options.otherBuild.clear();
  std::erase_if(options.given_, [](const auto& option) { return option.front() == "--against"; });
  return options;
}

std::vector<std::string> CheckOptions::withOptions(
    std::vector<std::string> words, const std::set<std::string_view>& leftOut) const {
  for (const auto& option : given_) {
    if (!leftOut.contains(option.front())) words.insert(words.end(), option.begin(), option.end());
  }
  return words;
}

std::string CheckOptions::commandFor(const Context& context, const std::string& subcommand,
                                     const std::string& path,
                                     const std::vector<std::string>& more) const {
  std::vector<std::string> words = withOptions({context.invocation, subcommand, asArgument(path)});
  words.insert(words.end(), more.begin(), more.end());
  return shellCommand(words);
}

std::string CheckOptions::commandToCompare(const Context& context,
                                           const std::vector<std::string>& paths) const {
  std::vector<std::string> words = {context.invocation, "diff"};
  std::ranges::transform(paths, std::back_inserter(words), asArgument);
  return shellCommand(withOptions(words));
}

std::string CheckOptions::commandToDebug(const Context& context, const std::string& path,
                                         std::optional<Tick> tick) const {
  std::vector<std::string> words = {context.invocation, "debug", asArgument(path)};
  if (tick) words.insert(words.end(), {"--at", std::to_string(tick->value)});
  return shellCommand(withOptions(words, {"--against"}));
}

std::string CheckOptions::commandToShrink(const Context& context, const std::string& path,
                                          std::vector<std::string> more) const {
  more.insert(more.end(), {"-o", "./" + os::withExtension(os::fileNameOf(path), "min.rply")});
  return commandFor(context, "minimize", path, more);
}

std::string CheckOptions::commandToVerifyResult(const Context& context, const std::string& path,
                                                bool hasRollbacks) const {
  std::set<std::string_view> leftOut = {"--config",      "--input-format", "--schema",
                                        "--import-path", "--as-played",    "--mispredict",
                                        "--rollback"};
  std::vector<std::string> words = {context.invocation, "verify", asArgument(path)};
  if (hasRollbacks) {
    words.emplace_back("--as-played");
    leftOut.insert("--against");
  }
  return shellCommand(withOptions(words, leftOut));
}

}  // namespace replay::cli
