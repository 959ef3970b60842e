#pragma once

#include "replay/message.h"

namespace replay::cli {

/// The program's words for a remedy, which name its flags.
std::string_view flagsFor(Remedy remedy);

/// A message of the library, in the program's words.
inline std::string forUser(const Message& message) { return message.reworded(flagsFor).text; }

}  // namespace replay::cli
