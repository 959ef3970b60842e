#pragma once

// JSON has no infinity and no NaN, but a game's commands, config and state may hold them. They are
// read as Python and C print them, and are put in quotes only for programs outside the toolkit.

#include <optional>
#include <string>
#include <string_view>

namespace replay {

/// For a word such as `Infinity`, `-inf` or `nan`, returns "Infinity", "-Infinity" or "NaN".
std::optional<std::string_view> nonFiniteName(std::string_view word);

/// Whether `text` follows JSON's grammar for a number, however large it is.
bool isJsonNumber(std::string_view text);

/// Whether a number is written as digits alone, with or without a minus sign.
bool isWrittenWhole(std::string_view number);

/// The double that is nearest to a number, which is an infinity if the number is too large.
double nearestDouble(std::string_view number);

/// Puts each infinity and NaN in quotes, so that any JSON reader takes the text.
std::string strictJson(std::string_view json);

}  // namespace replay
