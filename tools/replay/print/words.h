#pragma once

// Values as people read them.

#include <string>

#include "cli/console.h"
#include "core/commands.h"
#include "core/compare.h"
#include "core/value_texts.h"

namespace replay::cli {

/// Such as "812 B" or "4.2 MiB".
std::string formatSize(std::uint64_t bytes);

/// `text`, cut to about a line's length.
std::string shortened(std::string_view text);

/// Such as `tick 12  p1  {"move":{…}}`.
std::string formatCommand(const Schema& schema, Tick tick, std::string_view source, Bytes payload,
                          const std::string* rejection, ValueTexts& textOf);
/// The same, with long parts shortened.
std::string formatCommand(const ShownCommand& command);

/// Up to `most`, as `path: a -> b`, and how many more there are.
std::vector<std::string> formatFields(const FieldDifferences& fields, std::string_view indent,
                                      std::size_t most);
void printFields(Console& console, const FieldDifferences& fields, std::string_view indent,
                 std::size_t most);

}  // namespace replay::cli
