#include "cli/subcommand.h"

namespace replay::cli {

// Each is in the file of its name, below subcommands/.
Subcommand blessCommand();
Subcommand checkCommand();
Subcommand convertCommand();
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

std::vector<Subcommand> allSubcommands() {
  // clang-format off
  return {
      recordCommand(),
      inspectCommand(),
      stateCommand(),
      diffCommand(),
      truncateCommand(),
      editCommand(),
      convertCommand(),
      checkCommand(),
      recoverCommand(),
      verifyCommand(),
      synctestCommand(),
      blessCommand(),
      rerecordCommand(),
      mergeDriverCommand(),
      minimizeCommand(),
      exploreCommand(),
      migrateCommand(),
      hostCommand(),
      playCommand(),
      serveCommand(),
      reportCommand(),
  };
  // clang-format on
}

Arguments argumentsOf(const Subcommand& subcommand, Action& action, bool& json) {
  Arguments arguments;
  action.declare(arguments);
  if (subcommand.hasJson) arguments.flag("--json", json, "Print one JSON object a line");
  return arguments;
}

}  // namespace replay::cli
