#pragma once

// Verifies the replays of a batch, each in a process of its own.

#include "ops/batch/batch.h"
#include "ops/verify/report.h"

namespace replay {

struct VerifyRequest {
  bool everyKeyframe = false;  ///< See VerifyOptions.
  bool splits =
      false;  ///< Takes the replays in turn, and verifies each one's segments in parallel.
  bool countsKinds = false;
  bool ignoresQuarantine = false;
  std::size_t shard = 0;   ///< Which of the shards to verify, counted from 0.
  std::size_t shards = 0;  ///< Zero if the batch is not divided.
  /// If set, this model plays alone, in place of the batch's and its other build.
  std::optional<std::string> model;
  std::vector<std::string> printed;  ///< The fields of the final state to report.
};

/// The positions in the batch of the replays that belong to the request's shard.
std::vector<std::size_t> replaysOfShard(const Batch& batch, const VerifyRequest& request);

/// Verifies the replays at `positions`. `onReport` is given each one's report in their order, and
/// returns whether to go on. Trouble with a replay is its verdict.
void verifyReplays(const Batch& batch, const std::vector<std::size_t>& positions,
                   const VerifyRequest& request,
                   const std::function<bool(VerifyReport&)>& onReport);

/// The report on a replay whose build cannot be had, because of `trouble`.
VerifyReport reportWithoutBuild(const Batch& batch, std::size_t position,
                                const VerifyRequest& request, const Error& trouble);

/// Verifies the batch's first replay, whether or not it is in quarantine.
VerifyReport verifyFirstReplay(const Batch& batch);

}  // namespace replay
