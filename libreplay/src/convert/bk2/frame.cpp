#include "convert/bk2/frame.h"

#include <fmt/format.h>

#include <set>

#include "convert/text_lines.h"
#include "core/text.h"
#include "replay/error.h"

namespace replay::bk2 {
namespace {

constexpr std::size_t mostMarks = 2048;
constexpr std::size_t axisWidth = 5;
constexpr char released = '.';

struct KnownAxis {
  std::string_view platform;
  std::string_view nameEnd;
  std::int32_t neutral = 0;
};

constexpr KnownAxis knownAxes[] = {
    {"PSX", "Stick X", 128}, {"PSX", "Stick Y", 128}, {"NDS", "Touch X", 128},
    {"NDS", "Touch Y", 96},  {"3DS", "Touch X", 160}, {"3DS", "Touch Y", 120},
    {"3DS", "Tilt X", 160},  {"3DS", "Tilt Y", 120},  {"3DS", "Pad X", 0},
    {"3DS", "Pad Y", 0},     {"3DS", "Stick X", 0},   {"3DS", "Stick Y", 0},
    {"N64", "Axis", 0},
};

/// Removes an axis value from the start of `text` and returns it. A comma or a digit can also be a
/// button's letter, so this returns nothing unless the text has an axis's full form.
std::optional<std::int32_t> takeAxis(std::string_view& text) {
  const std::size_t comma = text.find_first_not_of(" -0123456789");
  if (comma == std::string_view::npos || comma < axisWidth || text[comma] != ',') {
    return std::nullopt;
  }
  const auto value = parseDecimal<std::int32_t>(trimmed(text.substr(0, comma)));
  if (value) text.remove_prefix(comma + 1);
  return value;
}

/// Takes a character, or one byte where the text is not UTF-8. Returns its bytes as a number.
std::int32_t takeLetter(std::string_view& text) {
  const bool ascii = static_cast<std::uint8_t>(text.front()) < 0x80;
  const std::size_t length = ascii ? 1 : std::max<std::size_t>(firstCharacter(text).length, 1);
  std::int32_t letter = 0;
  std::memcpy(&letter, text.data(), length);
  text.remove_prefix(length);
  return letter == released ? 0 : letter == 0 ? '?' : letter;
}

void appendLetter(std::string& text, std::uint32_t letter) {
  if (letter == 0) text += released;
  for (; letter != 0; letter >>= 8) text += static_cast<char>(letter);
}

}  // namespace

void FrameLine::parse(std::string_view line) {
  std::string_view text = withoutLineEnd(line);
  lineEnd = line.substr(text.size());
  shape.clear();
  kinds.clear();
  values.clear();
  while (!text.empty()) {
    if (shape.size() == mostMarks) {
      throw Error(ErrorCode::Limit,
                  fmt::format("a frame has more controls than the limit of {}; check that this is "
                              "a movie",
                              mostMarks));
    }
    if (text.front() == bar) {
      shape += bar;
      text.remove_prefix(1);
      continue;
    }
    const auto position = shape.ends_with(button) ? std::nullopt : takeAxis(text);
    shape += position ? axis : button;
    kinds += shape.back();
    values.push_back(position ? *position : takeLetter(text));
  }
}

std::string FrameLine::print() const {
  std::string text;
  auto value = values.begin();
  for (const char mark : shape) {
    if (mark == bar) text += bar;
    if (mark == axis) text += fmt::format("{:{}},", *value++, axisWidth);
    if (mark == button) appendLetter(text, *value++);
  }
  return text + lineEnd;
}

std::vector<std::string_view> namesIn(std::string_view logKey) {
  std::vector<std::string_view> names;
  while (!logKey.empty() && names.size() < mostMarks / 2) {
    std::string_view name = logKey.substr(0, logKey.find('|'));
    logKey.remove_prefix(std::min(name.size() + 1, logKey.size()));
    // A lone '#' before a bar is a button's name; at the very end it opens an empty group.
    while (name.starts_with('#') && (name.size() > 1 || logKey.empty())) name.remove_prefix(1);
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

Controls::Controls(std::string_view logKey, std::string kinds, std::size_t unnamed)
    : kinds_(std::move(kinds)) {
  const std::vector<std::string_view> names = namesIn(logKey);
  const std::uint32_t axisBits = 32 * std::ranges::count(kinds_, FrameLine::axis);
  std::uint32_t axes = 0;
  std::uint32_t bits = axisBits;
  std::set<std::string> taken;
  StructType frame{.name = "Frame"};
  for (const char kind : kinds_) {
    const std::size_t number = frame.fields.size() + 1;
    const bool isNamed = number > unnamed && number - unnamed <= names.size();
    std::string name =
        isNamed ? printable(names[number - unnamed - 1]) : fmt::format("control {}", number);
    while (!taken.insert(name).second) name += fmt::format(" ({})", number);
    const bool isAxis = kind == FrameLine::axis;
    frame.fields.push_back({.name = std::move(name),
                            .type = {isAxis ? TypeKind::Int32 : TypeKind::Bool},
                            .offset = isAxis ? axes++ : bits++});
  }
  frame.dataWords = wire::wordsFor(bits);
  schema_ = TypeTable::makeSchema({std::move(frame)}, {});
}

Bytes Controls::encode(const FrameLine& line) {
  const StructType& frame = TypeTable::of(schema_)->root();
  out_.reset(limits::payloadBytes);
  const std::size_t start = out_.initStruct(0, frame.dataWords, 0);
  for (std::size_t i = 0; i < std::min(kinds_.size(), line.kinds.size()); ++i) {
    if (line.values[i] == 0 || line.kinds[i] != kinds_[i]) continue;
    const FieldType& field = frame.fields[i];
    out_.setValue(start, field.offset, field.type.bits(),
                  kinds_[i] == FrameLine::axis ? line.values[i] : 1);
  }
  return out_.bytes();
}

std::vector<std::int32_t> Controls::decode(Bytes payload) const {
  wire::Reader reader(payload);
  const wire::Struct frame = reader.readStruct(reader.root());
  std::vector<std::int32_t> values;
  values.reserve(kinds_.size());
  for (const FieldType& field : TypeTable::of(schema_)->root().fields) {
    values.push_back(static_cast<std::int32_t>(frame.value(field.offset, field.type.bits())));
  }
  return values;
}

std::vector<std::int32_t> Controls::neutralValues(std::string_view platform,
                                                  const FrameLine& usual) const {
  const std::vector<FieldType>& fields = TypeTable::of(schema_)->root().fields;
  std::vector<std::int32_t> values(fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (usual.kinds[i] != FrameLine::axis) continue;
    values[i] = usual.values[i];
    for (const KnownAxis& axis : knownAxes) {
      if (axis.platform == platform && fields[i].name.ends_with(axis.nameEnd)) {
        values[i] = axis.neutral;
      }
    }
  }
  return values;
}

void FramePrinter::learn(const FrameLine& line) {
  if (!full_.kinds.starts_with(line.kinds) || !line.lineEnd.ends_with('\n')) return;
  current_ = line;
  for (std::size_t i = 0; i < line.values.size(); ++i) {
    if (line.values[i] != 0) full_.values[i] = line.values[i];
  }
}

std::string FramePrinter::print(std::span<const std::int32_t> values) const {
  const bool fits = std::ranges::all_of(values.subspan(current_.kinds.size()), std::logical_not());
  FrameLine line = fits ? current_ : full_;
  for (std::size_t i = 0; i < line.values.size(); ++i) {
    const bool pressed = line.kinds[i] == FrameLine::button && values[i] != 0;
    line.values[i] = pressed ? full_.values[i] : values[i];
  }
  return line.print();
}

}  // namespace replay::bk2
