#include "cli/print/junit.h"
#include "cli/print/quoting.h"

#include <fmt/format.h>

#include "cli/print/verification.h"
#include "cli/print/words.h"

namespace replay::cli {
namespace {

std::string forXml(std::string_view text) {
  return escaped(text, {{"&", "&amp;"},
                        {"<", "&lt;"},
                        {">", "&gt;"},
                        {"\"", "&quot;"},
                        {"\xef\xbf\xbe", "\\ufffe"},
                        {"\xef\xbf\xbf", "\\uffff"}});
}

std::string propertiesOf(const Versions& versions) {
  std::string xml;
  for (const auto& [name, version] :
       {std::pair("recordedVersion", versions.recorded), {"modelVersion", versions.model}}) {
    if (!version || version->empty()) continue;
    xml += fmt::format(R"(<property name="{}" value="{}"/>)", name, forXml(*version));
  }
  return xml.empty() ? "" : "      <properties>" + xml + "</properties>\n";
}

}  // namespace

const ReportForm JUnitReport::form = {[](std::string_view start) {
                                        return start.starts_with('<') &&
                                               start.find("<testsuite") != std::string_view::npos;
                                      },
                                      [](const std::string& problem) {
                                        JUnitReport report;
                                        report.addProblem(problem);
                                        return report.text();
                                      }};

void JUnitReport::addProblem(const std::string& problem) {
  ++tests_;
  ++errors_;
  cases_ += fmt::format(R"(    <testcase classname="replay.verify" name="the run" time="0">
      <error type="error" message="{0}">{0}</error>
    </testcase>
)",
                        forXml(problem));
}

void JUnitReport::add(const VerifyReport& report) {
  const Verdict verdict = report.result.verdict;
  ++tests_;
  seconds_ += report.seconds;
  cases_ +=
      fmt::format(R"(    <testcase classname="replay.verify" name="{0}" file="{0}" time="{1:.6f}")",
                  forXml(report.file), report.seconds);
  const std::string properties = propertiesOf(report.versions);
  if (verdict == Verdict::Ok) {
    cases_ += properties.empty() ? "/>\n" : ">\n" + properties + "    </testcase>\n";
    return;
  }
  std::string body;
  for (const std::string& line : formatWhole(report)) body += forXml(line) + "\n";
  if (report.isExcused()) {
    ++skipped_;
    cases_ += fmt::format(">\n      <skipped message=\"in quarantine: {}\">{}</skipped>\n",
                          forXml(report.quarantineReason), body);
  } else {
    ++(isFailure(verdict) ? failures_ : errors_);
    cases_ += fmt::format(">\n      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n",
                          isFailure(verdict) ? "failure" : "error", nameOf(verdict),
                          forXml(formatHeadline(report)), body);
  }
  cases_ += properties + "    </testcase>\n";
}

std::string JUnitReport::text() const {
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="{0}" failures="{1}" errors="{2}" time="{4:.6f}">
  <testsuite name="replay verify" tests="{0}" failures="{1}" errors="{2}" skipped="{3}" time="{4:.6f}">
{5}  </testsuite>
</testsuites>
)",
                     tests_, failures_, errors_, skipped_, seconds_, cases_);
}

}  // namespace replay::cli
