#pragma once

#include <functional>
#include <string_view>

namespace replay {

/// Lets the owner of a model in another process debug that. Both may be set at any time.
struct ProcessMonitor {
  /// While this is set, no time limit applies, and it is called several times a second during each
  /// wait for an answer. It ends the wait, and the game's process, by throwing Error.
  std::function<void()> whileWaiting;
  /// This is given what the game prints, in pieces.
  std::function<void(std::string_view text)> onOutput;
};

}  // namespace replay
