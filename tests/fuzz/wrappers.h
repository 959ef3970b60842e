#pragma once

// Checksums and compression stop nearly every mutation at the door. These put them on afterwards.

#include "replay/bytes.h"

namespace replay::fuzz {

/// A .rply file in which each block runs to the next sync word, and has a sound frame.
Buffer withFramesRepaired(Bytes file);
/// A ZIP archive as it is. Anything else is members parted by form feeds: a line with the name,
/// then the content.
Buffer asArchive(Bytes input);
/// A .w3g file as it is. Anything else is a version number, a build number and the payload.
Buffer asW3g(Bytes input);

}  // namespace replay::fuzz
