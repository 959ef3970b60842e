#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/picture_json.h"
#include "match.h"

namespace replay::colony {
namespace {

using Kind = Picture::Shape::Kind;

TEST(ColonyPicture, ShowsTheTerrainAndEachThingWithItsGlyphAndChangesNothing) {
  Match match;
  match.run(50);
  const Buffer before = match.save();
  const Picture picture = match.model.drawPicture().value_or(Picture());
  checkPicture(picture);
  EXPECT_EQ(match.save(), before);

  ASSERT_EQ(picture.width, match.view.width());
  ASSERT_EQ(picture.height, match.view.height());
  ASSERT_EQ(picture.image.width, picture.width);
  const std::map<std::string_view, int> reds = {
      {"grass", 0xe9}, {"mud", 0xde}, {"rock", 0xb4}, {"water", 0xa9}};
  for (int y = 0, at = 0; y < match.view.height(); ++y) {
    for (int x = 0; x < match.view.width(); ++x, at += 3) {
      ASSERT_EQ(picture.image.rgb.at(at), reds.at(match.view.terrainAt(x, y).kind));
    }
  }

  const std::size_t firstUnit = 2 * match.view.buildings().size();
  ASSERT_EQ(picture.shapes.size(), firstUnit + 2 * match.view.units().size());
  EXPECT_EQ(picture.shapes[0].kind, Kind::Rect);
  EXPECT_THAT(picture.shapes[0].label, testing::StartsWith("hall 1 of player 1, "));
  const MapUnit unit = match.unit(1);
  const Picture::Shape& circle = picture.shapes[firstUnit];
  EXPECT_EQ(circle.kind, Kind::Circle);
  EXPECT_EQ(circle.x, unit.x);
  EXPECT_EQ(circle.y, unit.y);
  EXPECT_EQ(circle.label, fmt::format("worker 1 of player 1, {}, health 30", unit.activity));
  EXPECT_EQ(picture.shapes[firstUnit + 1].kind, Kind::Text);
  EXPECT_EQ(picture.shapes[firstUnit + 1].label, "w");
}

}  // namespace
}  // namespace replay::colony
