#pragma once

// Finds what is wrong with each of many replays, with their game or without.

#include "ops/batch/batch.h"
#include "ops/verify/report.h"

namespace replay {

/// A report for each of the batch's replays. They are verified if the batch has a model for any of
/// them, and otherwise only read. `onProgress` is told how many are done.
std::vector<VerifyReport> triageReplays(const Batch& batch,
                                        const std::function<void(std::size_t)>& onProgress);

/// Whether the replays are likelier the peers' files of one match than unrelated games: they are
/// few, most have one game, seed and config, and most record no crash.
bool isOneMatch(std::span<const std::string> paths,
                const std::function<std::unique_ptr<RecordReader>(const std::string&)>& open);

}  // namespace replay
