#include "trace/trace.h"

#include <algorithm>
#include <array>

#include "replay/error.h"

namespace replay {
namespace {

constexpr std::array<std::string_view, 3> eventKindNames = {"line", "write", "note"};

}  // namespace

// The templates of core/members.h find these by their arguments, so they have to be in this
// namespace.
static std::string_view nameOf(TraceEvent::Kind kind) {
  return eventKindNames.at(static_cast<std::size_t>(kind));
}

static void readFromJson(const Json& json, TraceEvent::Kind& kind) {
  const auto* found = std::ranges::find(eventKindNames, json.asString());
  if (found == eventKindNames.end()) json.failExpecting("line, write or note");
  kind = static_cast<TraceEvent::Kind>(found - eventKindNames.begin());
}

static void listMembers(Members& members, TraceRequest::Window& window) {
  members.add("first", window.first).add("last", window.last);
}

static void listMembers(Members& members, TracedValue& value) {
  members.addIfSet("name", value.name).addIfSet("before", value.before).add("after", value.after);
}

static void listMembers(Members& members, TraceEvent& event) {
  members.add("kind", event.kind).add("frame", event.frame).addIfSet("values", event.values);
}

static void listMembers(Members& members, Trace::Frame& frame) {
  members.include(frame.place).addIfSet("caller", frame.caller);
}

void listMembers(Members& members, TraceRequest& request) {
  members.add("fields", request.fields).addIfSet("window", request.window);
}

void listMembers(Members& members, Trace& trace) {
  members.add("frames", trace.frames).add("events", trace.events);
  members.addIfSet("hasEveryLine", trace.hasEveryLine);
  members.addIfSet("narrowedAfter", trace.narrowedAfter).addIfSet("limits", trace.limits);
  for (std::size_t index = 0; index < trace.frames.size(); ++index) {
    if (trace.frames[index].caller >= index)
      throw Error(ErrorCode::BadInput, "a frame's caller is not an earlier frame");
  }
  for (const TraceEvent& event : trace.events) {
    if (event.frame >= trace.frames.size())
      throw Error(ErrorCode::BadInput, "an event names no frame");
  }
}

}  // namespace replay
