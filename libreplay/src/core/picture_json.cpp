#include "core/picture_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/parse_number.h"
#include "core/text.h"
#include "replay/error.h"

namespace replay {
namespace {

using Shape = Picture::Shape;

/// In the order of Shape::Kind.
constexpr std::array<std::string_view, 4> kindNames = {"rect", "circle", "line", "text"};

constexpr double largestNumber = 1e12;
constexpr std::size_t mostShapes = 1'000'000;
constexpr std::size_t mostLabelBytes = 4096;
constexpr std::uint32_t longestImageSide = 16384;
constexpr std::uint64_t mostPixels = std::uint64_t{4096} * 4096;

[[noreturn]] void refuse(std::string_view place, std::string_view problem) {
  throw Error(ErrorCode::BadInput, fmt::format("{}: {}", place, problem));
}

void checkNumber(std::string_view name, double number, bool mayBeNegative) {
  const double least = mayBeNegative ? -largestNumber : 0;
  if (number >= least && number <= largestNumber) return;  // False for NaN.
  refuse(name,
         fmt::format("it is {}; use a number from {:g} to {:g}", number, least, largestNumber));
}

void checkShape(const Shape& shape) {
  if (static_cast<std::size_t>(shape.kind) >= kindNames.size()) {
    refuse("shape", "it is not a rect, a circle, a line or a text");
  }
  checkNumber("x", shape.x, true);
  checkNumber("y", shape.y, true);
  checkNumber("width", shape.width, shape.kind == Shape::Kind::Line);
  checkNumber("height", shape.height, shape.kind == Shape::Kind::Line);
  if (shape.color > 0xffffff) {
    refuse("color", fmt::format("it is {:#x}; use 0xRRGGBB, with no alpha", shape.color));
  }
  if (shape.label.size() > mostLabelBytes) {
    refuse("label",
           fmt::format("it has {} bytes; use at most {}", shape.label.size(), mostLabelBytes));
  }
}

void checkShapeCount(std::size_t count) {
  if (count <= mostShapes) return;
  refuse("picture.shapes", fmt::format("there are {}; draw at most {}", count, mostShapes));
}

void checkImage(const Picture::Image& image) {
  const std::size_t needed = imageBytes(image.width, image.height);
  if (image.rgb.size() == needed) return;
  refuse("picture.image.rgb",
         fmt::format("it has {}, and {} by {} pixels need {}; give three bytes for each pixel",
                     counted(image.rgb.size(), "byte"), image.width, image.height, needed));
}

void checkSide(std::string_view name, double side, const Picture::Image& image) {
  checkNumber(name, side, false);
  if (side > 0 || !image.rgb.empty()) return;
  refuse(name, "it is missing or 0; give a positive width and height, or an image");
}

void writeShape(JsonWriter& out, const Shape& shape) {
  const Shape usual;
  out.beginObject().member("shape", kindNames[static_cast<std::size_t>(shape.kind)]);
  if (shape.x != usual.x) out.key("x").real(shape.x);
  if (shape.y != usual.y) out.key("y").real(shape.y);
  if (shape.width != usual.width) out.key("width").real(shape.width);
  if (shape.height != usual.height) out.key("height").real(shape.height);
  if (shape.color != usual.color) out.member("color", fmt::format("#{:06x}", shape.color));
  if (!shape.label.empty()) out.member("label", shape.label);
  out.endObject();
}

/// Null if the member is missing, null or empty. Lua cannot tell an empty list from an empty
/// object.
const Json* given(const Json& object, std::string_view name) {
  const Json* member = object.find(name);
  if (member == nullptr || member->is(Json::Type::Null)) return nullptr;
  const bool isContainer = member->is(Json::Type::Array) || member->is(Json::Type::Object);
  return isContainer && member->size() == 0 ? nullptr : member;
}

void readNumber(const Json& object, std::string_view name, double& number) {
  const Json* json = given(object, name);
  if (json == nullptr) return;
  const std::optional<double> read = parseDecimal<double>(json->numberText());
  if (!read) json->failExpecting("a number");
  number = *read;
}

Shape::Kind readKind(const Json& json) {
  const auto found = std::ranges::find(kindNames, json.asString());
  if (found == kindNames.end()) {
    json.fail(
        fmt::format("{} is unknown; {}", json.raw(), suggestName(json.asString(), kindNames)));
  }
  return static_cast<Shape::Kind>(found - kindNames.begin());
}

std::uint32_t readColor(const Json& json) {
  const std::string_view text = json.is(Json::Type::String) ? json.asString() : "";
  const bool hasForm = text.starts_with('#') && (text.size() == 4 || text.size() == 7);
  const auto digits = hasForm ? parseHex(text.substr(1)) : std::nullopt;
  if (!digits) json.failExpecting(R"("#rgb" or "#rrggbb")");
  const auto color = static_cast<std::uint32_t>(*digits);
  if (text.size() == 7) return color;
  return ((color & 0xf00) << 8 | (color & 0xf0) << 4 | (color & 0xf)) * 0x11;
}

Shape readShape(const Json& json) {
  json.expectKeys({"shape", "x", "y", "width", "height", "color", "label"});
  Shape shape;
  if (const Json* kind = given(json, "shape")) shape.kind = readKind(*kind);
  readNumber(json, "x", shape.x);
  readNumber(json, "y", shape.y);
  readNumber(json, "width", shape.width);
  readNumber(json, "height", shape.height);
  if (const Json* color = given(json, "color")) shape.color = readColor(*color);
  if (const Json* label = given(json, "label")) {
    shape.label = label->is(Json::Type::Number) ? label->raw() : label->asString();
  }
  return shape;
}

Picture::Image readImage(const Json& json) {
  json.expectKeys({"width", "height", "rgb"});
  return {json.get("width").asInteger<std::uint32_t>(),
          json.get("height").asInteger<std::uint32_t>(), json.get("rgb").asBase64()};
}

}  // namespace

std::size_t imageBytes(std::uint32_t width, std::uint32_t height) {
  const std::uint64_t pixels = std::uint64_t{width} * height;
  if (std::max(width, height) > longestImageSide || pixels > mostPixels) {
    refuse("picture.image",
           fmt::format("{} by {} is too large; use at most {} pixels, and {} to a side", width,
                       height, mostPixels, longestImageSide));
  }
  return 3 * pixels;
}

void checkPicture(const Picture& picture) {
  checkImage(picture.image);
  checkSide("picture.width", picture.width, picture.image);
  checkSide("picture.height", picture.height, picture.image);
  checkShapeCount(picture.shapes.size());
  for (std::size_t index = 0; index < picture.shapes.size(); ++index) {
    try {
      checkShape(picture.shapes[index]);
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("picture.shapes[{}].{}", index, error.what()));
    }
  }
}

void writePicture(JsonWriter& out, const Picture& picture) {
  out.beginObject();
  if (picture.width != 0) out.key("width").real(picture.width);
  if (picture.height != 0) out.key("height").real(picture.height);
  if (!picture.shapes.empty()) {
    out.key("shapes").beginArray();
    for (const Shape& shape : picture.shapes) writeShape(out, shape);
    out.endArray();
  }
  if (const Picture::Image& image = picture.image; !image.rgb.empty()) {
    out.key("image").beginObject().member("width", image.width).member("height", image.height);
    out.key("rgb").base64(image.rgb).endObject();
  }
  out.endObject();
}

Picture readPicture(const Json& json, Picture::Image image) {
  json.expectKeys({"width", "height", "shapes", "image"});
  Picture picture;
  readNumber(json, "width", picture.width);
  readNumber(json, "height", picture.height);
  if (const Json* shapes = given(json, "shapes")) {
    checkShapeCount(shapes->asArray().size());
    picture.shapes.reserve(shapes->size());
    for (const Json& shape : *shapes) picture.shapes.push_back(readShape(shape));
  }
  const Json* ownImage = given(json, "image");
  picture.image = ownImage != nullptr ? readImage(*ownImage) : std::move(image);
  checkPicture(picture);
  return picture;
}

}  // namespace replay
