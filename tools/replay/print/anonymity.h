#pragma once

#include "cli/console.h"
#include "core/json_writer.h"
#include "replay/convert.h"

namespace replay::cli {

/// Adds the members that `edit --anonymize` has beyond those of `edit`.
void writeAnonymity(JsonWriter& out, const AnonymizeReport& report);

/// Says what was removed from `file`, and lists the places that still hold free text.
void explainAnonymity(Console& console, const std::string& file, const AnonymizeReport& report);

}  // namespace replay::cli
