#include "replay/command_line.h"

#include <fmt/format.h>

#include "cli/git_textconv.h"
#include "cli/print/crash.h"
#include "cli/python_environment.h"
#include "cli/reports.h"
#include "cli/subcommand.h"
#include "cli/unquoted_command.h"
#include "core/text.h"
#include "hosts/libretro/emulator.h"
#include "ops/tasks.h"
#include "os/own_process.h"
#include "os/paths.h"
#include "suite/game_files.h"

namespace replay::cli {
namespace {

std::string overview(const std::string& program) {
  std::string text = fmt::format(
      "Records, inspects, compares, cuts, converts and re-simulates replays of deterministic "
      "games.\n\nUsage: {} SUBCOMMAND [OPTIONS]\n",
      program);
  for (const SubcommandGroup& group : subcommandsByJob()) {
    text += fmt::format("\n{}:\n", group.job);
    for (const Subcommand& each : group.subcommands)
      text += fmt::format("  {:<14}{}\n", each.name, each.summary);
  }
  return text + fmt::format(R"(
Examples:
  {0} record -o game.rply --seed 7 --ticks 6000
  {0} inspect game.rply
  {0} verify game.rply
  {0} diff --help

Exit status: 0 fine or equal; 1 a check failed or the inputs differ; 2 trouble;
3 done, but data was lost or the input was incomplete.
)",
                            program);
}

Subcommand subcommandNamed(const std::string& name) {
  std::vector<std::string_view> names;
  for (const Subcommand& each : allSubcommands()) {
    if (name == each.name) return each;
    names.push_back(each.name);
  }
  throw Error(ErrorCode::BadInput,
              fmt::format("there is no subcommand \"{}\"; {}", name, suggestName(name, names)));
}

/// Returns the help, if that is what the words ask for.
std::optional<std::string> parse(const Context& context, const Subcommand& subcommand,
                                 const Arguments& arguments,
                                 const std::vector<std::string>& words) {
  std::optional<std::string> help;
  const std::optional<Error> error = errorFrom([&] {
    help = parseArguments(arguments, fmt::format("{} {}", context.program, subcommand.name),
                          subcommand.summary, words);
  });
  if (const auto unquoted = UnquotedCommand::in(words); unquoted && !help) {
    const std::string& word = unquoted->strayWord;
    // A game that lacks its arguments may wait for ever, as an interpreter does.
    if (error ? error->problem().place.empty() : !word.starts_with('-')) {
      throw error.value_or(Error(ErrorCode::BadInput, word, "it is no replay"))
          .followedBy("; " + unquoted->advice);
    }
  }
  if (error) throw Error(*error);
  return help;
}

Exit runSubcommand(Context& context, const Subcommand& subcommand,
                   const std::vector<std::string>& words) {
  const std::unique_ptr<Action> action = subcommand.create();
  Arguments arguments = argumentsOf(subcommand, *action, context.json);
  arguments.collectInputs(context.inputs);
  Reports reports(arguments, words);
  std::optional<std::string> help;
  Exit status = Exit::Fine;
  const std::optional<Error> error = errorFrom([&] {
    help = parse(context, subcommand, arguments, words);
    if (help) return;
    // This stays if the program is killed, which nothing could report afterwards.
    reports.show("the run did not finish");
    for (const std::string& input : context.inputs) reports.keepAsPrivateAs(input);
    context.reports = &reports;
    status = action->run(context);
  });
  context.reports = nullptr;
  if (error) {
    reports.show(error->message());
    context.console.error(error->message());
    return action->statusAfter(*error, words);
  }
  if (!help) return status;
  help->erase(help->find_last_not_of('\n') + 1);
  context.console.verbatim(*help + "\n\nExamples:\n");
  for (const std::string_view example : subcommand.examples) {
    context.console.verbatim(fmt::format("  {} {}\n", context.program, example));
  }
  return Exit::Fine;
}

Exit dispatch(Context& context, const std::vector<std::string>& words) {
  if (words.empty()) {
    context.console.yieldStandardOutput();
    context.console.verbatim(overview(context.program));
    return Exit::Trouble;
  }
  const std::string& first = words.front();
  if (first == "--version") {
    context.console.line("replay " REPLAY_VERSION);
  } else if (first == libretro::workerFlag && words.size() == 4) {
    libretro::serveEmulator(words[1], words[2], words[3]);
  } else if (first == fileLogFlag && words.size() == 3) {
    logFilesOf(words[1], words[2]);
  } else if (first == "help" && words.size() > 1) {
    return runSubcommand(context, subcommandNamed(words[1]), {"--help"});
  } else if (first == "help" || first == "--help" || first == "-h") {
    context.console.verbatim(overview(context.program));
  } else {
    const Exit status =
        runSubcommand(context, subcommandNamed(first), {words.begin() + 1, words.end()});
    return status == Exit::Lossy && isGitTextconv(words) ? Exit::Fine : status;
  }
  return Exit::Fine;
}

}  // namespace
}  // namespace replay::cli

int replay::runCommandLine(int argc, const char* const* argv, std::vector<ModelFactory> models) {
  os::prepareStandardStreams();
  std::vector<std::string> words = os::argumentsOf(argc, argv);
  if (words.empty()) words.emplace_back("replay");
  cli::Context context{os::fileNameOf(words.front()), std::move(models)};
  context.invocation = words.front();
  cli::Exit status = cli::Exit::Fine;
  const std::optional<Error> error = errorFrom([&] {
    if (serveIfWorker(context.builtInModels)) return;
    cli::activateOwnPythonEnvironment();
    status = cli::dispatch(context, {words.begin() + 1, words.end()});
    context.console.flush();
  });
  if (!error) return static_cast<int>(status);
  context.console.error(cli::messageWithPlace(*error));
  return static_cast<int>(cli::exitFor(error->code()));
}
