#pragma once

#include "convert/format.h"
#include "core/json.h"
#include "core/json_writer.h"

namespace replay {

struct HeaderLine {
  Header header;
  /// The number of ticks. If unset, the replay ends at the tick of its last line.
  std::optional<std::int64_t> ticks;
  /// What `ticks` was before anybody edited it. Only text with boundary lines has it.
  std::optional<std::int64_t> writtenTicks;
  /// If false, the header lists no sources, and they are added as they appear.
  bool listsSources = false;
  /// Whether a program wrote the header, judging by members that a person would leave out.
  bool isGenerated = false;
  bool mixedHashes = false;  ///< See impliedSpan().
};

/// The span of a hash whose line states none.
inline std::uint8_t impliedSpan(const Hash& hash, bool mixedHashes) {
  return mixedHashes && hash.channel.empty() && hash.value.size() < sizeof(std::uint64_t) ? 1 : 0;
}

void writeHeaderLine(JsonWriter& out, const Header& header, std::int64_t ticks, bool mixedHashes);

/// `replay` is the value of the line's only member. Missing members are taken from the built-in
/// model that it names, or from `options`.
HeaderLine readHeaderLine(const Json& replay, const ReadOptions& options);

}  // namespace replay
