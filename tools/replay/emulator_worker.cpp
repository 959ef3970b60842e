#include "cli/emulator_worker.h"

#include "abi/server.h"
#include "cli/standing_clock.h"
#include "hosts/libretro/emulator.h"
#include "os/child_process.h"

void replay::cli::runEmulatorWorker(const std::string& core, const std::string& content,
                                    const std::string& config) {
  stopClock();
  os::ClaimedStreams streams;
  serveModel([&] { return libretro::createEmulator(core, content, config); },
             std::move(streams.input), *streams.output);
}
