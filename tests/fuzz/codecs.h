#pragma once

#include "replay/bytes.h"

namespace replay::fuzz {

/// If the input starts with the codec's number, it is a chunk to decode. Otherwise its lines are
/// commands, which must be refused if they are not JSON, and else come back exactly.
void useJsonColumns(Bytes input);

/// The same for the archive codec, with commands of raw bytes.
void useArchive(Bytes input);

}  // namespace replay::fuzz
