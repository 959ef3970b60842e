#pragma once

#include <vector>

#include "replay/model.h"

namespace replay {

/// Runs the whole `replay` program, with `models` as its built-in models. `replay record` uses the
/// first one by default. Call it from main(), before starting any thread, and return its result.
/// Unlike the rest of the library, it prints and handles signals. Its worker processes are this
/// program started again with the same arguments, so each of them runs main() up to this call.
int runCommandLine(int argc, const char* const* argv, std::vector<ModelFactory> models);

}  // namespace replay
