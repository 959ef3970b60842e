#include "blame/lead.h"

#include <algorithm>
#include <array>

#include "replay/error.h"

namespace replay {
namespace {

constexpr std::array<std::string_view, 7> leadKindNames = {
    "changed", "value", "branch", "onlyNow", "onlyBefore", "writtenBy", "stopped"};

}  // namespace

// The templates of core/members.h find these by their arguments, so they have to be in this
// namespace.
static std::string_view nameOf(Lead::Kind kind) {
  return leadKindNames.at(static_cast<std::size_t>(kind));
}

static void readFromJson(const Json& json, Lead::Kind& kind) {
  const auto* found = std::ranges::find(leadKindNames, json.asString());
  if (found == leadKindNames.end()) json.failExpecting("a kind of lead");
  kind = static_cast<Lead::Kind>(found - leadKindNames.begin());
}

static void listMembers(Members& members, Lead::Value& value) {
  members.add("name", value.name).add("a", value.a).add("b", value.b);
}

void listMembers(Members& members, Lead& lead) {
  if (!members.isReading()) {
    const StackFrame& place = lead.place();
    members.add("file", place.file).add("line", place.line).add("function", place.function);
  }
  members.add("why", lead.why).add("kind", lead.kind).add("changed", lead.isChanged);
  members.addIfSet("guess", lead.isGuess);
  members.add("source", lead.source).add("values", lead.values).add("stack", lead.stack);
  if (lead.stack.empty()) throw Error(ErrorCode::BadInput, "a lead has no stack");
}

void listMembers(Members& members, Blame& blame) {
  members.add("tick", blame.tick).add("field", blame.field).add("fields", blame.fields.listed);
  members.add("fieldCount", blame.fields.total).add("leads", blame.leads);
  members.addIfSet("notes", blame.notes);
}

}  // namespace replay
