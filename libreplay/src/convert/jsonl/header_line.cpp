#include "convert/jsonl/header_line.h"

#include <fmt/format.h>

#include <algorithm>

#include "container/record_kinds.h"
#include "convert/jsonl/embedded_json.h"
#include "core/limits.h"
#include "core/model_json.h"
#include "core/text.h"
#include "replay/error.h"

namespace replay {
namespace {

constexpr int textVersion = 1;

ModelInfo readModel(const Json& replay, const ReadOptions& options) {
  const Json* name = replay.find("model");
  ModelInfo model{.name = name != nullptr ? name->asExactText() : "", .tickRate = {0, 1}};
  if (const Json* schema = replay.find("commandSchema")) {
    model.commandSchema = readSchema(*schema);
  } else if (auto known = options.builtInModel ? options.builtInModel(model.name) : std::nullopt) {
    model = std::move(*known);
  } else if (options.commandSchema) {
    model.commandSchema = *options.commandSchema;
  } else {
    replay.fail(R"(it has no "commandSchema", and names no built-in model; add )"
                R"("commandSchema":"json", or give )" +
                Message(Remedy::CommandSchema));
  }
  if (const Json* json = replay.find("modelVersion")) model.version = json->asExactText();
  if (const Json* json = replay.find("content")) model.content = json->asExactText();
  if (const Json* json = replay.find("tickRate")) model.tickRate = readTickRate(*json);
  if (const Json* json = replay.find("stateSchema")) model.stateSchema = readSchema(*json);
  return model;
}

// Writes an object. If any key is not UTF-8, writes a list of [key, value] pairs instead.
void writeMetadata(JsonWriter& out, const std::map<std::string, std::string>& metadata) {
  if (std::ranges::all_of(metadata, [](const auto& pair) { return isUtf8(pair.first); })) {
    out.beginObject();
    for (const auto& [key, value] : metadata) out.key(key).exactText(value);
    out.endObject();
    return;
  }
  out.beginArray();
  for (const auto& [key, value] : metadata) {
    out.beginArray().exactText(key).exactText(value).endArray();
  }
  out.endArray();
}

std::map<std::string, std::string> readMetadata(const Json& json) {
  std::map<std::string, std::string> metadata;
  const auto add = [&](std::string key, const Json& value) {
    const bool bare = value.is(Json::Type::Number) || value.is(Json::Type::Bool);
    if (!metadata.emplace(std::move(key), bare ? value.raw() : value.asExactText()).second) {
      value.fail("the key is there twice; keep one");
    }
  };
  if (!json.is(Json::Type::Array)) {
    for (const Json& member : json.asObject()) add(std::string(member.key()), member);
    return metadata;
  }
  for (const Json& pair : json) {
    if (pair.asArray().size() != 2) pair.failExpecting("[key, value]");
    add((*pair.begin()).asExactText(), *++pair.begin());
  }
  return metadata;
}

}  // namespace

void writeHeaderLine(JsonWriter& out, const Header& header, std::int64_t ticks, bool mixedHashes) {
  const ModelInfo& model = header.model;
  out.beginObject().key("replay").beginObject();
  out.key("model").exactText(model.name).member("seed", header.seed).member("ticks", ticks);
  out.member("firstTick", header.firstTick).member("textVersion", textVersion);
  out.member("writtenTicks", ticks).key("modelVersion").exactText(model.version);
  if (!model.content.empty()) out.key("content").exactText(model.content);
  out.key("tickRate").beginArray().value(model.tickRate.ticks).value(model.tickRate.seconds);
  out.endArray().key("sources").beginArray();
  for (const std::string& source : header.sources) out.exactText(source);
  out.endArray();
  JsonDocument scratch;
  if (!header.config.empty()) writeEmbeddedJson(out, "config", header.config, scratch);
  if (!header.metadata.empty()) writeMetadata(out.key("metadata"), header.metadata);
  if (header.startMicroseconds != 0) out.member("startMicroseconds", header.startMicroseconds);
  if (mixedHashes) out.member("mixedHashes", true);
  if (header.startUnknown) out.member("startUnknown", true);
  if (header.startState) out.key("startState").base64(*header.startState);
  if (!header.attachments.empty()) {
    out.key("attachments").beginArray();
    for (const Attachment& attachment : header.attachments) {
      kind::Attachments::write(out.beginObject(), attachment);
      out.endObject();
    }
    out.endArray();
  }
  writeSchema(out.key("commandSchema"), model.commandSchema);
  writeSchema(out.key("stateSchema"), model.stateSchema);
  out.endObject().endObject().endLine();
}

HeaderLine readHeaderLine(const Json& replay, const ReadOptions& options) {
  if (const Json* json = replay.find("textVersion"); json && json->asInteger<int>() > textVersion) {
    throw Error(ErrorCode::Unsupported,
                fmt::format("version {} of the text form is newer than this program's {}; upgrade "
                            "replay",
                            json->numberText(), textVersion));
  }
  replay.expectKeys({"model",
                     "seed",
                     "ticks",
                     "firstTick",
                     "textVersion",
                     "modelVersion",
                     "content",
                     "tickRate",
                     "sources",
                     "config",
                     "configText",
                     "metadata",
                     "startMicroseconds",
                     "startUnknown",
                     "startState",
                     "attachments",
                     "commandSchema",
                     "stateSchema",
                     "writtenTicks",
                     "mixedHashes"});
  HeaderLine line{.header = {.model = readModel(replay, options),
                             .config = readEmbeddedJson(replay, "config").value_or("")}};
  Header& header = line.header;
  if (const Json* json = replay.find("seed")) header.seed = json->asInteger<std::uint64_t>();
  if (const Json* json = replay.find("ticks")) line.ticks = json->asSigned(0, limits::ticks);
  if (const Json* json = replay.find("writtenTicks")) {
    line.writtenTicks = json->asSigned(0, limits::ticks);
  }
  line.isGenerated = replay.find("textVersion") != nullptr &&
                     replay.find("modelVersion") != nullptr &&
                     replay.find("stateSchema") != nullptr;
  if (const Json* json = replay.find("mixedHashes")) line.mixedHashes = json->asBool();
  if (const Json* json = replay.find("firstTick")) {
    header.firstTick.value = json->asSigned(0, limits::firstTick);
  }
  if (const Json* json = replay.find("sources")) {
    for (const Json& source : json->asArray()) header.sources.push_back(source.asExactText());
    line.listsSources = true;
  }
  if (const Json* json = replay.find("metadata")) header.metadata = readMetadata(*json);
  if (const Json* json = replay.find("startMicroseconds")) {
    header.startMicroseconds = json->asSigned(0, limits::startMicroseconds);
  }
  if (const Json* json = replay.find("startUnknown")) header.startUnknown = json->asBool();
  if (const Json* json = replay.find("startState")) header.startState = json->asBase64();
  if (const Json* json = replay.find("attachments")) {
    for (const Json& each : json->asArray()) {
      header.attachments.push_back(
          kind::Attachments::read(each.expectKeys({"attachment", "data"})));
    }
  }
  return line;
}

}  // namespace replay
