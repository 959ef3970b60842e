#include "verify/hash_variation.h"

namespace replay {

void HashVariation::addRecorded(const TickRecord& record) {
  if (recordedVaries_) return;
  // Where a tick has two, the last covers the most.
  const Hash* hash = nullptr;
  for (const Hash& each : record.hashes) hash = each.channel.empty() ? &each : hash;
  if (hash == nullptr) return;
  isLean_ = isLean_ || hash->span > 1;
  for (const auto& [span, value] : firstOfSpan_)
    recordedVaries_ = recordedVaries_ || hashesAgree({{}, value, span}, *hash) == false;
  if (!firstOfSpan_.contains(hash->span)) firstOfSpan_[hash->span] = toBuffer(hash->value);
}

}  // namespace replay
