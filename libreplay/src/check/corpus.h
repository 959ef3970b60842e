#pragma once

// Verifying many replays, or a long one, in worker processes.

#include "check/batch.h"
#include "check/subject.h"
#include "check/verify.h"

namespace replay {

struct CorpusOptions {
  std::size_t jobs = 1;
  /// Another build. Where the two differ, that is the result, whatever the recorded hashes say.
  std::optional<ModelFactory> against;
  /// Takes the replays in turn, and runs the stretches between each one's keyframes in parallel.
  bool split = false;
};

/// Delivers a result for each replay, in order, until `deliver` returns false. All subjects have
/// the same timeout.
void verifyCorpus(std::size_t count, const std::function<Subject(std::size_t index)>& subjectAt,
                  const CorpusOptions& options,
                  const std::function<bool(std::size_t index, Verification& result)>& deliver);

}  // namespace replay
