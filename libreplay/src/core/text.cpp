#include "core/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <kj/encoding.h>

#include <algorithm>
#include <bit>

#include "core/nearest_name.h"

namespace replay {
namespace {

std::optional<Buffer> decoded(const kj::EncodingResult<kj::Array<kj::byte>>& result) {
  if (result.hadErrors) return std::nullopt;
  return Buffer(result.begin(), result.end());
}

/// Removes the printable ASCII that starts `text`, and returns it. Most texts hold nothing else.
std::string_view takePrintableAscii(std::string_view& text) {
  const auto isAscii = [](char byte) { return byte >= ' ' && byte <= '~'; };
  const std::string_view run =
      text.substr(0, std::find_if_not(text.begin(), text.end(), isAscii) - text.begin());
  text.remove_prefix(run.size());
  return run;
}

/// `accept` is not asked about printable ASCII.
template <typename Predicate>
bool allCharacters(std::string_view text, Predicate accept) {
  for (takePrintableAscii(text); !text.empty(); takePrintableAscii(text)) {
    const Character character = firstCharacter(text);
    if (character.length == 0 || !accept(character.codePoint)) return false;
    text.remove_prefix(character.length);
  }
  return true;
}

}  // namespace

Character firstCharacter(std::string_view text) {
  const auto lead = static_cast<std::uint8_t>(text.front());
  if (lead < 0x80) return {1, lead};
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return {};
  char32_t codePoint = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return {};
    codePoint = codePoint << 6 | (next & 0x3f);
  }
  constexpr char32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = codePoint >= 0xd800 && codePoint <= 0xdfff;
  if (codePoint < smallest[length] || codePoint > 0x10ffff || surrogate) return {};
  return {length, codePoint};
}

bool isControl(char32_t codePoint) {
  const bool changesLineOrDirection =
      (codePoint >= 0x2028 && codePoint <= 0x202e) || (codePoint >= 0x2066 && codePoint <= 0x2069);
  return codePoint < 0x20 || (codePoint >= 0x7f && codePoint <= 0x9f) || changesLineOrDirection;
}

bool isUtf8(std::string_view text) {
  return allCharacters(text, [](char32_t) { return true; });
}

bool isPrintable(std::string_view text) {
  return allCharacters(text, [](char32_t codePoint) { return !isControl(codePoint); });
}

std::string printable(std::string_view text) {
  std::string result(takePrintableAscii(text));
  for (; !text.empty(); result += takePrintableAscii(text)) {
    const Character character = firstCharacter(text);
    if (character.length == 0) {
      result += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(text.front()));
    } else if (isControl(character.codePoint)) {
      result += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(character.codePoint));
    } else {
      result += text.substr(0, character.length);
    }
    text.remove_prefix(std::max<std::size_t>(character.length, 1));
  }
  return result;
}

std::string_view startOf(std::string_view text, std::size_t most) {
  while (most > 0 && most < text.size() && (text[most] & 0xc0) == 0x80) --most;
  return text.substr(0, most);
}

void replaceAll(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

std::string toHex(Bytes bytes) { return kj::encodeHex({bytes.data(), bytes.size()}).cStr(); }

std::optional<Buffer> fromHex(std::string_view text) {
  return decoded(kj::decodeHex({text.data(), text.size()}));
}

std::string toBase64(Bytes bytes) { return kj::encodeBase64({bytes.data(), bytes.size()}).cStr(); }

std::optional<Buffer> fromBase64(std::string_view text) {
  return decoded(kj::decodeBase64({text.data(), text.size()}));
}

std::string toLower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return result;
}

std::string suggestName(std::string_view wrong, std::span<const std::string_view> choices) {
  if (choices.empty()) return "there are none to choose from";
  if (const auto nearest =
          nearestName(wrong, choices, std::min<std::size_t>(wrong.size() / 2, 3))) {
    return fmt::format("did you mean \"{}\"?", *nearest);
  }
  const auto shown = choices.first(std::min<std::size_t>(choices.size(), 24));
  return fmt::format("use one of: {}{}", fmt::join(shown, ", "),
                     shown.size() < choices.size() ? ", ..." : "");
}

std::string counted(std::uint64_t count, std::string_view noun) {
  const bool hissing = noun.ends_with("sh") || noun.ends_with("ss");
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : hissing ? "es" : "s");
}

}  // namespace replay
