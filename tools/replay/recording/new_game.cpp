#include "cli/recording/new_game.h"

#include <fmt/format.h>

#include "cli/options/config_file.h"
#include "cli/options/model.h"
#include "core/value_json.h"
#include "sim/states.h"

namespace replay::cli {
namespace {

/// The members of both JSON objects. Where both have one, that of `changes` is taken.
std::string merged(const std::string& config, const std::string& changes) {
  JsonDocument configDocument;
  JsonDocument changesDocument;
  const Json& newer = changesDocument.parse(changes.empty() ? "{}" : changes).asObject();
  JsonWriter out;
  out.beginObject();
  for (const Json& member : configDocument.parse(config.empty() ? "{}" : config).asObject()) {
    if (newer.find(member.key()) == nullptr) writeJson(out.key(member.key()), member);
  }
  for (const Json& member : newer) writeJson(out.key(member.key()), member);
  return out.endObject().text();
}

}  // namespace

void NewGame::declare(Arguments& arguments) {
  arguments.number("--seed", seed, 0, UINT64_MAX, "The game's seed (default: 0)");
  arguments.text("--config", "FILE", configPath, "Overrides of the game's rules");
  arguments.number("--workers", workers, 0, INT32_MAX, "The size of the colony");
  arguments
      .add("--meta", "KEY=VALUE", "A note for the header; may be repeated",
           [this](const std::string& given) {
             const std::size_t equals = given.find('=');
             if (equals == std::string::npos) {
               throw Error(ErrorCode::BadInput, "\"" + given + "\" has no =; write KEY=VALUE");
             }
             metadata[given.substr(0, equals)] = given.substr(equals + 1);
           })
      .repeats = true;
}

Header NewGame::start(Model& model, const Header& base, bool keepsBaseConfig) const {
  Header header{.seed = seed.value_or(base.seed),
                .config = base.config,
                .metadata = metadata,
                .firstTick = base.firstTick,
                .startMicroseconds = base.startMicroseconds,
                .startState = base.startState,
                .startUnknown = base.startUnknown};
  const std::string asSaved = configPath.empty() ? "" : readConfigFile(configPath);
  try {
    if (!configPath.empty()) header.config = tidyConfig(asSaved);
    if (keepsBaseConfig && !base.config.empty()) header.config = merged(base.config, header.config);
    if (workers)
      header.config = merged(header.config, fmt::format(R"({{"workers":{}}})", *workers));
    startModel(model, header);
  } catch (const Error& error) {
    if (configPath.empty() || exitFor(error.code()) != Exit::Trouble) throw;
    // Given the text as it was saved, the model can name the line.
    throw errorFrom([&] { model.start(header.seed, asSaved); }).value_or(error).in(configPath);
  }
  header.model = model.info();
  return header;
}

}  // namespace replay::cli
