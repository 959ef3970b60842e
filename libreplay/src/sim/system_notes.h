#pragma once

#include "replay/records.h"

namespace replay {

/// Adds the metadata that RecorderOptions::notesSystem asks for, but replaces none. `gameCode` is
/// as for os::systemFacts().
void noteSystem(Header& header, const void* gameCode);

}  // namespace replay
