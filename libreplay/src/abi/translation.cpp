#include "abi/translation.h"

#include <fmt/format.h>

#include "core/model_json.h"
#include "replay/error.h"

namespace replay {
namespace {

std::string textFor(const Schema& schema) {
  if (schema.encoding() != Schema::Encoding::Struct) return std::string(schema.name());
  JsonWriter out;
  writeSchema(out, schema);
  return out.text();
}

}  // namespace

void requireAbiVersion(std::uint32_t version, const std::string& who) {
  if (version == REPLAY_ABI_VERSION) return;
  throw Error(
      ErrorCode::Unsupported,
      fmt::format("{} has ABI version {}, and this release of Replay has version {}; rebuild "
                  "it with this release's replay.h, and give REPLAY_ABI_VERSION",
                  who, version, REPLAY_ABI_VERSION));
}

Schema schemaFrom(const char* field, const std::string& text) try {
  if (text.empty() || text == "raw") return {};
  if (text == "json") return Schema::json();
  if (text == "packed") return Schema::packed();
  if (text.find('{') == std::string::npos) {
    throw Error(ErrorCode::BadInput,
                fmt::format(R"("{}" is no schema; use "json" or "raw")", text));
  }
  return readSchema(JsonDocument().parse(text));
} catch (const Error& error) {
  throw error.at(field);
}

ModelInfo fromC(const replay_info& info) {
  const bool hasRate = info.ticks != 0 || info.seconds != 0;
  return {.name = info.name != nullptr ? info.name : "game",
          .version = textOf(info.version),
          .content = textOf(info.content),
          .tickRate = hasRate ? TickRate{info.ticks, std::max(info.seconds, 1U)} : TickRate(),
          .commandSchema = schemaFrom("command_schema", textOf(info.command_schema)),
          .stateSchema = schemaFrom("state_schema", textOf(info.state_schema))};
}

replay_info InfoForC::operator()(ModelInfo info) {
  info_ = std::move(info);
  commandSchema_ = textFor(info_.commandSchema);
  stateSchema_ = textFor(info_.stateSchema);
  return {info_.name.c_str(),   info_.version.c_str(),  info_.content.c_str(),
          info_.tickRate.ticks, info_.tickRate.seconds, commandSchema_.c_str(),
          stateSchema_.c_str()};
}

void TickForC::listCommands(const StepInput& input) {
  commands_.clear();
  texts_.clear();
  for (const Command& command : input.commands) {
    commands_.push_back(
        {input.sources[command.source].c_str(), command.payload.data(), command.payload.size()});
    if (isJson_) texts_.append(asText(command.payload)).push_back('\0');
  }
  if (isJson_) {
    const char* text = texts_.data();
    for (replay_command& command : commands_) {
      command.payload = text;
      text += command.size + 1;
    }
  }
  tick_.commands = commands_.data();
  tick_.command_count = commands_.size();
}

}  // namespace replay
