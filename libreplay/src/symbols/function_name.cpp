#include "symbols/function_name.h"

#include <cxxabi.h>

#include <cctype>
#include <cstdlib>
#include <memory>

namespace replay {
namespace {

constexpr std::string_view operatorWord = "operator";

bool beginsWithOperator(std::string_view text) {
  if (!text.starts_with(operatorWord) || text == operatorWord) return false;
  const auto next = static_cast<unsigned char>(text[operatorWord.size()]);
  return std::isalnum(next) == 0 && next != '_';
}

/// The length of the name that `text` begins with. Its brackets do not open anything.
std::size_t lengthOfName(std::string_view text) {
  if (!beginsWithOperator(text)) return std::min(text.find_first_of("<([{: "), text.size());
  const std::string_view sign = text.substr(operatorWord.size());
  if (sign.starts_with("()") || sign.starts_with("[]")) return operatorWord.size() + 2;
  const std::size_t end =
      sign.starts_with(' ') ? sign.find_first_of("<(") : sign.find_first_not_of("+-*/%^&|~!=<>,");
  std::size_t length = std::min(end, sign.size());
  // In `operator==<int>`, the last sign opens the template arguments.
  if (length > 1 && length < sign.size() && sign[length - 1] == '<' && sign[length] != '(' &&
      sign[length] != ' ') {
    --length;
  }
  return operatorWord.size() + length;
}

/// The length up to and including the bracket that closes the one that `text` begins with.
std::size_t lengthOfBrackets(std::string_view text) {
  const char opening = text.front();
  const char closing = ">)]}"[std::string_view("<([{").find(opening)];
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == opening) ++depth;
    if (text[at] == closing && --depth == 0) return at + 1;
  }
  return text.size();
}

std::string simplified(std::string_view text) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  std::string name;
  bool hasParameters = false;  // After them come only qualifiers, or a local class.
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with(anonymous)) {
      length = anonymous.size();
    } else if (text.starts_with("::{") || text.starts_with("::$_")) {
      break;  // GCC and Clang name a lambda's class in these ways.
    } else if (text.starts_with("::")) {
      name += "::";
      length = 2;
      hasParameters = false;
    } else if (text.find_first_of("<([{") == 0) {
      hasParameters = hasParameters || (text.front() == '(' && name != "decltype ");
      length = lengthOfBrackets(text);
    } else if (text.front() == ' ') {
      // What came before a space was the return type.
      if (name == "decltype") {
        name += ' ';
      } else if (!hasParameters && !text.starts_with(" <")) {
        name.clear();
      }
    } else {
      length = std::max<std::size_t>(lengthOfName(text), 1);
      if (!hasParameters) name += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return name;
}

}  // namespace

std::string sourceNameOfSymbol(std::string_view symbol) {
  // The compiler's copies and parts have endings such as `.constprop.0` and `.cold`.
  std::string whole(symbol.substr(0, symbol.find_first_of(".@", 1)));
  if (!whole.starts_with("_Z")) return whole;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      ::abi::__cxa_demangle(whole.c_str(), nullptr, nullptr, nullptr), std::free);
  const std::string name = demangled ? simplified(demangled.get()) : "";
  return name.empty() ? whole : name;
}

std::string_view withoutTemplateArguments(std::string_view name) {
  return name.substr(0, beginsWithOperator(name) ? lengthOfName(name) : name.find('<'));
}

}  // namespace replay
