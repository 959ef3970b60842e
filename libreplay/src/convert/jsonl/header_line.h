#pragma once

#include "convert/format.h"
#include "core/json.h"
#include "core/json_writer.h"

namespace replay {

struct HeaderLine {
  Header header;
  /// Without it, the replay ends at the tick of its last line.
  std::optional<std::int64_t> ticks;
  /// What `ticks` was before anybody edited it. Only text with boundary lines has it.
  std::optional<std::int64_t> writtenTicks;
  /// If it lists none, sources are taken as they appear.
  bool listsSources = false;
  /// It has the members that a program always writes and a person leaves out.
  bool isGenerated = false;
};

void writeHeaderLine(JsonWriter& out, const Header& header, std::int64_t ticks);

/// `replay` is the value of the line's one member. What it leaves out is taken from the built-in
/// model that it names, or from `options`.
HeaderLine readHeaderLine(const Json& replay, const ReadOptions& options);

/// The members of an attachment, in the header or on a line of its own.
void writeAttachment(JsonWriter& out, const Attachment& attachment);
Attachment readAttachment(const Json& json);

}  // namespace replay
