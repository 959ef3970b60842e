#include <algorithm>

#include "verify/result.h"

namespace replay {
namespace {

bool isNumber(std::string_view word) {
  constexpr std::size_t shortestHash = 8;
  const std::size_t digit = word.find_first_of("0123456789");
  if (digit == std::string_view::npos) return false;
  return digit == word.find_first_not_of("-.") ||
         (word.size() >= shortestHash &&
          word.find_first_not_of("0123456789abcdef") == std::string_view::npos);
}

std::string withoutNumbers(std::string_view text) {
  constexpr std::string_view separators = " ,;:()[]{}=#\"'/";
  std::string shape;
  while (!text.empty()) {
    const std::size_t length = std::max<std::size_t>(text.find_first_of(separators), 1);
    const std::string_view word = text.substr(0, length);
    shape += isNumber(word) ? "N" : word;
    text.remove_prefix(word.size());
  }
  return shape;
}

/// The message about a crashed program ends with its log, which differs from run to run. The log's
/// last line is kept if the program exited by itself, since it then tends to name the exception.
std::string withoutLog(const std::string& cause) {
  std::string_view lead = "; its standard error ends: ";
  if (cause.find(lead) == std::string::npos) lead = "; its output ends: ";
  const std::size_t log = cause.find(lead);
  if (log == std::string::npos) return cause;
  std::string head = cause.substr(0, log);
  if (head.find("exited") == std::string::npos) return head;
  const std::size_t bar = cause.rfind(" | ");
  return head + ":" +
         cause.substr(bar != std::string::npos && bar > log ? bar + 2 : log + lead.size() - 1);
}

}  // namespace

std::string shapeOfPath(std::string_view path) {
  if (path.starts_with("bytes[")) return std::string(path);
  std::string shape;
  bool inside = false;
  for (const char letter : path) {
    inside = inside && letter != ']';
    if (!inside) shape += letter;
    inside = inside || letter == '[';
  }
  return shape;
}

std::string signatureOf(const CheckResult& result) {
  std::string verdict(nameOf(result.verdict));
  if (!isFailure(result.verdict) || result.verdict == Verdict::Timeout) return verdict;
  // What was expected is the same for a whole group, and its numbers are part of it.
  if (result.verdict == Verdict::Failed && result.cause.starts_with("expected ") &&
      result.cause.find(", but ") != std::string::npos &&
      result.cause.find(": line ") != std::string::npos)
    return verdict + ": " + result.cause.substr(0, result.cause.find(", but "));
  if (result.divergence == Divergence::Nondeterministic) return verdict + ": nondeterministic";
  if (!result.suspects.listed.empty())
    return verdict + ": " + shapeOfPath(result.suspects.listed.front().path);
  return verdict + ": " +
         (result.fields.listed.empty() ? withoutNumbers(withoutLog(result.cause))
                                       : shapeOfPath(result.fields.listed.front().path));
}

bool failsSameWay(const CheckResult& wanted, const CheckResult& found) {
  if (wanted.verdict != found.verdict) return false;
  if (wanted.fields.listed.empty()) return signatureOf(wanted) == signatureOf(found);
  const std::string shape = shapeOfPath(wanted.fields.listed.front().path);
  return std::ranges::any_of(found.fields.listed, [&](const FieldDifference& field) {
    return shapeOfPath(field.path) == shape;
  });
}

}  // namespace replay
