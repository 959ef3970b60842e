#pragma once

#include <string>
#include <string_view>

namespace replay::report {

/// Puts a file's name in place of each path in `text` that starts at a disk's root or leads through
/// a home folder, in either system's spelling, and takes the token or password out of an address.
/// The page is made to be shared, and such a path names an account or a project. A relative path
/// stays, since it serves anyone with the same checkout. A text is cut at 16 KiB.
std::string withoutMachinePaths(std::string_view text);

/// Puts `exec:COMMAND` in place of `model` in `text`, if it is a command with more than plain words
/// and relative paths. Any variable, option or address in a command may hold a secret.
std::string withoutCommand(std::string text, const std::string& model);

}  // namespace replay::report
