#pragma once

// Makes users' text stay text in XML, in Markdown and in a shell.

#include <string>
#include <string_view>
#include <vector>

namespace replay::cli {

/// `raw` made printable, with each first text replaced by the second. The escape character itself
/// has to come first.
std::string escaped(std::string_view raw,
                    std::initializer_list<std::pair<std::string_view, std::string_view>> escapes);

/// `text` as a Markdown code span, in which GitHub finds no markup, link or mention.
std::string codeSpan(std::string_view text);

/// The words as they have to be typed into a shell, with nothing that a terminal would act on.
std::string shellCommand(const std::vector<std::string>& words);

}  // namespace replay::cli
