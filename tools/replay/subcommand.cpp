#include "cli/subcommand.h"

namespace replay::cli {

// Each is in the file of its name, below subcommands/.
Subcommand blameCommand();
Subcommand blessCommand();
Subcommand checkCommand();
Subcommand convertCommand();
Subcommand debugCommand();
Subcommand diffCommand();
Subcommand editCommand();
Subcommand exploreCommand();
Subcommand hostCommand();
Subcommand inspectCommand();
Subcommand mergeDriverCommand();
Subcommand migrateCommand();
Subcommand minimizeCommand();
Subcommand playCommand();
Subcommand recordCommand();
Subcommand recoverCommand();
Subcommand reportCommand();
Subcommand rerecordCommand();
Subcommand serveCommand();
Subcommand stateCommand();
Subcommand synctestCommand();
Subcommand truncateCommand();
Subcommand verifyCommand();

std::vector<SubcommandGroup> subcommandsByJob() {
  return {
      {"Record and watch", {recordCommand(), playCommand(), serveCommand(), hostCommand()}},
      {"Look at a replay", {inspectCommand(), stateCommand(), diffCommand(), reportCommand()}},
      {"Test a game", {verifyCommand(), synctestCommand(), exploreCommand(), minimizeCommand()}},
      {"Find the cause", {blameCommand(), debugCommand()}},
      {"Keep a suite up to date",
       {blessCommand(), migrateCommand(), rerecordCommand(), mergeDriverCommand()}},
      {"Change or mend a file",
       {truncateCommand(), editCommand(), convertCommand(), checkCommand(), recoverCommand()}}};
}

std::vector<Subcommand> allSubcommands() {
  std::vector<Subcommand> all;
  for (const SubcommandGroup& group : subcommandsByJob())
    all.insert(all.end(), group.subcommands.begin(), group.subcommands.end());
  return all;
}

Arguments argumentsOf(const Subcommand& subcommand, Action& action, bool& json) {
  Arguments arguments;
  action.declare(arguments);
  if (subcommand.hasJson) arguments.flag("--json", json, "Print one JSON object a line");
  return arguments;
}

}  // namespace replay::cli
