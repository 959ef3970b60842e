#pragma once

// Each is in the file of its name, and listed in main.cpp.

#include "bench/harness.h"

namespace replay::bench {}  // namespace replay::bench
