#include "cli/options/model.h"

#include <fmt/core.h>

#include "cli/options/input.h"
#include "core/text.h"
#include "core/value_json.h"

namespace replay::cli {

void ModelOptions::declare(Arguments& arguments) {
  arguments.text("--model", "MODEL", name, "The game to run (default: the built-in one)");
  arguments.flag("--force-model", playback.forceModel,
                 "Run it even on a replay of another model or content");
}

void ModelOptions::declareConfig(Arguments& arguments) {
  arguments.add("--config", "FILE", "Use this config in place of the replay's",
                [this](const std::string& path) { playback.config = tidyConfig(readWhole(path)); });
}

ModelFactory ModelOptions::named(const Context& context, const std::string& given) const {
  if (const ModelFactory* factory = context.builtIn(given)) return *factory;
  std::vector<std::string_view> names;
  for (const ModelFactory& factory : context.builtInModels) names.push_back(factory.name);
  throw Error(ErrorCode::BadInput,
              fmt::format("there is no model \"{}\"; {}", given, suggestName(given, names)));
}

std::optional<ModelFactory> ModelOptions::find(const Context& context, const Header& header) const {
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
