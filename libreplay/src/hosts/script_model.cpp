#include "hosts/script_model.h"

#include <fmt/format.h>

#include <array>

#include "os/paths.h"
#include "os/shell.h"
#include "replay/error.h"
#include "sim/engine.h"

namespace replay {
namespace {

struct ScriptEngine {
  std::string_view prefix;
  std::string_view family;
};

constexpr std::array<ScriptEngine, 3> scriptEngines = {
    {{"node", "Node"}, {"chromium", "Chromium"}, {"firefox", "Firefox"}}};

// The launcher must be that of the package which the game itself imports.
constexpr std::string_view findLauncher =
    "let file;"
    "try{file=require('module').createRequire(path.resolve(process.argv[2]))"
    ".resolve('libreplay/launch')}"
    "catch{console.log(JSON.stringify({protocol:1,"
    "error:'its folder lacks the npm package libreplay; install that with npm'}))}"
    "if(file)import(url.pathToFileURL(file))";

}  // namespace

std::optional<ScriptModel> ScriptModel::named(const std::string& name) {
  for (const auto& [prefix, family] : scriptEngines) {
    if (name.starts_with(fmt::format("{}:", prefix)))
      return ScriptModel{std::string(prefix), name.substr(prefix.size() + 1)};
  }
  return std::nullopt;
}

std::string ScriptModel::command() const {
  if (!os::isRegularFile(path)) {
    throw Error(ErrorCode::BadInput, name(),
                fmt::format("there is no such file; name the game's module{}",
                            isBrowser() ? " or page" : ""));
  }
  return fmt::format("node -e {} -- {} {}", os::shellWord(findLauncher), engine,
                     os::shellWord(path));
}

std::optional<std::string> modelInEngine(const std::string& model, const std::string& engine) {
  for (const auto& [prefix, family] : scriptEngines) {
    if (family != familyOfEngine(engine)) continue;
    const std::optional<ScriptModel> script = ScriptModel::named(model);
    ScriptModel other{std::string(prefix), script ? script->path : "GAME.js"};
    if (!other.isBrowser() && os::extensionOf(other.path).starts_with("htm"))
      other.path = "GAME.js";
    const std::string lastWord = model.substr(model.rfind(' ') + 1);
    if (!script && os::extensionOf(lastWord).ends_with("js") && os::isRegularFile(lastWord))
      other.path = lastWord;
    return other.name();
  }
  return std::nullopt;
}

}  // namespace replay
