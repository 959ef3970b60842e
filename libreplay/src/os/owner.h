#pragma once

#include <string>

namespace replay::os {

/// Whether `path`, or the link that it is, belongs to an account that neither runs this process
/// nor owns the current folder. False if nothing is there.
bool belongsToStranger(const std::string& path);

}  // namespace replay::os
