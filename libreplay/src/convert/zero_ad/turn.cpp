#include "convert/zero_ad/turn.h"

#include <fmt/format.h>

#include <algorithm>

#include "convert/text_lines.h"
#include "core/text.h"
#include "replay/error.h"

namespace replay::zero_ad {
namespace {

constexpr std::size_t digestDigits = 32;
/// The length of a JSON escape with four hexadecimal digits.
constexpr std::size_t escapeLength = 6;
/// The longest turn, in milliseconds, that fits a tick's 32-bit length in microseconds.
constexpr std::uint32_t longestTurn = UINT32_MAX / 1000;

bool isDigest(std::string_view word) { return word == "hash" || word == "hash-quick"; }

[[noreturn]] void malformed(std::string_view form) {
  throw Error(ErrorCode::Corrupt, fmt::format("it is not of the form {}; mend or remove it", form));
}

std::string asUtf8(std::string_view text) {
  if (isUtf8(text)) return std::string(text);
  std::string valid;
  while (!text.empty()) {
    const std::size_t length = firstCharacter(text).length;
    valid += length == 0 ? "\xef\xbf\xbd" : text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return valid;
}

enum class Surrogate { None, High, Low };

/// Which half of a surrogate pair, if any, the escape at the start of `text` stands for.
Surrogate surrogateAt(std::string_view text) {
  if (text.size() < escapeLength || !text.starts_with("\\u")) return Surrogate::None;
  const std::optional<Buffer> unit = fromHex(text.substr(2, 4));
  if (!unit || unit->empty() || (unit->front() & 0xf8) != 0xd8) return Surrogate::None;
  return unit->front() < 0xdc ? Surrogate::High : Surrogate::Low;
}

}  // namespace

void Turn::addLine(std::string_view line, JsonDocument& scratch) {
  std::string_view rest = withoutLineEnd(line);
  const std::string_view word = takeWord(rest);
  if (word == "turn") {
    const auto parsedNumber = parseDecimal<std::uint32_t>(takeWord(rest));
    const auto length = parseDecimal<std::uint32_t>(rest);
    if (!parsedNumber || !length || *length > longestTurn) {
      malformed("\"turn NUMBER MILLISECONDS\", of at most 71 minutes");
    }
    number = *parsedNumber;
    milliseconds = *length;
  } else if (word == "cmd") {
    const auto player = parseDecimal<int>(takeWord(rest));
    std::string json = asWellFormed(rest);
    if (!player || scratch.tryParse(json) == nullptr) malformed("\"cmd PLAYER JSON\"");
    orders.push_back({*player, std::move(json)});
  } else if (isDigest(word)) {
    std::optional<Buffer> value = fromHex(rest);
    if (!value || value->empty()) malformed(fmt::format("\"{} HEXADECIMAL\"", word));
    digests.push_back({word != "hash", std::move(*value)});
  } else if (word == "end") {
    ended = true;
  } else if (!word.empty()) {
    otherLines.emplace_back(withoutLineEnd(line));
  }
}

std::string Turn::print(std::string_view lineEnd) const {
  std::string text = fmt::format("turn {} {}{}", number, milliseconds, lineEnd);
  for (const Order& order : orders) {
    text += fmt::format("cmd {} {}{}", order.player, order.json, lineEnd);
  }
  text.append("end").append(lineEnd);
  for (const Digest& digest : digests) {
    text.append(digest.quick ? "hash-quick " : "hash ").append(toHex(digest.value)).append(lineEnd);
  }
  for (const std::string& line : otherLines) text.append(line).append(lineEnd);
  return text;
}

std::string_view firstWordOf(std::string_view line) {
  line = withoutLineEnd(line);
  return takeWord(line);
}

bool isWholeLastLine(std::string_view line) {
  line = withoutLineEnd(line);
  const std::string_view word = takeWord(line);
  return word.empty() || word == "end" || (isDigest(word) && line.size() >= digestDigits);
}

std::string asWellFormed(std::string_view json) {
  std::string text = asUtf8(json);
  for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
    const std::string_view rest = std::string_view(text).substr(at);
    const Surrogate half = surrogateAt(rest);
    if (half == Surrogate::High && surrogateAt(rest.substr(escapeLength)) == Surrogate::Low) {
      at += escapeLength;
    } else if (half != Surrogate::None) {
      text.replace(at, escapeLength, "\\ufffd");
    }
  }
  return text;
}

std::string joinedUp(std::string_view json) {
  std::string line(json);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

}  // namespace replay::zero_ad
