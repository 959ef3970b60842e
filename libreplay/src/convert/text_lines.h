#pragma once

// Helpers for the formats that are made of lines of text.

#include <map>
#include <optional>
#include <string>

#include "core/buffered_input.h"
#include "core/byte_order_mark.h"
#include "core/parse_number.h"

namespace replay {

/// Removes the first line from `text` and returns it, with its end.
std::string_view takeLine(std::string_view& text);
/// Returns the next line with its line end; empty only at the end of the file. Throws Error (Limit)
/// for a line over 16 MiB, and Error (BadInput) if lines end in a bare CR.
std::string_view takeLine(BufferedInput& input);
/// Removes a trailing LF or CRLF.
std::string_view withoutLineEnd(std::string_view line);
/// CRLF if that is how the first line of `text` ends, otherwise LF.
std::string_view lineEndOf(std::string_view text);
void skipByteOrderMark(BufferedInput& input);
/// Removes spaces and tabs from both ends.
std::string_view trimmed(std::string_view text);
/// Removes the first word from `text`, and the blanks around it.
std::string_view takeWord(std::string_view& text);

/// Appends to text that an importer has to hold. Throws Error (Limit) past 16 MiB of `what`.
void appendBounded(std::string& held, std::string_view text, std::string_view what);

using Metadata = std::map<std::string, std::string>;

/// Reads lines of the form "key value" into `metadata`. A second `comment` becomes "comment 2", and
/// so on. Returns the *layout*, which is the text with the values removed.
std::string readKeyValues(std::string_view text, Metadata& metadata);
/// The inverse of readKeyValues(). New keys go after the last key of `layout`. Keys that are no
/// longer in `metadata` are left out.
std::string writeKeyValues(std::string_view layout, Metadata metadata);
/// Returns the trimmed value of `key`, or an empty string if there is none.
std::string_view valueOf(const Metadata& metadata, const std::string& key);

}  // namespace replay
