#pragma once

// A page is for other people, so it names no folder of this machine and no command that runs a
// game.

#include <string>
#include <vector>

#include "cli/options/checking.h"

namespace replay::cli {

/// A relative path serves anyone with the same checkout. An absolute one means nothing to the
/// page's readers and may name an account, so only its last one or two parts are kept.
std::string asShared(const std::string& path, std::size_t parts = 1);
/// Each path as it can be shared, with its folder if two would otherwise have one name.
std::vector<std::string> allAsShared(const std::vector<std::string>& paths);
std::string withoutCommandsOf(const Job& job, const std::string& text);

}  // namespace replay::cli
