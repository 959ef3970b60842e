#include "core/members.h"

#include <fmt/format.h>

#include "core/json_number.h"
#include "core/text.h"
#include "core/value_json.h"

namespace replay {

Members& Members::addExactText(std::string_view name, std::string& text) {
  if (isReading()) return add(name, text);
  out_->key(name).exactText(text);
  return *this;
}

Members& Members::addJson(std::string_view name, std::string& json) {
  if (isReading()) {
    JsonWriter compact;
    writeJson(compact, in_->get(name));
    json = compact.text();
  } else {
    out_->key(name).raw(json);
  }
  return *this;
}

Members& Members::addPath(const std::string& name, const std::string& path) {
  add(name, path);
  return isUtf8(path) ? *this : add(name + "Base64", toBase64(asBytes(path)));
}

void listMembers(Members& members, FieldDifference& field) {
  members.add("path", field.path).addJson("a", field.a).addJson("b", field.b);
  members.addIfSet("ulps", field.ulps);
  if (members.has("label", !field.label.empty())) members.addJson("label", field.label);
  members.addIfSet("nullSide", field.nullSide);
}

void listMembers(Members& members, StackFrame& frame) {
  for (const auto& [name, text] : {std::pair("function", &frame.function), {"file", &frame.file}})
    if (members.has(name, true)) members.add(name, *text);
  if (members.has("line", true)) members.add("line", frame.line);
  members.addIfSet("module", frame.module).addIfSet("address", frame.address);
}

void listMembers(Members& members, ShownCommand& command) {
  members.add("tick", command.tick).addExactText("source", command.source);
  members.addJson("command", command.json);
  if (!members.has("rejected", command.rejection.has_value())) return;
  members.addExactText("rejected",
                       command.rejection ? *command.rejection : command.rejection.emplace());
}

void writeDecimal(JsonWriter& out, double number) { out.raw(fmt::format("{:.6f}", number)); }

double readDecimal(const Json& json) {
  if (!json.is(Json::Type::Number)) json.failExpecting("a number");
  return nearestDouble(json.raw());
}

}  // namespace replay
