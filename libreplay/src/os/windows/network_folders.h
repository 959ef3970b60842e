#pragma once

#include <string>

namespace replay::os {

/// cmd.exe refuses to work in a folder such as //nas/share/x. This spells such a folder with a
/// drive letter, which stands for its share until this process ends. Any other folder is returned
/// as it is, and so is one for which no letter can be had.
std::string onDrive(const std::string& folder);

}  // namespace replay::os
