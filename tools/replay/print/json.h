#pragma once

#include "cli/console.h"
#include "cli/print/remedies.h"
#include "core/members.h"

namespace replay::cli {

/// Prints a result that lists its members, or the object whose members a function lists.
void printJson(Console& console, const auto& result) {
  JsonWriter out;
  writeAsJson(out, result, flagsFor);
  console.json(out);
}

/// The same, after the member `file`.
void printJson(Console& console, const std::string& file, const auto& result) {
  printJson(console, [&](Members& members) { members.add("file", file).include(result); });
}

}  // namespace replay::cli
