#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "replay/bytes.h"

namespace replay {

bool isUtf8(std::string_view text);

/// Whether `text` is UTF-8 with nothing in it that a terminal would act on.
bool isPrintable(std::string_view text);

/// `text` with control characters, direction overrides and stray bytes written as escapes.
std::string printable(std::string_view text);

/// The length and code point of the character that starts `text`; length 0 if it is not UTF-8.
struct Character {
  std::size_t length = 0;
  char32_t codePoint = 0;
};
Character firstCharacter(std::string_view text);
bool isControl(char32_t codePoint);

/// The first `most` bytes of `text`, or fewer so that no character is split.
std::string_view startOf(std::string_view text, std::size_t most);
void replaceAll(std::string& text, std::string_view from, std::string_view to);

std::string toHex(Bytes bytes);
std::optional<Buffer> fromHex(std::string_view text);
std::string toBase64(Bytes bytes);
std::optional<Buffer> fromBase64(std::string_view text);

/// ASCII letters only, so the result does not depend on a locale.
std::string toLower(std::string_view text);

/// The tail of a message about a wrong name: `did you mean "move"?`, or else the choices.
std::string suggestName(std::string_view wrong, std::span<const std::string_view> choices);

/// "1 tick", "2 ticks".
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace replay
