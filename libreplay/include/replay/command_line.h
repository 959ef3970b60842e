#pragma once

#include <vector>

#include "replay/model.h"

namespace replay {

/// The whole `replay` program, with `models` as its built-in ones; `record` defaults to the first.
/// Call it from main(), before starting any thread, and return its result. Unlike the rest of the
/// library it prints, and handles signals.
int runCommandLine(int argc, const char* const* argv, std::vector<ModelFactory> models);

}  // namespace replay
