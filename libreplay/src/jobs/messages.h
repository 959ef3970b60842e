#pragma once

// Turns jobs and their results into Cap'n Proto messages, and back.

#include "jobs/job.h"

namespace replay {

struct WorkerReply {
  JobResult result;
  /// Otherwise it tells what is known so far, in case the worker dies.
  bool isFinal = true;
  std::optional<std::size_t> nextItem;  ///< The item that the worker has taken by itself.
  bool isLast = false;  ///< The worker has played a game, so the next item needs a new one.
};

/// `Message` is Job, JobItem or WorkerReply.
template <typename Message>
Buffer encodeMessage(const Message& message);
template <typename Message>
Message decodeMessage(const Buffer& bytes);

}  // namespace replay
