#pragma once

#include <string>
#include <string_view>

namespace replay::report {

/// Puts a file's name in place of each path in `text` that starts at a disk's root or leads through
/// a home folder, in either system's spelling, and takes the token out of a server's address. The
/// page is made to be shared, and such a path names an account or a project. A relative path
/// stays, since it serves anyone with the same checkout. A text is cut at 16 KiB.
std::string withoutMachinePaths(std::string_view text);

}  // namespace replay::report
