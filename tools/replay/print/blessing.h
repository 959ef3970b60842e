#pragma once

#include "cli/print/result.h"
#include "verify/bless.h"

namespace replay::cli {

/// The members that `bless` and `migrate` share.
void writeBlessing(JsonWriter& out, const Blessing& blessing);

/// `outcome` is what was done, such as "blessed", unless it was refused.
void printBlessing(Console& console, const std::string& file, const std::string& outcome,
                   const Blessing& blessing);

/// Also says what was lost.
Exit statusOf(Context& context, const std::string& file, const Blessing& blessing);

}  // namespace replay::cli
