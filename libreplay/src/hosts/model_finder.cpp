#include "hosts/model_finder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "abi/server.h"
#include "core/text.h"
#include "hosts/game_process.h"
#include "hosts/libretro/emulator.h"
#include "hosts/plugin_model.h"
#include "hosts/process_model.h"
#include "hosts/script_model.h"
#include "os/child_process.h"
#include "os/own_process.h"
#include "os/paths.h"
#include "os/sanitizers.h"
#include "os/shared_library.h"
#include "os/shell.h"
#include "trace/tracing_model.h"

namespace replay {
namespace {

constexpr std::string_view execPrefix = "exec:";
constexpr std::string_view hostRole = "host ";
constexpr const char* contentVariable = "REPLAY_CONTENT";

using Environment = decltype(ProcessOptions::environment);

/// Adds the whole path of the content, if there is any, since a game may run in another folder.
Environment withContent(Environment environment, const std::string& content) {
  if (content.empty()) return environment;
  if (!os::exists(content)) {
    throw Error(
        ErrorCode::Io, content,
        Message("there is no such file or folder; ") + Remedy::SetContent + " one that exists");
  }
  environment.emplace_back(contentVariable, os::followLinks(content));
  return environment;
}

/// Playback would refuse the ROM too, but could not name its file.
void requireRom(const ModelInfo& recorded, const std::string& path) {
  if (!recorded.name.starts_with(libretro::prefix) || recorded.content.empty()) return;
  const std::string found = libretro::fingerprintOf(asBytes(os::readFile(path)));
  if (found == recorded.content) return;
  throw Error(ErrorCode::Incompatible, path,
              fmt::format("it is not the ROM that the replay was recorded with ({}, not {}); ",
                          found, recorded.content) +
                  Remedy::SetContent + " that one, or " + Remedy::ForceModel + " to try anyway");
}

/// The model that would run `name`, if that is a script, a program or a whole command.
std::optional<std::string> modelThatRuns(const std::string& name) {
  constexpr auto starts =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"js", "node:"},
                                                                    {"mjs", "node:"},
                                                                    {"cjs", "node:"},
                                                                    {"ts", "node:"},
                                                                    {"html", "chromium:"},
                                                                    {"py", "exec:python3 "},
                                                                    {"lua", "exec:luajit "},
                                                                    {"sh", "exec:sh "}});
  const std::string kind = os::extensionOf(name);
  const bool isFile = os::isRegularFile(name);
  if (kind == os::sharedLibrarySuffix.substr(1)) return std::nullopt;
  if (!isFile && name.find(' ') < name.find_first_of("/\\")) return std::string(execPrefix) + name;
  for (const auto& [extension, start] : starts) {
    if (kind == extension)
      return std::string(start) + (start.starts_with(execPrefix) ? os::shellWord(name) : name);
  }
  // With a folder in its name, a file may be a plug-in. Loading it will tell.
  if (!isFile || (os::namesSharedLibrary(name) && kind != "exe")) return std::nullopt;
  return std::string(execPrefix) + os::shellWord(os::namesSharedLibrary(name) ? name : "./" + name);
}

}  // namespace

bool isCommand(const std::string& name) {
  return name.starts_with(execPrefix) || ScriptModel::named(name);
}

std::string commandOf(const std::string& name) {
  const std::optional<ScriptModel> script = ScriptModel::named(name);
  return script ? script->command() : name.substr(execPrefix.size());
}

bool runsInOwnProcess(const std::string& name) {
  return isCommand(name) || name.starts_with(libretro::prefix);
}

bool isPluginPath(const std::string& name) {
  return !runsInOwnProcess(name) && os::namesSharedLibrary(name);
}

std::string modelIn(const std::string& folder, const std::string& name) {
  if (os::normalPath(folder) == ".") return name;
  if (const auto script = ScriptModel::named(name))
    return ScriptModel{script->engine, os::joinPath(folder, script->path)}.name();
  if (isCommand(name))
    return std::string(execPrefix) + os::inFolder(folder, name.substr(execPrefix.size()));
  const std::size_t pathStart = name.starts_with(libretro::prefix) ? libretro::prefix.size() : 0;
  const std::string path = name.substr(pathStart);
  if (!os::namesSharedLibrary(path)) return name;
  return name.substr(0, pathStart) + os::joinPath(folder, path);
}

const ModelFactory* ModelFinder::builtIn(std::string_view name) const {
  const auto found = std::ranges::find(builtIn_, name, &ModelFactory::name);
  return found == builtIn_.end() ? nullptr : &*found;
}

std::optional<ModelInfo> ModelFinder::builtInInfo(std::string_view name) const {
  const ModelFactory* factory = builtIn(name);
  return factory != nullptr ? std::optional(factory->create()->info()) : std::nullopt;
}

ModelFactory ModelFinder::named(const std::string& name) const {
  if (const ModelFactory* factory = builtIn(name)) return *factory;
  if (name.starts_with(libretro::prefix)) {
    if (choice_.content.empty()) {
      throw Error(ErrorCode::BadInput, name + " needs a ROM; " + Remedy::AddContent);
    }
    return libretro::factory(name.substr(libretro::prefix.size()), choice_.content, os::ownProgram,
                             {.timeout = choice_.timeout,
                              .shouldStop = shouldStop,
                              .startTimeout = choice_.startTimeout,
                              .monitor = monitor});
  }
  if (isCommand(name)) return kept(name, nullptr);
  if (const std::optional<std::string> meant = modelThatRuns(name))
    throw Error(ErrorCode::BadInput, name, "say how it is to run, as in " + os::shellWord(*meant));
  if (isPluginPath(name)) {
    if (!isolatesPlugins && plugins_.contains(name)) return plugins_.at(name);
    ModelFactory hosted = inNewProcess(name);
    if (isolatesPlugins || !os::sanitizerEnvironment(name).empty()) return hosted;
    for (const auto& [variable, value] : withContent({}, choice_.content))
      os::setEnvironmentVariable(variable, value);
    return plugins_.emplace(name, pluginFactory(name, hosted.create)).first->second;
  }
  std::vector<std::string_view> names;
  names.reserve(builtIn_.size());
  for (const ModelFactory& factory : builtIn_) names.push_back(factory.name);
  throw Error(
      ErrorCode::BadInput,
      fmt::format(
          "there is no model \"{}\"; {} (a game of your own "
          "is ./PLUGIN.so, exec:COMMAND, node:FILE, chromium:FILE, firefox:FILE or libretro:CORE)",
          name, suggestName(name, names)));
}

ModelFactory ModelFinder::kept(const std::string& name,
                               std::shared_ptr<ProcessKeeper> keeper) const {
  return commandFactory(commandOf(name),
                        {.name = name,
                         .timeout = choice_.timeout,
                         .shouldStop = shouldStop,
                         .startTimeout = choice_.startTimeout,
                         .keeper = std::move(keeper),
                         .monitor = monitor,
                         .environment = withContent(environment, choice_.content)});
}

ModelFactory ModelFinder::inNewProcess(const std::string& name) const {
  if (builtIn(name) == nullptr && !isPluginPath(name)) return named(name);
  const ProcessOptions options{
      .name = name,
      .timeout = choice_.timeout,
      .role = std::string(hostRole) + name,
      .shouldStop = shouldStop,
      .startTimeout = choice_.startTimeout,
      .monitor = monitor,
      .environment = withContent(os::sanitizerEnvironment(name), choice_.content)};
  return {name, [options] { return createProcessModel(options); }};
}

ModelFactory ModelFinder::inFreshState(const std::string& name) const {
  const std::optional<ScriptModel> script = ScriptModel::named(name);
  if (!script || !script->isBrowser()) return inNewProcess(name);
  const auto keeper = std::make_shared<ProcessKeeper>();
  return {name, [keeper, browser = kept(name, keeper)] {
            keeper->retire();
            return browser.create();
          }};
}

std::optional<ModelFactory> ModelFinder::find(const Header& header) const {
  if (choice_.name.starts_with(libretro::prefix) && !choice_.content.empty() && !forceModel_) {
    requireRom(header.model, choice_.content);
  }
  if (!choice_.name.empty()) return named(choice_.name);
  const ModelFactory* factory = builtIn(header.model.name);
  return factory != nullptr ? std::optional(*factory) : std::nullopt;
}

ModelFactory ModelFinder::require(const RecordReader& replay) const {
  if (auto factory = find(replay.header())) return std::move(*factory);
  throw Error(ErrorCode::Incompatible, replay.name(),
              fmt::format("its model \"{}\" is not built in; ", replay.header().model.name) +
                  Remedy::NameModel);
}

ModelFactory ModelFinder::chosenOrDefault() const {
  if (!choice_.name.empty()) return named(choice_.name);
  if (!builtIn_.empty()) return builtIn_.front();
  throw Error(ErrorCode::BadInput, Message("no model is built in; ") + Remedy::NameModel);
}

bool serveIfHost(const std::string& role, const std::vector<ModelFactory>& builtIn) {
  if (!role.starts_with(hostRole)) return false;
  ModelFinder finder(builtIn, {role.substr(hostRole.size())});
  finder.isolatesPlugins = false;
  os::ClaimedStreams streams;
  serveModel([&] { return withTracing(finder.chosenOrDefault().create()); },
             std::move(streams.input), *streams.output);
  return true;
}

}  // namespace replay
