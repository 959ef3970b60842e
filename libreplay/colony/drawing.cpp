#include "colony/drawing.h"

#include <fmt/format.h>

#include <array>

namespace replay::colony {
namespace {

using Kind = Picture::Shape::Kind;

constexpr std::uint32_t white = 0xffffff;

/// A config may add kinds of terrain, which look like rock or grass.
std::uint32_t colorOf(const MapTerrain& terrain) {
  if (terrain.kind == "mud") return 0xded6bf;
  if (terrain.kind == "water") return 0xa9cdec;
  return terrain.solid ? 0xb4b8bd : 0xe9f1df;
}

/// Red is kept for raiders. Players beyond the palette share colours, and differ by their labels.
std::uint32_t colorOfOwner(int owner) {
  constexpr std::array<std::uint32_t, 14> palette = {
      0x2f6fde, 0xe8821e, 0x1f9d6b, 0x9257d1, 0xd9488f, 0x16a5bf, 0x9a6b3f,
      0xa3a821, 0x5c6b84, 0x7fb0f5, 0xf0b866, 0x78cba4, 0xc3a2ec, 0xef9fc4};
  return owner == 0 ? 0xc22b2b : palette[(owner - 1) % palette.size()];
}

/// Halfway to white.
std::uint32_t paler(std::uint32_t color) { return (color >> 1 & 0x7f7f7f) + 0x808080; }

Picture::Image terrainOf(const GameMap& map) {
  const int width = map.width();
  const int height = map.height();
  Picture::Image image{static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height), {}};
  image.rgb.reserve(std::size_t{3} * image.width * image.height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const std::uint32_t color = colorOf(map.terrainAt(x, y));
      for (const int shift : {16, 8, 0}) image.rgb.push_back(color >> shift & 0xff);
    }
  }
  return image;
}

void drawThing(Picture& picture, const auto& thing, Kind kind, std::string_view state,
               bool isFinished) {
  const double x = thing.x;
  const double y = thing.y;
  const std::uint32_t color = colorOfOwner(thing.owner);
  const std::string owner = thing.owner == 0 ? "" : fmt::format(" of player {}", thing.owner);
  picture.shapes.push_back(
      {kind, x, y, 1, 1, isFinished ? color : paler(color),
       fmt::format("{} {}{}, {}, health {}", thing.kind, thing.id, owner, state, thing.health)});
  picture.shapes.push_back(
      {Kind::Text, x, y, 1, 1, isFinished ? white : color, std::string(1, thing.glyph)});
}

}  // namespace

Picture pictureOf(const GameMap& map) {
  Picture picture;
  picture.image = terrainOf(map);
  picture.width = picture.image.width;
  picture.height = picture.image.height;
  for (const MapBuilding& building : map.buildings()) {
    drawThing(picture, building, Kind::Rect, building.state, building.finished);
  }
  for (const MapUnit& unit : map.units())
    drawThing(picture, unit, Kind::Circle, unit.activity, true);
  return picture;
}

}  // namespace replay::colony
