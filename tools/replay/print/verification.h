#pragma once

#include "check/verify.h"
#include "cli/context.h"

namespace replay::cli {

Exit exitFor(Verdict verdict);

void printVerification(Context& context, const std::string& file, const Schema& commandSchema,
                       const Verification& result);

}  // namespace replay::cli
