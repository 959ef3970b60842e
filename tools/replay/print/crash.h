#pragma once

#include "replay/error.h"

namespace replay::cli {

/// Indented lines with the stack of a crash or a hang, and the game's last output. There are none
/// without a stack, since the cause then ends with that output.
std::vector<std::string> formatCrash(const Failure& failure);

/// The message of `error`, with the place in the game if it is a crash or a hang.
Message messageWithPlace(const Error& error);

}  // namespace replay::cli
