#include "record/new_game.h"

#include <fmt/format.h>

#include "core/byte_order_mark.h"
#include "core/error_from.h"
#include "core/value_json.h"
#include "os/file.h"
#include "sim/engine.h"
#include "sim/states.h"

namespace replay {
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

std::string tidyConfig(std::string text) {
  JsonDocument document;
  const Json* json = document.tryParse(text);
  if (json == nullptr) return text;
  JsonWriter out;
  writeJson(out, *json);
  return out.text();
}

std::string readConfigText(const std::string& path) {
  std::string text = os::readFileOrStandardInput(path);
  // A blank file is most likely a failed redirection, and must not pass for "no overrides".
  if (withoutByteOrderMark(text).find_first_not_of(" \t\r\n") == std::string_view::npos) {
    throw Error(ErrorCode::BadInput, path,
                "the config is empty; for one with no overrides, write {} in it");
  }
  return text;
}

}  // namespace

std::string readConfig(const std::string& path) { return tidyConfig(readConfigText(path)); }

Header NewGame::start(Model& model, const Header& base, bool keepsBaseConfig) const {
  Header header{.seed = seed.value_or(base.seed),
                .config = base.config,
                .metadata = metadata,
                .firstTick = base.firstTick,
                .startMicroseconds = base.startMicroseconds,
                .startState = base.startState,
                .startUnknown = base.startUnknown};
  const std::string asSaved = configPath.empty() ? "" : readConfigText(configPath);
  try {
    if (!configPath.empty()) header.config = tidyConfig(asSaved);
    if (keepsBaseConfig && !base.config.empty()) header.config = merged(base.config, header.config);
    if (workers)
      header.config = merged(header.config, fmt::format(R"({{"workers":{}}})", *workers));
    startModel(model, header);
  } catch (const Error& error) {
    const ErrorCode code = error.code();
    if (configPath.empty() || code == ErrorCode::Crashed || code == ErrorCode::Timeout) throw;
    // Given the text as it was saved, the model can name the line.
    throw errorFrom([&] { model.start(header.seed, asSaved); }).value_or(error).in(configPath);
  }
  header.model = model.info();
  noteEngine(header, model);
  return header;
}

}  // namespace replay
