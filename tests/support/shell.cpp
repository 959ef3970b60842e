#include "support/shell.h"

#include <fmt/format.h>

#include <sstream>
#include <stdexcept>

#include "core/json.h"

namespace replay::test {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

}  // namespace

std::vector<std::string> Ran::lines() const { return split(out, '\n'); }

std::string mustRun(const TempFolder& folder, const std::string& command) {
  const Ran ran = shell(folder, "set -e; " + command);
  if (ran.status != 0) {
    throw std::runtime_error(
        fmt::format("`{}` exited with {}:\n{}{}", command, ran.status, ran.out, ran.err));
  }
  return ran.out;
}

std::string jsonAt(const std::string& json, const std::string& path) {
  JsonDocument document;
  const Json* value = &document.parse(json);
  for (const std::string& step : split(path, '/')) {
    if (!value->is(Json::Type::Array)) {
      value = &value->get(step);
      continue;
    }
    const std::size_t index = std::stoul(step);
    if (index >= value->size()) value->fail("there is no element " + step);
    auto element = value->begin();
    for (std::size_t skipped = 0; skipped < index; ++skipped) ++element;
    value = &*element;
  }
  return std::string(value->is(Json::Type::String) ? value->asString() : value->raw());
}

}  // namespace replay::test
