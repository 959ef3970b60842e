#pragma once

// The parts of a model's description, as the text form and hosted games spell them.

#include "core/json.h"
#include "core/json_writer.h"
#include "replay/schema.h"

namespace replay {

/// "raw", "json", or an object that lists a struct's types.
void writeSchema(JsonWriter& out, const Schema& schema);
Schema readSchema(const Json& json);

/// Ticks a second, or [ticks, seconds].
TickRate readTickRate(const Json& json);

}  // namespace replay
