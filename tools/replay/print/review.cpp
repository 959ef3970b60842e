#include "cli/print/review.h"

#include <fmt/format.h>

#include "cli/print/remedies.h"
#include "cli/print/words.h"
#include "core/error_from.h"
#include "core/text.h"
#include "core/value_json.h"
#include "sim/states.h"
#include "verify/rejected_share.h"

namespace replay::cli {
namespace {

/// Lists hold most of a state, so only their lengths are shown.
void addOutcome(const Json& value, const std::string& path, std::vector<std::string>& lines) {
  constexpr std::size_t mostLines = 100;
  constexpr std::size_t mostMembers = 32;
  if (lines.size() >= mostLines) return;
  if (value.is(Json::Type::Object) && (path.empty() || value.size() <= mostMembers)) {
    for (const Json& member : value)
      addOutcome(member, fmt::format("{}{}{}", path, path.empty() ? "" : ".", member.key()), lines);
  } else if (value.is(Json::Type::Array) || value.is(Json::Type::Object)) {
    lines.push_back(fmt::format("count({}) = {}", path.empty() ? "value" : path, value.size()));
  } else {
    lines.push_back(fmt::format("{} = {}", path.empty() ? "value" : path, shortened(value.raw())));
  }
}

void printOutcome(Console& console, const Schema& schema, Bytes state) {
  if (schema.encoding() == Schema::Encoding::Raw) return;
  std::vector<std::string> lines;
  const std::optional<Error> error = errorFrom([&] {
    JsonWriter text;
    writeValue(text, schema, state, JsonStyle::Filled);
    addOutcome(JsonDocument().parse(text.text()), "", lines);
  });
  if (error) lines = {fmt::format("the state cannot be read: {}", forUser(error->message()))};
  for (const std::string& line : lines) console.line("at the end  " + line);
}

void printSetup(Console& console, const Header& header) {
  console.line(fmt::format("model {}", header.model.name));
  if (!header.model.content.empty()) console.line("content " + header.model.content);
  console.line(fmt::format("seed {}", header.seed));
  if (!header.config.empty()) console.line("config " + header.config);
  if (header.startState)
    console.line(fmt::format("starts from a saved state, at tick {}", header.firstTick.value));
  for (const auto& [key, value] : header.metadata)
    console.line(fmt::format("metadata {} = {}", key, value));
}

}  // namespace

void printForReview(Console& console, RecordReader& reader) {
  const Header& header = reader.header();
  printSetup(console, header);
  RejectedShare share;
  std::int64_t ticks = 0;
  std::string lastHash;
  std::optional<Buffer> lastState;
  ValueTexts textOf;
  while (const TickRecord* record = reader.next()) {
    ++ticks;
    share.add(record->rejections.size(), record->commands.size());
    for (std::size_t position = 0; position < record->commands.size(); ++position) {
      const Command& command = record->commands[position];
      console.line(formatCommand(header.model.commandSchema, record->tick,
                                 reader.sources()[command.source], command.payload,
                                 rejectionOf(*record, position), textOf));
    }
    for (const Marker& marker : record->markers)
      console.line(fmt::format("tick {}  marker  {}", record->tick.value, marker.name));
    if (const Hash* hash = defaultHashOf(*record)) lastHash = toHex(hash->value);
    lastState.reset();
    if (record->keyframe != nullptr) lastState = toBuffer(record->keyframe->viewOrSave());
  }
  console.line(fmt::format("{}, {}, {} rejected", counted(ticks, "tick"),
                           counted(share.commands, "command"), share.rejected));
  if (lastState) printOutcome(console, header.model.stateSchema, *lastState);
  if (!lastHash.empty()) console.line("last hash " + lastHash);
}

}  // namespace replay::cli
