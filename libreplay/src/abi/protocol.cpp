#include "abi/protocol.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

#include "core/hash_bytes.h"
#include "core/members.h"
#include "core/model_json.h"
#include "core/parse_number.h"
#include "core/remedy_table.h"
#include "replay/error.h"

namespace replay::protocol {
namespace {

constexpr std::size_t hashDigits = 16;

/// Many languages write null for what they do not have.
const Json* given(const Json& object, std::string_view name) {
  const Json* member = object.find(name);
  return member != nullptr && !member->is(Json::Type::Null) ? member : nullptr;
}

void readRejections(const Json& list, std::size_t commandCount, std::vector<Rejection>& into) {
  for (const Json& each : list.asArray()) {
    const Json& position = each.get("command");
    const auto command = position.asInteger<std::uint32_t>();
    if (command >= commandCount || (!into.empty() && command <= into.back().command)) {
      position.fail("there is no such command, or it is out of order; count from 0 in each tick");
    }
    into.push_back({command, each.get("reason").asExactText()});
  }
}

ChannelHash readChannelHash(const Json& json) {
  if (json.key().empty()) json.fail("a channel needs a name");
  // Many languages print a number in hex without its leading zero.
  const std::string_view digits = json.asString();
  if (digits.empty() ||
      digits.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
    json.failExpecting("a string of hex digits");
  }
  if (digits.size() % 2 == 0) return {std::string(json.key()), json.asHex()};
  return {std::string(json.key()), JsonDocument().parse(fmt::format("\"0{}\"", digits)).asHex()};
}

}  // namespace

void writeGreeting(JsonWriter& out, const Greeting& greeting) {
  const ModelInfo& info = greeting.info;
  out.member("protocol", version).key("name").exactText(info.name);
  out.key("version").exactText(info.version).key("content").exactText(info.content);
  out.key("tickRate").beginArray().value(info.tickRate.ticks).value(info.tickRate.seconds);
  out.endArray().member("binarySaves", greeting.binarySaves);
  if (!greeting.loadsExactly) out.member("loadsExactly", false);
  writeSchema(out.key("commandSchema"), info.commandSchema);
  writeSchema(out.key("stateSchema"), info.stateSchema);
}

Greeting readGreeting(const Json& answer) {
  if (const int spoken = answer.get("protocol").asInteger<int>(); spoken != version) {
    throw Error(ErrorCode::Unsupported,
                fmt::format("it speaks version {} of the protocol, and this program version {}",
                            spoken, version));
  }
  ModelInfo info{.name = answer.get("name").asExactText(),
                 .commandSchema = Schema::json(),
                 .stateSchema = Schema::json()};
  if (const Json* json = given(answer, "version")) info.version = json->asExactText();
  if (const Json* json = given(answer, "content")) info.content = json->asExactText();
  if (const Json* json = given(answer, "tickRate")) info.tickRate = readTickRate(*json);
  if (const Json* json = given(answer, "commandSchema")) info.commandSchema = readSchema(*json);
  if (const Json* json = given(answer, "stateSchema")) info.stateSchema = readSchema(*json);
  const Json* binary = given(answer, "binarySaves");
  const bool binarySaves =
      (binary != nullptr && binary->asBool()) || info.stateSchema != Schema::json();
  const Json* exact = given(answer, "loadsExactly");
  return {std::move(info), binarySaves, exact == nullptr || exact->asBool()};
}

void writeError(JsonWriter& out, const Message& error) {
  out.key("error").exactText(error.text);
  if (error.remedies.empty()) return;
  out.key("remedies").beginArray();
  for (const auto& [remedy, start, size] : error.remedies) {
    out.beginObject()
        .member("remedy", static_cast<int>(remedy))
        .member("start", start)
        .member("size", size)
        .endObject();
  }
  out.endArray();
}

Message readError(const Json& answer) {
  const std::string text = answer.get("error").asExactText();
  const Json* remedies = answer.find("remedies");
  if (remedies == nullptr) return text;
  Message error;
  std::size_t done = 0;
  for (const Json& each : remedies->asArray()) {
    const std::size_t remedy = each.get("remedy").asInteger<std::uint32_t>();
    const std::size_t start = each.get("start").asInteger<std::uint32_t>();
    const std::size_t end = start + each.get("size").asInteger<std::uint32_t>();
    if (remedy >= remedyCount || start < done || end > text.size()) return text;
    error += text.substr(done, start - done) + static_cast<Remedy>(remedy);
    done = end;
  }
  return error + text.substr(done);
}

void writeStack(JsonWriter& out, const Stack& stack) { Members(out).addIfSet("stack", stack); }

Stack readStack(const Json* frames) try {
  Stack stack;
  if (frames != nullptr) readFromJson(*frames, stack);
  return stack;
} catch (const Error&) {
  return {};
}

void writeHash(JsonWriter& out, std::uint64_t hash) { out.key("hash").hex(hashBytes(hash)); }

std::uint64_t readHash(const Json& answer) {
  const Json& json = answer.get("hash");
  const std::string_view digits =
      json.is(Json::Type::String) ? json.asString().substr(0, hashDigits) : "";
  const std::optional<std::uint64_t> hash = parseHex(digits);
  if (!hash) json.failExpecting("a string of hex digits");
  return *hash << 4 * (hashDigits - digits.size());
}

std::uint64_t readHashDigest(const Json& answer) {
  const std::string_view digits = answer.get("hash").asString();
  if (digits.size() == hashDigits) return 0;
  std::array<char, 128> lowerCase;
  std::uint64_t digest = 0;
  for (std::size_t at = 0; at < digits.size(); at += lowerCase.size()) {
    const std::string_view part = digits.substr(at, lowerCase.size());
    // In ASCII this bit is set in digits, and makes a letter small.
    std::ranges::transform(part, lowerCase.begin(), [](char each) { return each | 0x20; });
    digest = XXH3_64bits_withSeed(lowerCase.data(), part.size(), digest);
  }
  return digest;
}

void writeOutput(JsonWriter& out, const StepOutput& output) {
  if (!output.rejections.empty()) {
    out.key("rejections").beginArray();
    for (const Rejection& each : output.rejections) {
      out.beginObject().member("command", each.command).key("reason").exactText(each.reason);
      out.endObject();
    }
    out.endArray();
  }
  if (!output.markers.empty()) {
    out.key("markers").beginArray();
    for (const std::string& marker : output.markers) out.exactText(marker);
    out.endArray();
  }
  if (!output.savedGames.empty()) {
    out.key("savedGames").beginArray();
    for (const SavedGame& each : output.savedGames) {
      out.beginObject().key("slot").exactText(each.slot).key("save").base64(each.save).endObject();
    }
    out.endArray();
  }
  if (!output.hashes.empty()) {
    out.key("hashes").beginObject();
    for (const ChannelHash& each : output.hashes) out.key(each.channel).hex(each.value);
    out.endObject();
  }
  if (output.hashDigest != 0) out.member("hashDigest", output.hashDigest);
  if (!output.brokenInvariant.empty()) out.key("brokenInvariant").exactText(output.brokenInvariant);
}

void readOutput(const Json& answer, std::size_t commandCount, const Schema& saveSchema,
                StepOutput& output) {
  if (const Json* list = given(answer, "rejections")) {
    readRejections(*list, commandCount, output.rejections);
  }
  if (const Json* list = given(answer, "markers")) {
    for (const Json& marker : list->asArray()) output.markers.push_back(marker.asExactText());
  }
  if (const Json* list = given(answer, "savedGames")) {
    for (const Json& each : list->asArray()) {
      output.savedGames.push_back({each.get("slot").asExactText(),
                                   toBuffer(ValueParser(saveSchema).parse(each.get("save")))});
    }
  }
  if (const Json* hashes = given(answer, "hashes")) {
    for (const Json& hash : hashes->asObject()) output.hashes.push_back(readChannelHash(hash));
  }
  // Only `replay host` sends it, for a game that it runs in turn.
  if (const Json* digest = given(answer, "hashDigest"))
    output.hashDigest = digest->asInteger<std::uint64_t>();
  if (const Json* text = given(answer, "brokenInvariant")) {
    output.brokenInvariant = text->asExactText();
  }
}

void writePayload(JsonWriter& out, const Schema& schema, Bytes payload, JsonDocument& scratch) {
  if (schema.encoding() != Schema::Encoding::Json) return writeValue(out, schema, payload);
  // Parsing it also keeps a damaged file's payload from posing as further requests.
  std::string text(scratch.parse(asText(payload)).raw());
  std::ranges::replace_if(
      text, [](char each) { return each == '\n' || each == '\r'; }, ' ');
  out.raw(text);
}

}  // namespace replay::protocol
