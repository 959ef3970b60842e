#include "check/finding.h"

#include <algorithm>
#include <array>

#include "check/batch.h"
#include "core/commands.h"

namespace replay {
namespace {

constexpr std::array<std::string_view, 9> verdictNames = {"corrupt",   "incompatible", "diverged",
                                                          "failed",    "crashed",      "timeout",
                                                          "unchecked", "incomplete",   "ok"};

/// `workers[id=17].x` becomes `workers[].x`. An offset into bytes is all that names a field there.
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

/// A crashed program's message ends in its log. Only where it exited by itself, as after an
/// uncaught exception, is the last line of that likely to be about the crash.
std::string withoutLog(const std::string& cause) {
  constexpr std::string_view lead = "; its standard error ends: ";
  const std::size_t log = cause.find(lead);
  if (log == std::string::npos) return cause;
  std::string head = cause.substr(0, log);
  if (head.find("exited") == std::string::npos) return head;
  const std::size_t bar = cause.rfind(" | ");
  return head + ":" +
         cause.substr(bar != std::string::npos && bar > log ? bar + 2 : log + lead.size() - 1);
}

}  // namespace

std::string_view nameOf(Verdict verdict) { return verdictNames[static_cast<std::size_t>(verdict)]; }

std::optional<Verdict> verdictNamed(std::string_view name) {
  const auto* found = std::ranges::find(verdictNames, name);
  if (found == verdictNames.end()) return std::nullopt;
  return static_cast<Verdict>(found - verdictNames.begin());
}

Finding failureIn(const Outcome& outcome) {
  if (!outcome.error) return {};
  const ErrorCode code = outcome.error->code();
  if (code != ErrorCode::Crashed && code != ErrorCode::Timeout) throw Error(*outcome.error);
  return {code == ErrorCode::Crashed ? Verdict::Crashed : Verdict::Timeout, outcome.error->what(),
          outcome.tick};
}

std::string signatureOf(const Finding& finding) {
  std::string verdict(nameOf(finding.verdict));
  if (!isFailure(finding.verdict) || finding.verdict == Verdict::Timeout) return verdict;
  return verdict + ": " +
         (finding.fields.listed.empty() ? withoutNumbers(withoutLog(finding.cause))
                                        : shapeOfPath(finding.fields.listed.front().path));
}

bool failsSameWay(const Finding& wanted, const Finding& found) {
  if (wanted.verdict != found.verdict) return false;
  if (wanted.fields.listed.empty()) return signatureOf(wanted) == signatureOf(found);
  const std::string shape = shapeOfPath(wanted.fields.listed.front().path);
  return std::ranges::any_of(found.fields.listed, [&](const FieldDifference& field) {
    return shapeOfPath(field.path) == shape;
  });
}

ShownCommand show(const KeptCommand& command, const Schema& schema) {
  return {command.tick, command.source, schema.toJson(command.payload), command.rejection};
}

}  // namespace replay
