#pragma once

#include "replay/bytes.h"

namespace replay::fuzz {

/// Any text must come back exactly from the text form. If it is JSON, then it must compare with its
/// strict spelling as their canonical forms do.
void useJsonValue(Bytes input);
/// A state in the packed form.
void usePackedValue(Bytes input);

}  // namespace replay::fuzz
