#pragma once

#include <string>
#include <string_view>

namespace replay::os {

/// Puts a file's name in place of each path in `text` that starts at a disk's root or leads through
/// a home folder, in either system's spelling, and takes the token or password out of an address.
/// Such a path names an account or a project, so a text that is shared must not have it. A relative
/// path stays, since it serves anyone with the same checkout. A text is cut at 16 KiB.
std::string withoutMachinePaths(std::string_view text);

/// Puts "USER" in place of the name of this process's account, wherever that is a whole word.
std::string withoutUserName(std::string text);

}  // namespace replay::os
