#pragma once

// Marks that tell the tracer of native code whose code is running. Each is one instruction that
// does nothing, so it costs nothing and needs no link to the tracer. A mark holds until the
// function that it is in returns, or until that function's next mark.

#include <cstdint>
#include <functional>

#include "core/intrinsics.h"

#if defined(__x86_64__) && defined(__linux__) && defined(__LP64__)
#define REPLAY_TRACES_NATIVE_CODE
#endif

namespace replay {

enum class TraceMark : std::int32_t {
  OwnCode = 0x52706c00,  ///< This function and all that it calls are Replay's, and are not listed.
  CallsGame,             ///< This function is Replay's, but what it calls is the game's.
  Note,                  ///< The game has given the note whose number is the mark's argument.
  End,                   ///< The traced call is over.
};

template <TraceMark Mark>
REPLAY_INLINE void markForTracer([[maybe_unused]] std::uint64_t argument = 0) {
#ifdef REPLAY_TRACES_NATIVE_CODE
  asm volatile("nopl %c0(%%rax)"
               :
               : "i"(static_cast<std::int32_t>(Mark)), "a"(argument)
               : "memory");
#endif
}

/// Calls a function of the game from Replay's own code.
template <typename Function, typename... Arguments>
REPLAY_INLINE void callGame(Function&& function, Arguments&&... arguments) {
  struct Back {
    REPLAY_INLINE ~Back() { markForTracer<TraceMark::OwnCode>(); }
  } const back;
  markForTracer<TraceMark::CallsGame>();
  std::invoke(function, arguments...);
}

}  // namespace replay
