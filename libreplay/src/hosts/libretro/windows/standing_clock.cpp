#include "hosts/libretro/standing_clock.h"

// A DLL is bound to its own C library, so a program cannot replace its time(). A cartridge with a
// clock is therefore not deterministic on Windows.
void replay::libretro::stopClock() {}
