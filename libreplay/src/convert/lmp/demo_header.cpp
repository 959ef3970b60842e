#include "convert/lmp/demo_header.h"

#include <fmt/format.h>

#include <algorithm>

#include "convert/byte_reader.h"
#include "convert/exporter.h"
#include "core/json.h"
#include "core/json_writer.h"
#include "core/text.h"
#include "replay/error.h"

namespace replay::lmp {
namespace {

using namespace std::string_view_literals;

constexpr auto dsdaPrefix =
    "\xff\x1d"
    "DSDA\xe6"sv;
constexpr auto umapinfoPrefix = "\xffPR+UM\0\1\1\0\x08UMAPINFO"sv;
constexpr auto boomSignature =
    "\x1d"
    "Boom\xe6"sv;
constexpr auto mbfSignature = "\x1dMBF\xe6\0"sv;
constexpr unsigned highestSkill = 4;
constexpr int mostPlayers = 4;
constexpr std::size_t longestHeader = 512;

bool isVanilla(unsigned version) { return version >= 104 && version <= 111; }

/// Reads a field of the header into the config, or writes one from it, and returns its value. This
/// lets HeaderLayout describe each kind of header once, for both directions.
class FieldCoder {
 public:
  virtual ~FieldCoder() = default;

  /// Whether the header has the optional `prefix`, which the field `name` follows.
  virtual bool prefix(std::string_view prefix, std::string_view name) = 0;
  /// False for the earliest demos, which start with their skill and have no version.
  virtual bool hasVersion() = 0;
  /// Returns true for MBF's signature, and false for Boom's.
  virtual bool signature() = 0;
  /// A big-endian number of `width` bytes.
  virtual unsigned number(std::string_view name, std::size_t width) = 0;
  /// `size` bytes, which the config holds as a list without the trailing zeros.
  virtual Buffer list(std::string_view name, std::size_t size) = 0;
  virtual void paddedText(std::string_view name, std::size_t size) = 0;
  virtual void seed() = 0;
  virtual void skip(std::size_t size) = 0;

  unsigned byte(std::string_view name) { return number(name, 1); }
  void bytes(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) byte(name);
  }
};

[[noreturn]] void notADemo(const std::string& problem) {
  throw Error(ErrorCode::Unsupported,
              problem +
                  "; check that it is a demo of Doom or Heretic, not of ZDoom, Hexen or "
                  "Strife, nor some other lump");
}

class HeaderLayout {
 public:
  HeaderLayout(FieldCoder& coder, std::string_view game) : coder_(coder), game_(game) {}

  Layout code() {
    codePrefix();
    coder_.hasVersion() ? codeVersioned() : codeEarly();
    return layout_;
  }

 private:
  void codePrefix() {
    layout_.dsda = coder_.prefix(dsdaPrefix, "dsdaVersion");
    if (layout_.dsda) {
      const unsigned version = coder_.byte("dsdaVersion");
      if (version > 3) notADemo(fmt::format("the header has DSDA format {}, past 3", version));
      coder_.skip(dsdaLengthsBytes);
      if (version >= 2) layout_.fromKeyFrame = (coder_.byte("dsdaFlags") & 1) != 0;
      if (version >= 3) coder_.byte("dsdaUdmfVersion");
    }
    if (coder_.prefix(umapinfoPrefix, "umapinfoMap")) coder_.paddedText("umapinfoMap", 8);
  }

  void codeEarly() {
    if (game_ != "doom" && game_ != "heretic") {
      throw Error(
          ErrorCode::Unsupported,
          "the header has no version, so this may be a demo of Doom up to 1.2, of Heretic "
          "or of Hexen, whose demos cannot be read; if you know that it is not Hexen's, give " +
              Message(Remedy::InputFormat) + " doom or " + Remedy::InputFormat + " heretic");
    }
    layout_.heretic = game_ == "heretic";
    if (codeLevel() > highestSkill) notADemo("the header has neither a version nor a skill");
    const Buffer flags = codePlayers(mostPlayers);
    // Hexen has each player's class after that player's flag, and no flag is ever the mage's 2.
    if (flags[1] == 2 || flags[3] == 2)
      notADemo("the header has a player's class, as Hexen's does");
    constexpr std::uint8_t hereticLongTics = 0x10;
    layout_.longTics = layout_.heretic && (flags[0] & hereticLongTics) != 0;
  }

  void codeVersioned() {
    const unsigned version = coder_.byte("version");
    const bool vanilla = isVanilla(version);
    const bool boom = (version >= 200 && version <= 203) || (version >= 210 && version <= 214);
    if (!vanilla && !boom && version != 221) {
      notADemo(fmt::format("the header's version, {}, is none that a known port writes", version));
    }
    layout_.buttonsFirst = version == 110;
    layout_.longTics = version == 111 || version >= 214;
    vanilla ? codeVanilla() : codeBoomOrLater(version);
  }

  void codeVanilla() {
    codeLevel();
    coder_.bytes({"deathmatch", "respawn", "fast", "noMonsters"});
    codeConsolePlayer();
    codePlayers(mostPlayers);
  }

  void codeBoomOrLater(unsigned version) {
    const bool mbf = coder_.signature();
    const bool lxDoom = version == 203 && !mbf;
    if (!lxDoom && version != 221) coder_.byte("compatibility");
    codeLevel();
    coder_.byte("deathmatch");
    codeConsolePlayer();
    version == 221 ? codeMbf21Options() : codeOptions(mbf, version == 200 ? 256 : 64);
    codePlayers(32);
  }

  void codeOptions(bool mbf, std::size_t size) {
    coder_.bytes({"monstersRemember", "friction", "recoil", "pushers", "unused", "bobbing",
                  "respawn", "fast", "noMonsters", "demoInsurance"});
    coder_.seed();
    if (!mbf) {
      coder_.list("otherOptions", size - 14);
      return;
    }
    coder_.bytes({"infighting", "dogs"});
    coder_.number("reserved", 2);
    codeFriendOptions();
    coder_.list("switches", size - 26);
  }

  void codeMbf21Options() {
    coder_.bytes({"monstersRemember", "recoil", "bobbing", "respawn", "fast", "noMonsters"});
    coder_.seed();
    coder_.bytes({"infighting", "dogs"});
    codeFriendOptions();
    coder_.list("switches", coder_.byte("switchCount"));
  }

  void codeFriendOptions() {
    coder_.number("friendDistance", 2);
    coder_.bytes(
        {"backing", "avoidHazards", "monsterFriction", "helpFriends", "dogJumping", "monkeys"});
  }

  unsigned codeLevel() {
    const unsigned skill = coder_.byte("skill");
    // The game records `-skill 0`, which empties a level, as 255.
    if (skill > highestSkill && skill != 255) {
      notADemo(fmt::format("the header's skill is {}, not 0 to 4", skill));
    }
    coder_.bytes({"episode", "map"});
    return skill;
  }

  void codeConsolePlayer() {
    if (const unsigned player = coder_.byte("consolePlayer"); player >= mostPlayers) {
      notADemo(fmt::format("the header's console player is {}, not 0 to 3", player));
    }
  }

  Buffer codePlayers(std::size_t size) {
    Buffer flags = coder_.list("playerFlags", size);
    for (int player = 0; player < mostPlayers; ++player) {
      if (flags[player] != 0) layout_.players.push_back(player);
    }
    if (layout_.players.empty()) notADemo("the header has no player in the game");
    return flags;
  }

  FieldCoder& coder_;
  std::string_view game_;
  Layout layout_;
};

class FieldReader final : public FieldCoder {
 public:
  FieldReader(Bytes bytes, Header& header) : in_(bytes), header_(header) { config_.beginObject(); }

  bool prefix(std::string_view prefix, std::string_view /*name*/) override {
    if (in_.left() < prefix.size() && prefix.starts_with(asText(in_.rest()))) take(prefix.size());
    return in_.skip(prefix);
  }
  bool hasVersion() override { return ByteReader(in_).u8() > highestSkill; }
  bool signature() override {
    const std::string_view found = asText(take(mbfSignature.size()));
    if (found != mbfSignature && found != boomSignature) {
      notADemo("the header has neither Boom's signature nor MBF's after its version");
    }
    config_.member("signature", found == mbfSignature ? "MBF" : "Boom");
    return found == mbfSignature;
  }
  unsigned number(std::string_view name, std::size_t width) override {
    const unsigned value = takeBigEndian(width);
    config_.member(name, value);
    return value;
  }
  Buffer list(std::string_view name, std::size_t size) override {
    const Bytes bytes = take(size);
    config_.key(name).beginArray();
    for (const unsigned value : withoutPadding(bytes)) config_.value(value);
    config_.endArray();
    return toBuffer(bytes);
  }
  void paddedText(std::string_view name, std::size_t size) override {
    config_.key(name).exactText(asText(withoutPadding(take(size))));
  }
  void seed() override { header_.seed = takeBigEndian(4); }
  void skip(std::size_t size) override { take(size); }

  /// Returns the size of the header.
  std::size_t finish() {
    header_.config = config_.endObject().text();
    return in_.offset();
  }

 private:
  static Bytes withoutPadding(Bytes bytes) {
    return bytes.first(asText(bytes).find_last_not_of('\0') + 1);
  }
  Bytes take(std::size_t size) {
    const Bytes bytes = in_.take(size);
    if (in_.overran()) {
      throw Error(
          ErrorCode::Incomplete,
          fmt::format("byte {}: it ends inside the demo's header; get a whole copy", in_.offset()));
    }
    return bytes;
  }
  unsigned takeBigEndian(std::size_t width) {
    unsigned value = 0;
    for (const std::uint8_t byte : take(width)) value = value << 8 | byte;
    return value;
  }

  ByteReader in_;
  Header& header_;
  JsonWriter config_;
};

class FieldWriter final : public FieldCoder {
 public:
  explicit FieldWriter(const Header& header)
      : config_(document_.parse(header.config).asObject()), unwrittenSeed_(header.seed) {}

  bool prefix(std::string_view prefix, std::string_view name) override {
    const bool present = config_.find(name) != nullptr;
    if (present) appendBytes(bytes_, asBytes(prefix));
    return present;
  }
  bool hasVersion() override { return config_.find("version") != nullptr; }
  bool signature() override {
    const Json& name = field("signature");
    const bool mbf = name.asString() == "MBF";
    if (!mbf && name.asString() != "Boom") name.failExpecting(R"("Boom" or "MBF")");
    appendBytes(bytes_, asBytes(mbf ? mbfSignature : boomSignature));
    return mbf;
  }
  unsigned number(std::string_view name, std::size_t width) override {
    const unsigned value = field(name).asUnsigned((1U << 8 * width) - 1);
    putBigEndian(value, width);
    return value;
  }
  Buffer list(std::string_view name, std::size_t size) override {
    const Json& json = field(name);
    Buffer values;
    for (const Json& value : json.asArray()) values.push_back(value.asInteger<std::uint8_t>());
    return putPadded(json, std::move(values), size);
  }
  void paddedText(std::string_view name, std::size_t size) override {
    const Json& json = field(name);
    putPadded(json, toBuffer(asBytes(json.asExactText())), size);
  }
  void seed() override {
    if (unwrittenSeed_ <= UINT32_MAX) putBigEndian(std::exchange(unwrittenSeed_, 0), 4);
  }
  void skip(std::size_t size) override { bytes_.resize(bytes_.size() + size); }

  Buffer finish() {
    for (const Json& member : config_) {
      if (std::ranges::find(written_, member.key()) != written_.end()) continue;
      member.fail("this version of demo has no such field; " + suggestName(member.key(), written_));
    }
    if (unwrittenSeed_ != 0) {
      cannotHold("lmp", fmt::format("the seed {}", unwrittenSeed_),
                 "use 0 before Boom, and 32 bits from Boom on");
    }
    return std::move(bytes_);
  }

 private:
  const Json& field(std::string_view name) {
    written_.push_back(name);
    return config_.get(name);
  }
  void putBigEndian(std::uint64_t value, std::size_t width) {
    while (width-- > 0) bytes_.push_back(static_cast<std::uint8_t>(value >> 8 * width));
  }
  Buffer putPadded(const Json& json, Buffer values, std::size_t size) {
    if (values.size() > size) json.failExpecting("at most " + counted(size, "byte"));
    values.resize(size);
    appendBytes(bytes_, values);
    return values;
  }

  JsonDocument document_;
  const Json& config_;
  std::uint64_t unwrittenSeed_;
  std::vector<std::string_view> written_;
  Buffer bytes_;
};

}  // namespace

bool hasSignature(BufferedInput& input) {
  ByteReader in(input.peek(umapinfoPrefix.size()));
  if (in.skip(dsdaPrefix) || in.skip(umapinfoPrefix)) return true;
  const unsigned version = in.u8();
  if (version >= 200) return in.skip(boomSignature) || in.skip(mbfSignature);
  // Doom's own header has no signature, but few other files start with a version and twelve such
  // small values.
  const bool level = in.u8() <= highestSkill && in.u8() < 10 && in.u8() < 100;
  const Bytes flags = in.take(9);
  return isVanilla(version) && level && !in.overran() && std::ranges::max(flags) <= 3 &&
         std::ranges::max(flags.last(mostPlayers)) == 1;
}

DemoHeader readHeader(BufferedInput& input, std::string_view game, Header& header) {
  FieldReader reader(input.peek(longestHeader), header);
  Layout layout = HeaderLayout(reader, game).code();
  return {std::move(layout), toBuffer(input.take(reader.finish()))};
}

DemoHeader writeHeader(const Header& header) try {
  FieldWriter writer(header);
  if (header.model.name == "heretic" && writer.hasVersion()) {
    cannotHold("lmp", "a version in a demo of Heretic", "remove it, or name the model doom");
  }
  Layout layout = HeaderLayout(writer, header.model.name).code();
  return {std::move(layout), writer.finish()};
} catch (const Error& error) {
  throw error.at("config");
}

}  // namespace replay::lmp
