#pragma once

// For work on many files that runs no game, and so needs no process of its own.

#include <cstddef>
#include <functional>

namespace replay {

/// Hands a piece of work, such as printing, to the thread that called runInOrder().
using HandOver = std::function<void(std::function<void()> step)>;

/// Calls `work` for each index below `count`, on up to `threads` threads. The steps that it hands
/// over run on this thread, in the order of their indexes. A thread that is far ahead waits, so
/// memory stays bounded. If `work` or a step throws, the rest is given up and that is rethrown.
void runInOrder(std::size_t count, std::size_t threads,
                const std::function<void(std::size_t index, const HandOver& handOver)>& work);

}  // namespace replay
