#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.h"
#include "core/value_json.h"
#include "play/view.h"
#include "sim/states.h"

namespace replay::play {
namespace {

struct Field {
  std::string path;
  std::string value;
};

/// Appends one line for each field. A list of objects gets one line for each element.
void flatten(const Json& json, const std::string& path, std::vector<Field>& into) {
  if (json.is(Json::Type::Object)) {
    for (const Json& member : json) {
      flatten(member, fmt::format("{}{}{}", path, path.empty() ? "" : ".", member.key()), into);
    }
  } else if (json.size() > 0 && (*json.begin()).size() > 0) {
    std::size_t index = 0;
    for (const Json& element : json) {
      into.push_back({fmt::format("{}[{}]", path, index++), std::string(element.raw())});
    }
  } else {
    into.push_back({path, std::string(json.raw())});
  }
}

std::vector<Field> fieldsOf(Model& model) {
  constexpr std::size_t bytesPerLine = 16;
  const std::optional<Buffer> view = viewOf(model);
  const Schema schema = model.info().stateSchema;
  std::vector<Field> fields = {{"(hash)", toHex(hashBytes(model.hash()))}};
  if (!view) return fields;
  if (schema.encoding() == Schema::Encoding::Raw) {
    for (std::size_t at = 0; at < view->size(); at += bytesPerLine) {
      const Bytes line = Bytes(*view).subspan(at, std::min(bytesPerLine, view->size() - at));
      fields.push_back({fmt::format("0x{:04x}", at), fmt::format("{:02x}", fmt::join(line, " "))});
    }
    return fields;
  }
  JsonWriter text;
  writeValue(text, schema, *view, JsonStyle::Filled);
  flatten(JsonDocument().parse(text.text()), "", fields);
  return fields;
}

class FieldsView final : public View {
 public:
  explicit FieldsView(Model& model) : model_(model) {}

  void update() override { isStale_ = true; }
  void rebuild() override { isStale_ = true; }
  [[nodiscard]] int heightWithin(int rows) const override { return rows * 2 / 3; }

  void draw(Terminal& terminal, Area area) override {
    if (std::exchange(isStale_, false)) earlier_ = std::exchange(fields_, fieldsOf(model_));
    const int count = static_cast<int>(fields_.size());
    scroll_.y = std::clamp(scroll_.y, 0, std::max(count - area.height, 0));
    for (int index = scroll_.y; index < std::min(count, scroll_.y + area.height); ++index) {
      const auto& [path, value] = fields_[index];
      const bool hasChanged = index < std::ssize(earlier_) && earlier_[index].value != value;
      const int y = area.y + index - scroll_.y;
      const int x = terminal.put(area.x, y, fmt::format(" {:<16} ", path), {Colour::Cyan});
      const std::size_t hidden = std::min<std::size_t>(scroll_.x, value.size());
      terminal.put(x, y, std::string_view(value).substr(hidden, 4 * area.width),
                   hasChanged ? Style{Colour::Yellow, true} : Style());
    }
  }

  void act(Action action, Controls& /*controls*/) override {
    constexpr int columnsPerPress = 8;
    scroll_.x = std::max(scroll_.x + shiftOf(action).x * columnsPerPress, 0);
    scroll_.y += shiftOf(action).y;
  }

 private:
  Model& model_;
  bool isStale_ = true;
  std::vector<Field> fields_;
  std::vector<Field> earlier_;
  Shift scroll_;
};

}  // namespace

std::unique_ptr<View> fieldsView(Model& model) { return std::make_unique<FieldsView>(model); }

}  // namespace replay::play
