#include <gmock/gmock.h>

#include <limits>

#include "core/picture_json.h"
#include "support/errors.h"

namespace replay::test {
namespace {

using testing::HasSubstr;

Picture read(const std::string& text) { return readPicture(JsonDocument().parse(text)); }

std::string textOf(const Picture& picture) {
  JsonWriter out;
  writePicture(out, picture);
  return out.text();
}

std::string withShape(const std::string& shape) {
  return R"({"width":4,"height":2,"shapes":[{},)" + shape + "]}";
}

TEST(PictureJson, KeepsEveryMember) {
  const std::string text =
      R"({"width":40.5,"height":20,"shapes":[{"shape":"rect"},)"
      R"({"shape":"line","x":-3,"y":0.1,"width":-2,"height":0,"color":"#002b0f","label":"é\"<"},)"
      R"({"shape":"circle"},{"shape":"text"}],"image":{"width":2,"height":1,"rgb":"/wAAAAD/"}})";
  const Picture picture = read(text);
  EXPECT_EQ(textOf(picture), text);
  EXPECT_EQ(picture.shapes.at(1).kind, Picture::Shape::Kind::Line);
  EXPECT_EQ(picture.shapes.at(1).color, 0x002b0fU);
  EXPECT_EQ(picture.image.rgb, (Buffer{255, 0, 0, 0, 0, 255}));
}

TEST(PictureJson, TakesWhatScriptLanguagesWrite) {
  EXPECT_EQ(textOf(read(R"({"width":4.0,"height":2e0,"shapes":{},"image":[]})")),
            R"({"width":4,"height":2})");
  EXPECT_EQ(textOf(read(R"({"shapes":null,"image":{"width":1.0,"height":1.0,"rgb":"AQID"}})")),
            R"({"image":{"width":1,"height":1,"rgb":"AQID"}})");
  EXPECT_THAT(textOf(read(withShape(R"({"x":null,"color":"#C2b","label":64})"))),
              HasSubstr(R"({"shape":"rect","color":"#cc22bb","label":"64"})"));
}

TEST(PictureJson, NamesThePlaceAndCauseOfNonsense) {
  const std::pair<std::string, const char*> cases[] = {
      {"7", "expected an object"},
      {"{}", "picture.width: it is missing or 0"},
      {R"({"width":4,"height":-2})", "picture.height: it is -2"},
      {R"({"width":4,"height":2,"shapes":"none"})", "shapes: expected a list"},
      {withShape("7"), "shapes[1]: expected an object"},
      {withShape(R"({"shape":"cirle"})"), R"(shapes[1].shape: "cirle" is unknown; did you mean)"},
      {withShape(R"({"colour":"#fff"})"), R"(shapes[1].colour: unknown key; did you mean "color")"},
      {withShape(R"({"color":"red"})"), "shapes[1].color: expected \"#rgb\""},
      {withShape(R"({"color":"#12g"})"), "shapes[1].color: expected \"#rgb\""},
      {withShape(R"({"x":true})"), "shapes[1].x: expected a number"},
      {withShape(R"({"x":"nan"})"), "shapes[1].x: it is nan"},
      {withShape(R"({"y":1e300})"), "shapes[1].y: it is 1e+300"},
      {withShape(R"({"width":-1})"), "shapes[1].width: it is -1"},
      {withShape(R"({"label":")" + std::string(5000, 'a') + "\"}"), "label: it has 5000 bytes"},
      {R"({"image":{"width":2,"height":1,"rgb":"AQID"}})", "3 bytes, and 2 by 1 pixels need 6"},
      {R"({"image":{"width":1,"height":1,"rgb":"?"}})", "image.rgb: expected base64"},
      {R"({"image":{"width":4294967295,"height":4294967295,"rgb":""}})", "is too large"},
  };
  for (const auto& each : cases) {
    const Error error = errorOf([&] { read(each.first); });
    EXPECT_EQ(error.code(), ErrorCode::BadInput);
    EXPECT_THAT(error.what(), HasSubstr(each.second));
  }
}

TEST(PictureCheck, RefusesWhatOnlyAStructCanHold) {
  const auto refusalOf = [](const Picture::Shape& shape) {
    return messageOf([&] { checkPicture({4, 2, {shape}, {}}); });
  };
  EXPECT_THAT(refusalOf({.x = std::numeric_limits<double>::infinity()}),
              HasSubstr("picture.shapes[0].x: it is inf"));
  EXPECT_THAT(refusalOf({.color = 0xff000000}), HasSubstr("no alpha"));
}

}  // namespace
}  // namespace replay::test
