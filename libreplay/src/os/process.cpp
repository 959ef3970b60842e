#include "os/process.h"

#include <algorithm>
#include <thread>

#include "os/file_calls.h"

namespace replay::os {

std::optional<std::int64_t> runQuietly(const Launch& launch, std::chrono::milliseconds timeout) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  const Descriptor null = openNullDevice();
  Process process(launch, {&null, &null, &null});
  const Clock::time_point start = Clock::now();
  while (!process.hasEnded()) {
    const Clock::duration waited = Clock::now() - start;
    if (timeout != 0ms && waited >= timeout) return std::nullopt;
    std::this_thread::sleep_for(std::clamp<Clock::duration>(waited / 16, 100us, 20ms));
  }
  return process.exitStatus();
}

}  // namespace replay::os
