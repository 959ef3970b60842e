#include <fmt/format.h>
#include <fmt/ranges.h>

#include "convert/exporter.h"
#include "convert/importer.h"
#include "convert/player_names.h"
#include "convert/text_lines.h"
#include "convert/zero_ad/turn.h"

namespace replay::zero_ad {
namespace {

constexpr std::string_view modelName = "0ad";
constexpr std::uint32_t usualMilliseconds = 200;

/// The text before the first turn, with `{}` in place of the settings.
constexpr std::string_view startName = "0ad/start.spelling";
constexpr std::string_view settingsPlace = "{}";
/// A turn's original lines, if printing the turn would give different ones.
constexpr std::string_view turnName = "0ad/turn.spelling";
/// The unfinished turn or half-written line at the end of a match that crashed.
constexpr std::string_view tailName = "0ad/tail";
/// Each player's copy of a match has a different timestamp. So it is stored as metadata, and set to
/// null in the config.
constexpr std::string_view timestampKey = "timestamp";

bool hasSignature(BufferedInput& input) {
  const std::string_view start = withoutByteOrderMark(asText(input.peek(32)));
  return start.substr(std::min(start.find_first_not_of(" \t\r\n"), start.size()))
      .starts_with("start {");
}

const Json* findIn(const Json* object, std::string_view name, Json::Type type) {
  const Json* found = object != nullptr ? object->find(name) : nullptr;
  return found != nullptr && found->is(type) ? found : nullptr;
}

std::string textIn(const Json& object, std::string_view name) {
  const Json* found = findIn(&object, name, Json::Type::String);
  return std::string(found != nullptr ? found->asString() : "");
}

/// What a replay's header takes from the start object, in which every key is optional.
struct Match {
  explicit Match(std::string_view config) {
    JsonDocument document;
    const Json& start = document.parse(asWellFormed(config)).asObject();
    version = textIn(start, "engine_serialization_version");
    if (version.empty()) version = textIn(start, "engine_version");
    if (const Json* list = findIn(&start, "mods", Json::Type::Array)) readMods(*list);
    const Json* settings = start.find("settings");
    if (const Json* json = findIn(settings, "Seed", Json::Type::Number)) {
      seed = parseDecimal<std::uint64_t>(json->raw()).value_or(0);
    }
    if (const Json* list = findIn(settings, "PlayerData", Json::Type::Array)) readPlayers(*list);
  }

  void readMods(const Json& list) {
    for (const Json& mod : list) {
      const Json* cosmetic = findIn(&mod, "ignoreInCompatibilityChecks", Json::Type::Bool);
      if (cosmetic != nullptr && cosmetic->asBool()) continue;
      std::vector<std::string> words;
      if (mod.is(Json::Type::Object)) {
        words = {textIn(mod, "mod"), textIn(mod, "version")};
      } else {
        // Older releases write a mod as a list of its name and version.
        for (const Json& word : mod) {
          if (word.is(Json::Type::String)) words.emplace_back(word.asString());
        }
      }
      if (!words.empty())
        mods += fmt::format("{}{}", mods.empty() ? "" : ", ", fmt::join(words, " "));
    }
  }

  void readPlayers(const Json& list) {
    // Older releases list nature first, as null.
    int number = list.size() > 0 && (*list.begin()).is(Json::Type::Null) ? 0 : 1;
    for (const Json& player : list) {
      if (player.is(Json::Type::Object)) {
        players.add(number, textIn(player, "Name"));
        sources.push_back(players.nameOf(number));
      }
      ++number;
    }
  }

  std::string version;
  std::string mods;
  std::uint64_t seed = 0;
  PlayerNames players;
  std::vector<std::string> sources;
};

/// Replaces the config's timestamp with the text `value`, and returns the old text.
std::optional<std::string> swapTimestamp(std::string& config, std::string_view value) {
  JsonDocument document;
  const Json* start = document.tryParse(config);
  const Json* stamp = start != nullptr ? start->find(timestampKey) : nullptr;
  if (stamp == nullptr) return std::nullopt;
  const std::size_t offset = config.find('{') + (stamp->raw().data() - start->raw().data());
  config.replace(offset, stamp->raw().size(), value);
  return std::string(stamp->raw());
}

class MatchImporter final : public Importer {
 public:
  MatchImporter(std::unique_ptr<BufferedInput> input, const ReadOptions& options)
      : Importer(std::move(input)), note_(options.note) {
    onLine([&] { readStart(); });
    std::string_view first = withoutLineEnd(line_);
    takeWord(first);
    header_.firstTick.value = parseDecimal<std::uint32_t>(takeWord(first)).value_or(0);
    // The file of a player who has rejoined lacks the earlier turns. They were as long as its
    // first.
    const std::uint64_t length = parseDecimal<std::uint32_t>(takeWord(first)).value_or(0);
    header_.startMicroseconds =
        1000 * static_cast<std::int64_t>(std::min<std::uint64_t>(length * header_.firstTick.value,
                                                                 limits::startMicroseconds / 1000));
  }

  [[nodiscard]] std::optional<std::uint64_t> offsetOfNextTick() const override {
    return input_->offset() - line_.size();
  }

 private:
  void advance() {
    ++lineNumber_;
    line_ = takeLine(*input_);
  }
  /// Whether the next line is complete and does not start a new turn.
  [[nodiscard]] bool goesOn() const {
    return !line_.empty() && firstWordOf(line_) != "turn" &&
           (line_.ends_with('\n') || isWholeLastLine(line_));
  }

  void readStart() {
    std::string text;
    for (advance(); !line_.empty() && firstWordOf(withoutByteOrderMark(line_)).empty(); advance()) {
      appendBounded(text, line_, "the text before the start line");
    }
    std::string_view json = withoutLineEnd(withoutByteOrderMark(line_));
    if (takeWord(json) != "start") {
      throw Error(ErrorCode::Unsupported,
                  "it is not a \"start\" line; check that this is the commands.txt of a 0 A.D. "
                  "match, or give " +
                      Message(Remedy::InputFormat));
    }
    if (!line_.ends_with('\n') && scratch_.tryParse(asWellFormed(json)) == nullptr) {
      throw Error(ErrorCode::Incomplete, "it ends inside the match's settings; get a whole copy");
    }
    readSettings(json);
    text += std::string(line_).replace(json.data() - line_.data(), json.size(), settingsPlace);
    lineEnd_ = lineEndOf(line_);
    for (advance(); goesOn(); advance()) {
      if (firstWordOf(line_) == "cmd") {
        throw Error(ErrorCode::Corrupt, "a command comes before the first turn; move it into one");
      }
      appendBounded(text, line_, "the text before the first turn");
    }
    header_.attachments.push_back(textAttachment(startName, text));
  }

  void readSettings(std::string_view json) {
    appendBounded(header_.config, json, "the start line");
    Match match(json);
    header_.model = {.name = std::string(modelName),
                     .version = match.version,
                     .content = match.mods,
                     .tickRate = {1000 / usualMilliseconds, 1},
                     .commandSchema = Schema::json()};
    header_.seed = match.seed;
    if (const auto stamp = swapTimestamp(header_.config, "null")) {
      header_.metadata.emplace(timestampKey, *stamp);
    }
    for (const std::string& source : match.sources) addSource(source);
    players_ = std::move(match.players);
  }

  bool readTick(TickBuffer& tick) override {
    Turn turn;
    std::string text;
    if (line_.ends_with('\n')) {
      onLine([&] {
        do {
          appendBounded(text, line_, "the turn");
          turn.addLine(line_, scratch_);
          advance();
        } while (goesOn());
      });
    }
    if (!turn.ended && !line_.ends_with('\n')) return end(tick.tick, text.append(line_));

    tick.microseconds = turn.milliseconds * 1000;
    for (const Turn::Order& order : turn.orders) {
      tick.addCommand(sourceNamed(tick, players_.nameOf(order.player)), asBytes(order.json));
    }
    for (const Turn::Digest& digest : turn.digests) {
      tick.addHash({digest.quick ? quickChannel : fullChannel, digest.value});
    }
    if (turn.number != tick.tick.value && note_) {
      std::exchange(note_, {})(fmt::format(
          "{}: turn {} follows turn {}, so from there on a tick's number is not its turn's", name(),
          turn.number, tick.tick.value - 1));
    }
    if (turn.number != tick.tick.value || !turn.otherLines.empty() ||
        turn.print(lineEnd_) != text) {
      tick.attachments.push_back(textAttachment(turnName, text));
    }
    return true;
  }

  bool end(Tick tick, std::string_view rest) {
    ending_.complete = rest.empty();
    if (!rest.empty()) keepAtEnd(tailName, tick, asBytes(rest));
    return false;
  }

  decltype(ReadOptions::note) note_;  // Empty once it has been used.
  std::string_view line_;             // The next line; empty at the end.
  std::string_view lineEnd_;
  PlayerNames players_;
  JsonDocument scratch_;
};

class MatchExporter final : public Exporter {
 public:
  MatchExporter(std::unique_ptr<Output> output, const Header& header)
      : Exporter(std::move(output), header,
                 {.format = "0ad",
                  .models = {modelName},
                  .commandSchema = Schema::json(),
                  .hashChannels = {fullChannel, quickChannel},
                  .metadataKeys = {timestampKey},
                  .config = true,
                  .seed = true,
                  .tickLengths = true}) {
    std::string start(findText(header.attachments, startName).value_or(""));
    if (start.find(settingsPlace) == std::string::npos) start = "start {}\n";
    const std::size_t place = start.find(settingsPlace);
    lineEnd_ = lineEndOf(std::string_view(start).substr(place));
    put(start.replace(place, settingsPlace.size(), settingsOf(header)));
  }

 private:
  std::string settingsOf(const Header& header) try {
    std::string config = joinedUp(header.config.empty() ? "{}" : header.config);
    Match match(config);
    if (header.seed != 0 && header.seed != match.seed) {
      cannotHold("0ad", fmt::format("the seed {} beside settings.Seed", header.seed),
                 "make the two equal");
    }
    players_ = std::move(match.players);
    const std::string_view stamp = valueOf(header.metadata, std::string(timestampKey));
    if (!stamp.empty() &&
        (scratch_.tryParse(stamp) == nullptr || !swapTimestamp(config, joinedUp(stamp)))) {
      cannotHold("0ad", "this timestamp", "make it a number, and have one that is null here");
    }
    return config;
  } catch (const Error& error) {
    throw error.at("config");
  }

  void writeTick(const TickRecord& record) override {
    if (record.tick.value > UINT32_MAX) cannotHold("0ad", "a turn past 2^32", "renumber the ticks");
    Turn turn{.number = static_cast<std::uint32_t>(record.tick.value),
              .milliseconds = millisecondsOf(record, usualMilliseconds)};
    for (const Command& command : record.commands) {
      turn.orders.push_back(
          {players_.numberOf(sourceOf(command)), joinedUp(asText(payloadOf(command)))});
    }
    for (const Hash& hash : record.hashes) {
      turn.digests.push_back({hash.channel == quickChannel, toBuffer(hash.value)});
    }
    if (const auto text = findText(record.attachments, turnName)) {
      Turn kept;
      for (std::string_view rest = *text; !rest.empty();) kept.addLine(takeLine(rest), scratch_);
      if (kept.milliseconds == turn.milliseconds && kept.orders == turn.orders &&
          kept.digests == turn.digests) {
        return putLines(*text, lineEnd_);
      }
      turn.number = kept.number;
      turn.otherLines = std::move(kept.otherLines);
    }
    putLines(turn.print(lineEnd_), lineEnd_);
  }

  void writeEnd(const Ending& ending) override {
    if (const Buffer* tail = findAtEnd(ending, tailName)) putLines(asText(*tail), lineEnd_);
  }

  std::string_view lineEnd_;
  PlayerNames players_;
  JsonDocument scratch_;
};

}  // namespace
}  // namespace replay::zero_ad

replay::Format replay::zeroAdFormat() {
  return {.name = "0ad",
          .suffixes = {".txt"},
          .hasSignature = zero_ad::hasSignature,
          .read = readWith<zero_ad::MatchImporter>,
          .write = writeWith<zero_ad::MatchExporter>,
          .models = {zero_ad::modelName},
          .scrubber = zeroAdScrubber};
}
