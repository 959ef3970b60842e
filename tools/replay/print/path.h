#pragma once

// Paths for scripts to open. A file's name may hold any bytes, which escaping would change.

#include "cli/console.h"

namespace replay::cli {

/// A line with exactly `path`, unless it goes to a terminal or has a line break in it.
void printPath(Console& console, const std::string& path);

/// The member `key`. If `path` is not UTF-8, `key`Base64 follows with its exact bytes.
JsonWriter& writePath(JsonWriter& out, const std::string& key, const std::string& path);

}  // namespace replay::cli
