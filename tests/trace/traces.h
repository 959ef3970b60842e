#pragma once

// Ways to look at a trace of native code.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "symbols/symbols.h"
#include "trace/trace.h"

namespace replay::test {

#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)
constexpr bool tracesNativeCode = true;
#else
constexpr bool tracesNativeCode = false;
#endif

inline std::string jsonOf(const Trace& trace) {
  JsonWriter json;
  writeAsJson(json, trace);
  return json.text();
}

/// The values of the events of one kind, each as "name before>after".
inline std::vector<std::string> valuesIn(const Trace& trace, TraceEvent::Kind kind,
                                         bool isNamedOnly = false) {
  std::vector<std::string> texts;
  for (const TraceEvent& event : trace.events) {
    for (const auto& [name, before, after] : event.values) {
      if (event.kind != kind || (isNamedOnly && name.empty())) continue;
      texts.push_back(name.empty() ? before + after : fmt::format("{} {}>{}", name, before, after));
    }
  }
  return texts;
}

inline std::vector<std::string> fieldWritesIn(const Trace& trace) {
  return valuesIn(trace, TraceEvent::Kind::Write, true);
}

inline std::vector<TraceEvent> eventsIn(const Trace& trace, TraceEvent::Kind kind) {
  std::vector<TraceEvent> events = trace.events;
  std::erase_if(events, [&](const TraceEvent& event) { return event.kind != kind; });
  return events;
}

/// The functions of an event's stack that are in `file`, innermost first and without their scopes.
inline std::string callersOf(const Trace& trace, const TraceEvent& event, std::string_view file) {
  static Symbols symbols;
  std::vector<std::string> names;
  for (std::optional index = event.frame; index; index = trace.frames[*index].caller) {
    for (const StackFrame& frame : symbols.resolve(trace.frames[*index].place)) {
      if (frame.file.ends_with(file))
        names.push_back(frame.function.substr(frame.function.rfind(':') + 1));
    }
  }
  return fmt::to_string(fmt::join(names, " "));
}

}  // namespace replay::test
