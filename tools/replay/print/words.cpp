#include "cli/print/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text.h"
#include "core/value_json.h"

namespace replay::cli {
namespace {

/// Up to `most` positions, in order. The state's top-level parts take turns, so that one with many
/// differences cannot hide the others.
std::vector<std::size_t> spreadOverParts(std::span<const FieldDifference> fields,
                                         std::size_t most) {
  std::map<std::string, std::size_t> seenInPart;
  std::vector<std::size_t> turns;
  std::vector<std::size_t> positions;
  for (const FieldDifference& field : fields) {
    positions.push_back(turns.size());
    turns.push_back(seenInPart[field.path.substr(0, field.path.find_first_of(".["))]++);
  }
  std::ranges::stable_sort(positions, {}, [&](std::size_t position) { return turns[position]; });
  positions.resize(std::min(most, positions.size()));
  std::ranges::sort(positions);
  return positions;
}

/// A small count points to rounding. A large one says less than the two values do.
std::string distanceIfSmall(const FieldDifference& field) {
  constexpr std::uint64_t mostUlps = 1000;
  return field.ulps && *field.ulps <= mostUlps ? fmt::format(" ({} ULP)", *field.ulps) : "";
}

}  // namespace

std::string formatSize(std::uint64_t bytes) {
  constexpr double step = 1024;
  auto size = static_cast<double>(bytes);
  if (size < step) return fmt::format("{} B", bytes);
  for (const char* unit : {"KiB", "MiB"}) {
    size /= step;
    if (size < step) return fmt::format("{:.1f} {}", size, unit);
  }
  return fmt::format("{:.1f} GiB", size / step);
}

std::string shortened(std::string_view text) {
  constexpr std::size_t most = 160;
  return std::string(startOf(text, most)) + (text.size() > most ? "..." : "");
}

std::string formatCommand(const Schema& schema, Tick tick, std::string_view source, Bytes payload,
                          const std::string* rejection, ValueTexts& textOf) {
  return fmt::format("tick {}  {}  {}{}", tick.value, source,
                     textOf(schema, payload, JsonStyle::Readable),
                     rejection != nullptr ? "  rejected: " + *rejection : "");
}

std::string formatCommand(const ShownCommand& command) {
  return fmt::format("tick {}  {}  {}{}", command.tick.value, command.source,
                     shortened(command.json),
                     command.rejection ? "  rejected: " + shortened(*command.rejection) : "");
}

std::vector<std::string> formatFields(const FieldDifferences& fields, std::string_view indent,
                                      std::size_t most) {
  std::vector<std::string> lines;
  for (const std::size_t position : spreadOverParts(fields.listed, most)) {
    const FieldDifference& field = fields.listed[position];
    if (field.a == "null" && field.b == "null") {
      lines.push_back(fmt::format("{}{}: {}", indent, field.labelledPath(),
                                  field.nullSide == "a" ? "null -> absent" : "absent -> null"));
      continue;
    }
    lines.push_back(fmt::format("{}{}: {} -> {}{}", indent, field.labelledPath(),
                                shortened(field.a), shortened(field.b), distanceIfSmall(field)));
  }
  if (fields.total > lines.size()) {
    lines.push_back(fmt::format("{}and {} more", indent, fields.total - lines.size()));
  }
  return lines;
}

void printFields(Console& console, const FieldDifferences& fields, std::string_view indent,
                 std::size_t most) {
  for (const std::string& line : formatFields(fields, indent, most)) console.line(line);
}

}  // namespace replay::cli
