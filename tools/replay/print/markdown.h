#pragma once

#include <string>
#include <string_view>

namespace replay::cli {

/// `text` as a code span. Only there does a forge take nothing in it for markup, a link or a
/// mention.
std::string codeSpan(std::string_view text);

}  // namespace replay::cli
