#pragma once

// What the formats made of lines share.

#include <charconv>
#include <map>
#include <optional>
#include <string>

#include "core/buffered_input.h"
#include "core/byte_order_mark.h"

namespace replay {

/// Removes the first line from `text` and returns it, with its end.
std::string_view takeLine(std::string_view& text);
/// The next line of a game's file, with its end; empty only at the file's. Throws Error for one
/// past 16 MiB (Limit), and for a file whose lines end in a bare CR (BadInput).
std::string_view takeLine(BufferedInput& input);
/// Without LF or CRLF.
std::string_view withoutLineEnd(std::string_view line);
/// CRLF if that is how the first line of `text` ends, otherwise LF.
std::string_view lineEndOf(std::string_view text);
void skipByteOrderMark(BufferedInput& input);
/// Without spaces and tabs at either end.
std::string_view trimmed(std::string_view text);
/// Removes the first word from `text`, and the blanks around it.
std::string_view takeWord(std::string_view& text);

/// Nothing unless all of `text` is a number that fits.
template <typename Integer>
std::optional<Integer> parseDecimal(std::string_view text) {
  Integer value = 0;
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, value);
  return error == std::errc{} && rest == end ? std::optional(value) : std::nullopt;
}

/// Appends to text that an importer has to hold. Throws Error (Limit) past 16 MiB of `what`.
void appendBounded(std::string& held, std::string_view text, std::string_view what);

using Metadata = std::map<std::string, std::string>;

/// Reads lines of a key, a space and a value. The second `comment` becomes "comment 2", and so on.
/// Returns their layout: the text less its values.
std::string readKeyValues(std::string_view text, Metadata& metadata);
/// The inverse. Keys that `layout` lacks follow its last, and those that only it has are left out.
std::string writeKeyValues(std::string_view layout, Metadata metadata);
/// Trimmed, and empty if there is none.
std::string_view valueOf(const Metadata& metadata, const std::string& key);

}  // namespace replay
