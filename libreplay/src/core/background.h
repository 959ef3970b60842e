#pragma once

#include <future>

namespace replay {

/// How std::async runs work beside the game. WebAssembly has no threads, so there the work is done
/// when its result is asked for.
#ifdef __wasm__
constexpr std::launch besideTheGame = std::launch::deferred;
#else
constexpr std::launch besideTheGame = std::launch::async;
#endif

}  // namespace replay
