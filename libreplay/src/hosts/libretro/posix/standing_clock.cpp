#include "hosts/libretro/standing_clock.h"

#include <cstdlib>
#include <ctime>

namespace {

bool clockStands = false;

}  // namespace

// A definition in the program comes before the C library's, for the libraries that it loads too.
extern "C" __attribute__((visibility("default"), weak)) std::time_t time(
    std::time_t* timer) noexcept {
  constexpr std::time_t newYear2000 = 946684800;
  timespec now{.tv_sec = newYear2000};
  if (!clockStands) std::timespec_get(&now, TIME_UTC);
  if (timer != nullptr) *timer = now.tv_sec;
  return now.tv_sec;
}

void replay::libretro::stopClock() {
  clockStands = true;
  ::setenv("TZ", "UTC0", 1);
}
