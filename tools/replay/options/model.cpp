#include "cli/options/model.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "cli/options/config_file.h"
#include "core/text.h"
#include "core/value_json.h"
#include "hosts/libretro/emulator.h"
#include "hosts/plugin_model.h"
#include "hosts/process_model.h"
#include "os/child_process.h"
#include "os/file.h"

namespace replay::cli {
namespace {

constexpr std::string_view execPrefix = "exec:";

std::chrono::milliseconds parseSeconds(const std::string& given) {
  double seconds = 0;
  const char* end = given.data() + given.size();
  const auto [rest, error] = std::from_chars(given.data(), end, seconds);
  if (error != std::errc{} || rest != end || !(seconds >= 0 && seconds <= 1e6)) {
    throw Error(
        ErrorCode::BadInput,
        fmt::format("\"{}\" is not a number of seconds; write one such as 30 or 0.5", given));
  }
  return std::chrono::milliseconds(static_cast<std::int64_t>(std::ceil(seconds * 1000)));
}

/// Playback would refuse it too, but knows only the fingerprints.
void requireRom(const ModelInfo& recorded, const std::string& path) {
  if (!recorded.name.starts_with(libretro::prefix) || recorded.content.empty()) return;
  const std::string found = libretro::fingerprintOf(asBytes(os::readFile(path)));
  if (found == recorded.content) return;
  throw Error(ErrorCode::Incompatible,
              fmt::format("{}: it is not the ROM that the replay was recorded with ({}, not {}); "
                          "give --content that one, or pass --force-model to try anyway",
                          path, found, recorded.content));
}

}  // namespace

void ModelOptions::declare(Arguments& arguments) {
  arguments.text("--model", "MODEL", name,
                 "The game: a built-in name, a plug-in's path, exec:COMMAND or libretro:CORE");
  arguments.text("--content", "FILE", content, "The ROM for a libretro core");
  arguments.add("--timeout", "SECONDS",
                "How long the game may take over one tick; 0 for no limit (default: 60)",
                [this](const std::string& given) { timeout = parseSeconds(given); });
  arguments.flag("--force-model", playback.forceModel,
                 "Run it even on a replay of another model or content");
}

void ModelOptions::declareConfig(Arguments& arguments) {
  arguments.add(
      "--config", "FILE", "Use this config in place of the replay's",
      [this](const std::string& path) { playback.config = tidyConfig(readConfigFile(path)); });
}

ModelFactory ModelOptions::named(const Context& context, const std::string& given) const {
  if (const ModelFactory* factory = context.builtIn(given)) return *factory;
  if (given.starts_with(libretro::prefix)) {
    if (content.empty())
      throw Error(ErrorCode::BadInput, given + " needs a ROM; add --content FILE");
    return libretro::factory(given.substr(libretro::prefix.size()), content, os::ownProgram,
                             timeout);
  }
  if (given.starts_with(execPrefix)) {
    return commandFactory(given.substr(execPrefix.size()), timeout);
  }
  if (given.find('/') != std::string::npos || given.ends_with(".so")) {
    const auto isolated = [given, limit = timeout] {
      return createProcessModel({given, {os::ownProgram, "host", "--model", given}, limit});
    };
    // Loading it here too names a wrong version or a missing symbol best.
    ModelFactory factory = pluginFactory(given, isolated);
    return isolatesPlugins ? ModelFactory{factory.name, isolated} : factory;
  }
  std::vector<std::string_view> names;
  for (const ModelFactory& factory : context.builtInModels) names.push_back(factory.name);
  throw Error(ErrorCode::BadInput, fmt::format("there is no model \"{}\"; {} (a game of your own "
                                               "is ./PLUGIN.so, exec:COMMAND or libretro:CORE)",
                                               given, suggestName(given, names)));
}

std::optional<ModelFactory> ModelOptions::find(const Context& context, const Header& header) const {
  if (name.starts_with(libretro::prefix) && !content.empty() && !playback.forceModel) {
    requireRom(header.model, content);
  }
  if (!name.empty()) return named(context, name);
  const ModelFactory* factory = context.builtIn(header.model.name);
  return factory != nullptr ? std::optional(*factory) : std::nullopt;
}

ModelFactory ModelOptions::require(const Context& context, const RecordReader& replay) const {
  if (auto factory = find(context, replay.header())) return std::move(*factory);
  throw Error(ErrorCode::Incompatible,
              fmt::format("{}: its model \"{}\" is not built in; name the game with --model",
                          replay.name(), replay.header().model.name));
}

ModelFactory ModelOptions::chosenOrDefault(const Context& context) const {
  if (!content.empty() && !name.starts_with(libretro::prefix)) {
    throw Error(ErrorCode::BadInput, "--content is for an emulator; add --model libretro:CORE");
  }
  if (!name.empty()) return named(context, name);
  if (!context.builtInModels.empty()) return context.builtInModels.front();
  throw Error(ErrorCode::BadInput, "no model is built in; name the game with --model");
}

std::string tidyConfig(std::string text) {
  JsonDocument document;
  const Json* json = document.tryParse(text);
  if (json == nullptr) return text;
  JsonWriter out;
  writeJson(out, *json);
  return out.text();
}

}  // namespace replay::cli
