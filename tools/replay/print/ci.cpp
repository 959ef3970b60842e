#include "cli/print/ci.h"

#include <fmt/format.h>

#include "core/text.h"

namespace replay::cli {
namespace {

using Escapes = std::initializer_list<std::pair<std::string_view, std::string_view>>;

/// The escape character itself has to come first.
std::string escaped(std::string_view raw, Escapes escapes) {
  std::string text = printable(raw);
  for (const auto& [from, to] : escapes) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
      text.replace(at, from.size(), to);
    }
  }
  return text;
}

std::string forXml(std::string_view text) {
  return escaped(text, {{"&", "&amp;"},
                        {"<", "&lt;"},
                        {">", "&gt;"},
                        {"\"", "&quot;"},
                        {"\xef\xbf\xbe", "\\ufffe"},
                        {"\xef\xbf\xbf", "\\uffff"}});
}

std::string forProperty(std::string_view text) {
  return escaped(text, {{"%", "%25"}, {":", "%3A"}, {",", "%2C"}});
}

std::vector<std::string> linesOf(const VerifyReport& report) {
  std::vector<std::string> lines = {formatHeadline(report)};
  for (const auto& part :
       {formatEvidence(report), formatNotes(report.result), formatNextSteps(report)}) {
    lines.insert(lines.end(), part.begin(), part.end());
  }
  return lines;
}

}  // namespace

std::string annotationOf(const VerifyReport& report) {
  const CheckResult& result = report.result;
  std::string message;
  for (const std::string& line : linesOf(report)) {
    message += (message.empty() ? "" : "%0A") + escaped(line, {{"%", "%25"}});
  }
  return fmt::format("::{} file={},title={}::{}\n",
                     result.verdict == Verdict::Incomplete ? "warning" : "error",
                     forProperty(report.file), forProperty(signatureOf(result)), message);
}

void JUnitReport::add(const VerifyReport& report) {
  const Verdict verdict = report.result.verdict;
  ++tests_;
  cases_ += fmt::format(R"(    <testcase classname="replay.verify" name="{0}" file="{0}")",
                        forXml(report.file));
  if (verdict == Verdict::Ok) {
    cases_ += "/>\n";
    return;
  }
  ++(isFailure(verdict) ? failures_ : errors_);
  std::string body;
  for (const std::string& line : linesOf(report)) body += forXml(line) + "\n";
  cases_ += fmt::format(">\n      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n    </testcase>\n",
                        isFailure(verdict) ? "failure" : "error", nameOf(verdict),
                        forXml(formatHeadline(report)), body);
}

std::string JUnitReport::text() const {
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="{0}" failures="{1}" errors="{2}">
  <testsuite name="replay verify" tests="{0}" failures="{1}" errors="{2}" skipped="0">
{3}  </testsuite>
</testsuites>
)",
                     tests_, failures_, errors_, cases_);
}

}  // namespace replay::cli
