#include "report/code_places.h"

#include <fmt/format.h>

#include "os/own_process.h"
#include "os/paths.h"
#include "report/machine_paths.h"
#include "report/packing.h"
#include "suite/checkout.h"

namespace replay::report {
namespace {

/// The game's own texts may hold a path too.
std::string forPage(std::string_view text) { return clipped(withoutMachinePaths(text), 500); }

template <typename T>
std::span<const T> atMost(const std::vector<T>& all, std::size_t most) {
  return std::span(all).first(std::min(all.size(), most));
}

std::string sharedNameOf(const std::string& file) {
  const std::string top = checkoutAround(".");
  // From a folder above the home folder, a relative path would name the account all the same.
  const bool isShared = top != os::folderOf(os::followLinks(top)) &&
                        !os::isWithin(os::environmentVariable("HOME").value_or("/"), top);
  return (isShared ? pathInCheckout(file, top) : std::nullopt).value_or(os::fileNameOf(file));
}

void writeStack(JsonWriter& out, const Stack& stack) {
  constexpr std::size_t mostFrames = 30;
  out.beginArray();
  for (const StackFrame& frame : atMost(stack, mostFrames)) {
    std::string place;
    if (!frame.file.empty()) {
      place = sharedNameOf(frame.file) + (frame.line > 0 ? fmt::format(":{}", frame.line) : "");
    } else if (!frame.module.empty()) {
      place = fmt::format("{}+{:#x}", os::fileNameOf(frame.module), frame.address);
    }
    out.beginArray().value(forPage(place)).value(forPage(frame.function)).endArray();
  }
  out.endArray();
}

void writeLead(JsonWriter& out, const Lead& lead) {
  constexpr std::size_t mostValues = 10;
  out.beginObject().member("why", forPage(lead.why));
  out.member("isWriter", lead.kind == Lead::Kind::WrittenBy).member("isChanged", lead.isChanged);
  out.member("source", forPage(lead.source)).key("values").beginArray();
  for (const auto& [name, a, b] : atMost(lead.values, mostValues))
    out.beginArray().value(forPage(name)).value(forPage(a)).value(forPage(b)).endArray();
  writeStack(out.endArray().key("stack"), lead.stack);
  out.endObject();
}

}  // namespace

void writeCode(JsonWriter& out, const Finding& finding) {
  constexpr std::size_t mostLeads = 5;
  out.key("leads").beginArray();
  for (const Lead& lead : atMost(finding.leads, mostLeads)) writeLead(out, lead);
  writeStack(out.endArray().key("stack"), finding.stack);
  out.key("log").beginArray();
  for (const std::string& line : finding.log) out.value(forPage(line));
  out.endArray();
}

}  // namespace replay::report
