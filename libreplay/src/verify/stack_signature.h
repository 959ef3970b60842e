#pragma once

#include "replay/failure.h"

namespace replay {

/// The kind of a crash or a hang, and the innermost frames of its stack, which must not be empty.
/// It has no message and no folder, and an address only where there is no line.
std::string stackSignatureOf(const Failure& failure, bool isHang);

/// The stack from the call that gave up, without inner functions that are named like `I_Error`,
/// `assertFailed` or `require`. The outermost frame always stays.
Stack withoutErrorHelpers(const Stack& stack);

}  // namespace replay
