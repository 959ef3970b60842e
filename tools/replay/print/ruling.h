#pragma once

#include "cli/context.h"
#include "ops/referee.h"

namespace replay::cli {

/// Such as `; gold = 12, won = true`. It is empty if there are no values.
std::string formatValues(const std::map<std::string, std::string>& values);

/// Prints one line, and returns the status that the ruling calls for.
Exit printRuling(Context& context, const RefereeReport& report);

}  // namespace replay::cli
