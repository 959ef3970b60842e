#include "cli/print/words.h"

#include <fmt/format.h>

#include "convert/jsonl/command_printer.h"

namespace replay::cli {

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
  std::size_t end = 160;
  if (text.size() <= end) return std::string(text);
  while (end > 0 && (static_cast<std::uint8_t>(text[end]) & 0xc0) == 0x80) --end;
  return fmt::format("{}...", text.substr(0, end));
}

std::string formatCommand(const Schema& schema, Tick tick, std::string_view source, Bytes payload,
                          const std::string* rejection) {
  return fmt::format("tick {}  {}  {}{}", tick.value, source, schema.toJson(payload),
                     rejection != nullptr ? "  rejected: " + *rejection : "");
}

std::string formatCommand(const Schema& schema, const KeptCommand& command) {
  return formatCommand(schema, command.tick, command.source, command.payload,
                       command.rejection ? &*command.rejection : nullptr);
}

std::vector<std::string> formatFields(const FieldDifferences& fields, std::string_view indent,
                                      std::size_t most) {
  std::vector<std::string> lines;
  for (const FieldDifference& field : fields.listed) {
    if (lines.size() == most) break;
    lines.push_back(fmt::format("{}{}: {} -> {}{}", indent, field.path, shortened(field.a),
                                shortened(field.b),
                                field.ulps ? fmt::format(" ({} ULP)", *field.ulps) : ""));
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

void writeCommand(JsonWriter& out, const Schema& schema, const KeptCommand& command) {
  CommandPrinter(schema).print(out, command.tick, command.source, command.payload,
                               command.rejection ? &*command.rejection : nullptr);
}

}  // namespace replay::cli
