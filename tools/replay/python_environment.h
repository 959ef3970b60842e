#pragma once

#include "os/own_process.h"
#include "os/paths.h"
#include "os/shell.h"

namespace replay::cli {

/// Activates the virtual environment in which pip has installed this program, unless one is active.
/// Then `exec:python3 game.py` runs the Python that has the package and the game's dependencies.
inline void activateOwnPythonEnvironment() {
  const std::string programs = os::folderOf(os::ownPath());
  const std::string environment = os::folderOf(programs);
  const std::optional<std::string> path = os::environmentVariable("PATH");
  if (!os::environmentVariable("VIRTUAL_ENV").value_or("").empty() ||
      !os::exists(os::joinPath(environment, "pyvenv.cfg"))) {
    return;
  }
  os::setEnvironmentVariable("VIRTUAL_ENV", environment);
  os::setEnvironmentVariable("PATH", path ? programs + os::searchPathSeparator + *path : programs);
}

}  // namespace replay::cli
