#pragma once

#include <string>

namespace replay {

/// The name of a symbol's function as the source has it, such as `World::step`. It has no
/// parameters, template arguments or anonymous namespace. A lambda is the function around it.
std::string sourceNameOfSymbol(std::string_view symbol);

/// One part of a name without its template arguments, such as `operator<` for `operator< <int>`.
std::string_view withoutTemplateArguments(std::string_view name);

}  // namespace replay
