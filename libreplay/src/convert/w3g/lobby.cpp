#include "convert/w3g/lobby.h"

#include <fmt/format.h>

#include "convert/byte_reader.h"
#include "convert/w3g/profiles.h"
#include "core/json_writer.h"
#include "replay/error.h"

namespace replay::w3g {
namespace {

constexpr std::uint8_t hostRecord = 0x00;
constexpr std::uint8_t playerRecord = 0x16;
constexpr std::uint8_t slotsRecord = 0x19;
/// The size of the slots record, not counting the slots themselves.
constexpr std::size_t slotsOverhead = 7;

/// A member of the config, and how the file holds it.
struct LobbyField {
  enum Form { Byte = 1, Word = 2, Long = 4, Text, CountedBytes, RemainingBytes };

  std::string_view name;
  Form form = Byte;  ///< For a number, this is its width.
};
using LobbyFields = std::span<const LobbyField>;
using enum LobbyField::Form;

constexpr LobbyField lobbyStart[] = {{"lobbyTag", Long}};
constexpr LobbyField playerFields[] = {
    {"id"}, {"name", Text}, {"data", CountedBytes}, {"tag", Long}};
/// The host's record has no tag.
constexpr LobbyFields hostFields = LobbyFields(playerFields).first(3);
constexpr LobbyField nameFields[] = {{"gameName", Text}, {"password", Text}};
constexpr LobbyField settingsFields[] = {
    {"settings", Long},  {"reserved"},          {"mapWidth", Word},
    {"mapHeight", Word}, {"mapChecksum", Long}, {"map", Text},
    {"creator", Text},   {"saveName", Text},    {"mapSha1", RemainingBytes}};
constexpr LobbyField gameFields[] = {{"capacity", Long}, {"gameType", Long}, {"language", Long}};
/// Early patches lack the last one or two of these fields.
constexpr LobbyField slotFields[] = {{"player"}, {"download"}, {"status"},  {"computer"}, {"team"},
                                     {"colour"}, {"race"},     {"aiLevel"}, {"handicap"}};
constexpr LobbyField lobbyEnd[] = {{"selectMode"}, {"startPositions"}};

JsonWriter& readFields(ByteReader& in, JsonWriter& out, LobbyFields fields) {
  for (const auto [name, form] : fields) {
    if (form == Text) {
      out.key(name).exactText(in.text());
    } else if (form == CountedBytes || form == RemainingBytes) {
      out.key(name).hex(in.take(form == CountedBytes ? in.u8() : in.left()));
    } else {
      out.member(name, in.number(form));
    }
  }
  return out;
}

void writeFields(Buffer& out, const Json& holder, LobbyFields fields) {
  for (const auto [name, form] : fields) {
    const Json& json = holder.get(name);
    if (form == Text) {
      const std::string text = json.asExactText();
      if (text.find('\0') != std::string::npos) json.failExpecting("text with no zero byte");
      appendBytes(out, asBytes(text + '\0'));
    } else if (form == CountedBytes || form == RemainingBytes) {
      const Buffer data = json.asHex();
      if (form == CountedBytes && data.size() > UINT8_MAX) json.failExpecting("at most 255 bytes");
      if (form == CountedBytes) out.push_back(data.size());
      appendBytes(out, data);
    } else {
      appendNumber(out, json.asUnsigned((std::uint64_t{1} << 8 * form) - 1), form);
    }
  }
}

/// The settings are encoded so that they contain no zero byte. Every eighth byte is a mask that
/// holds the lowest bits of the seven bytes after it.
Buffer decodeSettings(Bytes encoded) {
  Buffer plain;
  for (std::size_t i = 0; i < encoded.size(); ++i) {
    if (i % 8 != 0) plain.push_back((encoded[i] & ~1) | (encoded[i - i % 8] >> i % 8 & 1));
  }
  return plain;
}

Buffer encodeSettings(Bytes plain) {
  Buffer encoded;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    if (i % 7 == 0) encoded.push_back(1);
    encoded[i / 7 * 8] |= (plain[i] & 1) << (i % 7 + 1);
    encoded.push_back(plain[i] | 1);
  }
  return encoded;
}

class LobbyReader {
 public:
  explicit LobbyReader(Bytes payload) : in_(payload) {}

  std::optional<Lobby> read(const FileHeader& header) {
    out_.beginObject();
    if (!header.product.empty()) out_.key("product").exactText(header.product);
    out_.member("version", header.version.number).member("build", header.version.build);
    if (header.version.renumbered) out_.member("renumbered", true);
    out_.member("flags", header.flags);
    readFields(in_, out_, lobbyStart);
    expect(hostRecord, "host");
    JsonWriter players;
    readFields(in_, players.beginArray().beginObject(), hostFields).endObject();
    readFields(in_, out_, nameFields);
    const Buffer plain = decodeSettings(asBytes(in_.text()));
    ByteReader settings(plain);
    readFields(settings, out_, settingsFields);
    readFields(in_, out_, gameFields);
    while (nextIs(playerRecord)) {
      in_.u8();
      readFields(in_, players.beginObject(), playerFields).endObject();
    }
    out_.key("players").raw(players.endArray().text());
    Lobby lobby{.profiles = readProfiles()};
    readSlots();
    lobby.seed = in_.u32();
    readFields(in_, out_, lobbyEnd);
    lobby.config = out_.endObject().text();
    lobby.bytes = in_.offset();
    return in_.overran() ? std::nullopt : std::optional(std::move(lobby));
  }

 private:
  [[nodiscard]] bool nextIs(std::uint8_t id) const { return ByteReader(in_).u8() == id; }

  void require(bool holds, std::string_view part) const {
    if (holds || in_.overran()) return;
    throw Error(ErrorCode::Corrupt,
                fmt::format("byte {} of the payload: the lobby's {} record is not as the game "
                            "writes it; check that the game plays this file",
                            in_.offset(), part));
  }
  void expect(std::uint8_t id, std::string_view part) { require(in_.u8() == id, part); }

  Buffer readProfiles() {
    const Bytes start = in_.rest();
    while (nextIs(profileRecord) || nextIs(renumberedProfileRecord)) {
      in_.take(2);
      in_.take(in_.u32());
    }
    return toBuffer(start.first(start.size() - in_.left()));
  }

  void readSlots() {
    expect(slotsRecord, "slots");
    const std::size_t bytes = in_.u16() - slotsOverhead;
    const std::size_t count = in_.u8();
    const std::size_t each = count == 0 ? 0 : bytes / count;
    const bool fits = each * count == bytes && each <= std::size(slotFields);
    require(fits, "slots");
    out_.key("slots").beginArray();
    for (std::size_t slot = 0; fits && slot < count; ++slot) {
      readFields(in_, out_.beginObject(), LobbyFields(slotFields).first(each)).endObject();
    }
    out_.endArray();
  }

  ByteReader in_;
  JsonWriter out_;
};

void writePlayer(Buffer& out, std::uint8_t record, const Json& player) {
  out.push_back(record);
  writeFields(out, player.expectKeys({"id", "name", "data", "tag"}),
              record == hostRecord ? hostFields : playerFields);
}

void writeSlots(Buffer& out, const Json& slots) {
  if (slots.size() > UINT8_MAX) slots.failExpecting("at most 255 slots");
  const std::size_t each =
      slots.size() == 0 ? 0 : std::min((*slots.begin()).size(), std::size(slotFields));
  out.push_back(slotsRecord);
  appendNumber(out, slots.size() * each + slotsOverhead, 2);
  out.push_back(slots.size());
  for (const Json& slot : slots) {
    if (slot.size() != each) slot.failExpecting(fmt::format("{} fields", each));
    writeFields(out, slot, LobbyFields(slotFields).first(each));
  }
}

}  // namespace

std::optional<Lobby> readLobby(Bytes payload, const FileHeader& header) {
  return LobbyReader(payload).read(header);
}

Buffer writeLobby(const Json& config, std::uint32_t seed, Bytes profiles) {
  config.expectKeys({"product",  "version",     "build",      "renumbered",    "flags",
                     "lobbyTag", "gameName",    "password",   "settings",      "reserved",
                     "mapWidth", "mapHeight",   "map",        "creator",       "saveName",
                     "mapSha1",  "mapChecksum", "capacity",   "gameType",      "language",
                     "players",  "slots",       "selectMode", "startPositions"});
  const Json& players = config.get("players").asArray();
  if (players.size() == 0) players.failExpecting("at least the host");
  Buffer out;
  writeFields(out, config, lobbyStart);
  auto player = players.begin();
  writePlayer(out, hostRecord, *player);
  writeFields(out, config, nameFields);
  Buffer settings;
  writeFields(settings, config, settingsFields);
  appendBytes(out, encodeSettings(settings));
  out.push_back(0);
  writeFields(out, config, gameFields);
  while (++player != players.end()) writePlayer(out, playerRecord, *player);
  appendBytes(out, profiles);
  writeSlots(out, config.get("slots").asArray());
  appendNumber(out, seed, 4);
  writeFields(out, config, lobbyEnd);
  return out;
}

FileHeader fileHeaderOf(const Json& config) {
  FileHeader header{.flags = config.get("flags").asInteger<std::uint16_t>()};
  const Json* product = config.find("product");
  if (product != nullptr) {
    header.product = product->asExactText();
    if (header.product.size() != 4) product->failExpecting(R"("W3XP" or "WAR3")");
  }
  header.version.number =
      config.get("version").asUnsigned(product != nullptr ? UINT32_MAX : UINT16_MAX);
  header.version.build = config.get("build").asInteger<std::uint16_t>();
  const Json* renumbered = config.find("renumbered");
  header.version.renumbered = renumbered != nullptr && renumbered->asBool();
  return header;
}

PlayerNames playersOf(const Json& config, Bytes profiles) {
  std::map<int, std::string> accounts = accountNamesIn(profiles);
  PlayerNames names;
  names.add(gameItself, "game");
  for (const Json& player : config.get("players").asArray()) {
    const int id = player.get("id").asInteger<std::uint8_t>();
    const std::string name = player.get("name").asExactText();
    // The lobby's name is normally a prefix of the account's name. If it is not, the user edited
    // it, so keep it.
    names.add(id, !name.empty() && accounts[id].starts_with(name) ? accounts[id] : name);
  }
  return names;
}

}  // namespace replay::w3g
