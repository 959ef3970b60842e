#pragma once

// Verifies each replay on the build that recorded it.

#include "ops/verify/verify.h"

namespace replay {

/// Like verifyReplays(), but build by build. Only the builds that these replays need are looked
/// for, and one that cannot be used is the verdict of its replays. If the batch has another build,
/// each failure also gets its `fix`. The reports are returned in the order of `positions`, with the
/// names of their causes as their groups. `goesOn` is shown each as it comes.
std::vector<VerifyReport> verifyAsRecorded(const Batch& batch,
                                           const std::vector<std::size_t>& positions,
                                           VerifyRequest request,
                                           const std::function<bool(const VerifyReport&)>& goesOn);

}  // namespace replay
