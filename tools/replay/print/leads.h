#pragma once

// Places in a game's source, as people read them.

#include "blame/lead.h"
#include "cli/console.h"

namespace replay::cli {

/// Such as `src/unit.cpp:41 in Unit::hit`. A file below the current folder is named from there.
std::string formatPlace(const StackFrame& frame);

/// A line for each of the innermost frames.
std::vector<std::string> formatStack(const Stack& stack, std::string_view indent);

/// The first `most` leads, each with its source line, its values and its callers.
std::vector<std::string> formatLeads(std::span<const Lead> all, std::size_t most);
/// The same, and then the notes.
void printLeads(Console& console, const Blame& blame, std::size_t most);

}  // namespace replay::cli
