#include "suite/trees.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "core/error_from.h"
#include "os/own_process.h"
#include "os/paths.h"
#include "os/shell.h"
#include "suite/game_files.h"

namespace replay {
namespace {

/// The ways in which a command may name `folder` from anywhere.
std::vector<std::string> spellingsOf(const std::string& folder) {
  std::vector<std::string> spellings = {folder};
  // The user's shell may have reached it through a link.
  if (const std::string here = os::environmentVariable("PWD").value_or(""); !here.empty()) {
    const std::string typed =
        os::normalPath(os::joinPath(here, os::relativePath(folder, os::followLinks("."))));
    if (os::followLinks(typed) == folder) spellings.insert(spellings.begin(), typed);
  }
  const std::string home = os::environmentVariable("HOME").value_or("");
  if (!home.empty() && os::isWithin(folder, home) && !os::isSameFile(folder, home)) {
    for (const char* start : {"~/", "$HOME/", "${HOME}/"})
      spellings.push_back(start + os::relativePath(folder, os::followLinks(home)));
  }
  return spellings;
}

/// Whether a path in `command` can end before the character at `at`.
bool isBoundary(std::string_view command, std::size_t at) {
  return at >= command.size() ||
         std::string_view(" \t\n\"':;=&|()<>,").find(command[at]) != std::string_view::npos;
}

/// Whether a file below `tree` is a tool or a tool's setting, and so no part of the game. Such are
/// Replay itself, installed packages, and whatever is hidden.
bool isTooling(const std::string& path, const std::string& tree) {
  if (os::isSameFile(path, os::ownPath()) || os::fileNameOf(path).starts_with("libreplay."))
    return true;
  for (std::string each = path; each.size() > tree.size(); each = os::folderOf(each)) {
    const std::string name = os::fileNameOf(each);
    if (name.starts_with('.') || name == "node_modules" || os::exists(each + "/pyvenv.cfg") ||
        os::exists(each + "/conda-meta"))
      return true;
  }
  return false;
}

}  // namespace

std::string Trees::moved(const std::string& path) const {
  const std::string whole = os::followLinks(os::normalPath(path));
  if (os::isWithin(whole, own))
    return os::normalPath(os::joinPath(checkout, os::relativePath(whole, own)));
  throw Error(ErrorCode::BadInput,
              fmt::format("{} is not in the repository, so no revision has another version of "
                          "it; name a model that is built there",
                          whole));
}

std::string Trees::movedCommand(const std::string& command) const {
  const std::vector<std::string> spellings = spellingsOf(own);
  std::string result;
  for (std::size_t at = 0; at < command.size();) {
    const auto found = std::ranges::find_if(spellings, [&](const std::string& spelling) {
      const std::size_t end = at + spelling.size();
      return command.compare(at, spelling.size(), spelling) == 0 &&
             (isBoundary(command, end) || command[end] == '/');
    });
    result += found == spellings.end() ? command.substr(at, 1) : checkout;
    at += found == spellings.end() ? 1 : found->size();
  }
  for (const char* name :
       {"PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "NODE_PATH", "MONO_PATH", "CLASSPATH"}) {
    std::vector<std::string> folders;
    std::istringstream entries(os::environmentVariable(name).value_or(""));
    for (std::string entry; std::getline(entries, entry, os::searchPathSeparator);) {
      const bool isWhole = !entry.empty() && os::joinPath(own, entry) == os::joinPath("", entry);
      if (isWhole && !errorFrom([&] { entry = moved(entry); })) folders.push_back(entry);
    }
    if (folders.empty()) continue;
    const std::string separator(1, os::searchPathSeparator);
    result = os::withFirstInPath(name, fmt::format("{}", fmt::join(folders, separator)), result);
  }
  return result;
}

bool Trees::checkApart(const ModelChoice& game) const {
  const GameFiles files(game);
  bool readsCheckout = false;
  for (const std::string& path : files.paths) {
    // Both builds are given the same content.
    if (path.starts_with(checkout + "/.git/") ||
        (!game.content.empty() && os::isWithin(path, game.content))) {
      continue;
    }
    if (path.starts_with(checkout + "/")) {
      readsCheckout = readsCheckout || !os::fileNameOf(path).starts_with('.');
    } else if (path.starts_with(own + "/") && !isTooling(path, own)) {
      throw Error(
          ErrorCode::BadInput,
          fmt::format("its game reads {} from your own tree, and so would be compared with itself; "
                      "make the model find that by a relative path, and not by a whole path or an "
                      "editable install (for Python, as in exec:PYTHONPATH=src python3 game.py)",
                      os::relativePath(path, own)));
    }
  }
  if (files.hasAnswered && !readsCheckout) {
    throw Error(ErrorCode::BadInput,
                "its game reads no file of that revision, and so would be compared with itself; "
                "name a model that is in the repository, and not an installed copy");
  }
  return !files.paths.empty();
}

}  // namespace replay
