#pragma once

namespace replay::libretro {

/// Makes time() give the same moment from now on, in this process and the libraries that it loads.
/// Emulators put the time into saves, and into RAM for a cartridge with a clock.
void stopClock();

}  // namespace replay::libretro
