#include "os/process.h"

#include <algorithm>
#include <thread>

#include "os/file_calls.h"

namespace replay::os {
namespace {

std::optional<std::int64_t> run(const Launch& launch, const SpawnOptions& options,
                                std::chrono::milliseconds timeout,
                                const std::function<void()>& whileWaiting = {}) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  Process process(launch, options);
  const Clock::time_point start = Clock::now();
  while (!process.hasEnded()) {
    const Clock::duration waited = Clock::now() - start;
    if (timeout != 0ms && waited >= timeout) return std::nullopt;
    if (whileWaiting) whileWaiting();
    std::this_thread::sleep_for(std::clamp<Clock::duration>(waited / 16, 100us, 20ms));
  }
  return process.exitStatus();
}

}  // namespace

std::optional<std::int64_t> runQuietly(const Launch& launch, std::chrono::milliseconds timeout) {
  const Descriptor null = openNullDevice();
  return run(launch, {&null, &null, &null}, timeout);
}

Captured capture(const Launch& launch, const std::function<void()>& whileWaiting) {
  const Descriptor null = openNullDevice();
  const SharedFile output;
  const SharedFile errors;
  const Descriptor toOutput = openOrFail(output.path(), Access::Write, "write it");
  const Descriptor toErrors = openOrFail(errors.path(), Access::Write, "write it");
  const std::int64_t status =
      run(launch, {.input = &null, .output = &toOutput, .errors = &toErrors, .leavesServers = true},
          {}, whileWaiting)
          .value_or(1);
  return {status, readFile(output.path()), readFile(errors.path())};
}

}  // namespace replay::os
