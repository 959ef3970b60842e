#pragma once

#include <string_view>

namespace replay::os {

/// Whether a program or library belongs to the system, a language's runtime or Replay, and so not
/// to a game. It allocates nothing.
bool isSystemModule(std::string_view path);

}  // namespace replay::os
