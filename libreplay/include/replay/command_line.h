#pragma once

#include <vector>

#include "replay/model.h"

namespace replay {

/// Runs the whole `replay` program, with `models` as its built-in models. `replay record` uses the
/// first one by default. Call it from main(), before starting any thread, and return its result.
/// Unlike the rest of the library, it prints and handles signals.
int runCommandLine(int argc, const char* const* argv, std::vector<ModelFactory> models);

}  // namespace replay
