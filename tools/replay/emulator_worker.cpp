#include "cli/emulator_worker.h"

#include <cstdlib>
#include <ctime>

#include "abi/server.h"
#include "hosts/libretro/emulator.h"
#include "os/child_process.h"

namespace {

bool clockStands = false;

}  // namespace

// Cores put the time into saves, and into RAM for a cartridge with a clock. A definition in the
// program comes before the C library's for them too; outside a worker it is the usual one.
extern "C" __attribute__((visibility("default"), weak)) std::time_t time(
    std::time_t* timer) noexcept {
  constexpr std::time_t newYear2000 = 946684800;
  timespec now{.tv_sec = newYear2000};
  if (!clockStands) std::timespec_get(&now, TIME_UTC);
  if (timer != nullptr) *timer = now.tv_sec;
  return now.tv_sec;
}

void replay::cli::runEmulatorWorker(const std::string& core, const std::string& content,
                                    const std::string& config) {
  clockStands = true;
  ::setenv("TZ", "UTC0", 1);
  os::ClaimedStreams streams;
  serveModel([&] { return libretro::createEmulator(core, content, config); },
             std::move(streams.input), *streams.output);
}
