#pragma once

// JSON payloads and configs keep their exact text, which a line cannot always hold. The member
// `key` then has the value, and `key`Text the text. The value wins where they differ, since that
// is the one that people edit. A line is strict JSON, so the value has an infinity or a NaN in
// quotes, and only the text tells it from a string.

#include <optional>

#include "core/json.h"
#include "core/json_writer.h"

namespace replay {

/// `text` need not be JSON; then only `key`Text is written, and the result is false.
/// `depth` is how many levels down in its line the holder stands.
bool writeEmbeddedJson(JsonWriter& out, std::string_view key, std::string_view text,
                       JsonDocument& scratch, int depth = 0);

/// Nothing if `holder` has neither member.
std::optional<std::string> readEmbeddedJson(const Json& holder, std::string_view key);

}  // namespace replay
