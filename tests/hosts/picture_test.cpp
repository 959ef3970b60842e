#include <fmt/format.h>
#include <libretro.h>

#include "abi/server.h"
#include "core/picture_json.h"
#include "hosts/libretro/emulator.h"
#include "hosts/libretro/frame.h"
#include "hosts/plugin_model.h"
#include "os/memory_io.h"
#include "support/host_test.h"

namespace replay::test {
namespace {

using namespace std::chrono_literals;

/// The JSON form of what it draws, or "none".
std::string drawn(Model& model) {
  const std::optional<Picture> picture = model.drawPicture();
  if (!picture) return "none";
  JsonWriter out;
  writePicture(out, *picture);
  return out.text();
}

void play(Model& model, std::int64_t from, std::int64_t ticks) {
  for (std::int64_t tick = from; tick < from + ticks; ++tick) {
    StepOutput output;
    model.step({.tick = {tick}}, output);
  }
}

std::unique_ptr<Model> started(const ModelFactory& factory) {
  std::unique_ptr<Model> model = factory.create();
  model->start(5, "");
  return model;
}

std::unique_ptr<Model> script(const std::string& path, const std::string& arguments = "",
                              std::chrono::milliseconds timeout = 60s) {
  return started(commandFactory(fmt::format("python3 \"{}\" {}", sourcePath(path), arguments),
                                {.timeout = timeout}));
}

const std::string faulty = "tests/hosts/games/faulty.py";

TEST(ProtocolPicture, IsNoneForAGameThatDoesNotKnowTheRequest) {
  EXPECT_EQ(drawn(*script(faulty, "none")), "none");
}

TEST(ProtocolPicture, FollowsTheGame) {
  const auto model = script(faulty, "none --draw=well");
  EXPECT_THAT(drawn(*model), HasSubstr("total 5"));
  play(*model, 0, 3);
  EXPECT_EQ(drawn(*model), R"({"width":10,"height":4,"shapes":[)"
                           R"({"shape":"text","width":10,"height":4,"label":"total 8"}]})");
}

TEST(ProtocolPicture, OfTheExampleHasEachCellAndTwoTiles) {
  const auto model = script("tools/examples/python/tiles.py");
  EXPECT_EQ(model->drawPicture().value_or(Picture()).shapes.size(), 18U);
  EXPECT_THAT(drawn(*model), HasSubstr(R"("label":"cell 15: )"));
}

TEST(ProtocolPicture, ThatIsBadLeavesTheGamePlayable) {
  for (const auto& [how, cause] : {std::pair{"error", "draw: out of ink"},
                                   {"nonsense", R"(picture.shapes[0].shape: "blob" is unknown)"},
                                   {"nan", "picture.width: it is nan"},
                                   {"misnamed", R"("picture" is missing)"}}) {
    const auto model = script(faulty, fmt::format("none --draw={} --draw-from=-1", how));
    const Error error = errorOf([&] { drawn(*model); });
    EXPECT_EQ(error.code(), ErrorCode::BadInput);
    EXPECT_THAT(error.what(), HasSubstr(cause));
    play(*model, 0, 2);
    EXPECT_EQ(model->hash() >> 60, 7U) << how;
    EXPECT_FALSE(model->save());
  }
}

TEST(ProtocolPicture, ThatEndsOrHangsTheGameNeedsANewStart) {
  for (const auto& [how, code] :
       {std::pair{"exit", ErrorCode::Crashed}, {"hang", ErrorCode::Timeout}}) {
    const auto model = script(faulty, fmt::format("none --draw={} --draw-from=0", how), 2s);
    play(*model, 0, 1);
    EXPECT_EQ(errorOf([&] { drawn(*model); }).code(), code);
    model->start(6, "");
    EXPECT_THAT(drawn(*model), HasSubstr("total 6"));
  }
}

TEST(ProtocolPicture, ThatAServedModelFailsToDrawIsAnErrorAnswer) {
  struct Painter final : Model {
    [[nodiscard]] ModelInfo info() const override { return {}; }
    void start(std::uint64_t /*seed*/, std::string_view /*config*/) override {}
    void step(const StepInput& /*input*/, StepOutput& /*output*/) override {}
    std::uint64_t hash() override { return 0; }
    std::optional<Picture> drawPicture() override {
      if (++calls == 1) throw std::runtime_error("out of ink");
      return Picture{calls == 2 ? 0.0 : 3.0, 2, {}, {}};
    }
    int calls = 0;
  };
  const std::string draw = "{\"op\":\"draw\"}\n";
  const std::string requests = draw + "{\"op\":\"start\",\"seed\":1}\n" + draw + draw + draw;
  Buffer answers;
  MemoryOutput output(answers);
  serveModel([] { return std::make_unique<Painter>(); },
             std::make_unique<MemoryInput>(asBytes(requests)), output);
  EXPECT_THAT(std::string(asText(answers)),
              AllOf(testing::StartsWith(R"({"error":"no game has started)"),
                    HasSubstr("{\"error\":\"out of ink\"}\n{\"error\":\"picture.width: "),
                    testing::EndsWith("{\"picture\":{\"width\":3,\"height\":2}}\n")));
}

class PluginPicture : public HostTest {
 protected:
  std::unique_ptr<Model> build(const std::string& source, const std::string& flags = "") {
    const std::string name = fmt::format("game{}.so", ++count_);
    must(fmt::format(
        "cc -std=c99 -Wall -Wextra -pedantic -Werror -shared -fPIC -I'{}' '{}' -o {} {}",
        sourcePath("libreplay/include"), sourcePath(source), name, flags));
    return started(pluginFactory(folder / name, {}));
  }
  std::unique_ptr<Model> least(const std::string& flags) {
    return build("tests/hosts/games/least.c", flags);
  }

 private:
  int count_ = 0;
};

TEST_F(PluginPicture, IsJsonOrAnImageOrNone) {
  EXPECT_EQ(drawn(*least("")), "none");
  EXPECT_EQ(drawn(*least("-DDRAWS=0")), "none");
  EXPECT_EQ(drawn(*least("-DDRAWS=1")), R"({"image":{"width":2,"height":1,"rgb":"/wAAAAD/"}})");
  EXPECT_THAT(drawn(*build("tools/examples/c_plugin/snake.c")),
              AllOf(HasSubstr(R"("label":"food")"),
                    HasSubstr(R"({"shape":"rect","x":8,"y":8,"color":"#114422","label":"head"})")));
}

TEST_F(PluginPicture, ThatIsBadLeavesTheGamePlayable) {
  for (const auto& [flag, cause] : {std::pair{"-DDRAWS=2", "draw_picture: out of ink"},
                                    {"-DDRAWS=3", "shapes: expected a list"},
                                    {"-DDRAWS=4", "is too large"},
                                    {"-DDRAWS=5", "it has 0 bytes"}}) {
    const auto model = least(flag);
    EXPECT_THAT(messageOf([&] { drawn(*model); }), HasSubstr(cause));
    play(*model, 0, 2);
  }
}

TEST_F(PluginPicture, OfTheColonyIsTheSameByEveryRoute) {
  const auto plugin = started(pluginFactory(COLONY_PLUGIN, {}));
  play(*plugin, 0, 40);
  const std::string picture = drawn(*plugin);
  EXPECT_THAT(picture, AllOf(HasSubstr("worker 1 of player 1"), HasSubstr(R"("rgb":")")));
  for (const char* option : {"", " --model '" COLONY_PLUGIN "'"}) {
    const auto hosted =
        started(commandFactory(fmt::format("'{}' host{}", REPLAY_PROGRAM, option), {}));
    play(*hosted, 0, 40);
    EXPECT_EQ(drawn(*hosted), picture);
  }
}

Buffer rgbOf(const std::optional<Picture>& picture) {
  return picture ? picture->image.rgb : Buffer();
}

TEST(EmulatorFrame, ReadsEachFormatAndSkipsWhatLiesBetweenRows) {
  const Buffer expected = {255, 0, 0, 0, 255, 0, 0, 0, 255, 132, 0, 8};
  const std::uint16_t fifteenBits[] = {0xfc00, 0x03e0, 0x1234, 0x001f, 0x4001};
  const std::uint16_t sixteenBits[] = {0xf800, 0x07e0, 0x1234, 0x001f, 0x8001};
  const std::uint32_t wide[] = {0x77ff0000, 0x00ff00, 0x1234, 0x0000ff, 0x840008};
  libretro::Frame frame;
  frame.keep(nullptr, 2, 2, 6);
  EXPECT_FALSE(frame.picture());
  frame.keep(fifteenBits, 2, 2, 6);
  EXPECT_EQ(rgbOf(frame.picture()), expected);
  frame.setFormat(RETRO_PIXEL_FORMAT_RGB565);
  frame.keep(sixteenBits, 2, 2, 6);
  EXPECT_EQ(rgbOf(frame.picture()), expected);
  frame.setFormat(RETRO_PIXEL_FORMAT_XRGB8888);
  frame.keep(wide, 2, 2, 12);
  frame.keep(nullptr, 0, 0, 0);
  EXPECT_EQ(rgbOf(frame.picture()), expected);
}

TEST(EmulatorFrame, IsThatOfTheLastStepAndIsGoneAfterALoad) {
  const auto model =
      started(libretro::factory("nestopia", "/usr/share/nes/efp.nes", REPLAY_PROGRAM, {}));
  EXPECT_EQ(drawn(*model), "none");
  play(*model, 0, 1);
  const Buffer first = rgbOf(model->drawPicture());
  play(*model, 1, 99);
  const Buffer save = model->save().value_or(Buffer());
  play(*model, 100, 1);
  const Picture picture = model->drawPicture().value_or(Picture());
  EXPECT_EQ(picture.image.width, 256U);
  // A white wall runs along the top of a black field.
  EXPECT_EQ(picture.image.rgb.at(0), 255);
  EXPECT_EQ(picture.image.rgb.at(std::size_t{3} * 256 * 50), 0);
  EXPECT_TRUE(picture.image.rgb != first);

  ASSERT_TRUE(model->load(save));
  EXPECT_EQ(drawn(*model), "none");
  play(*model, 100, 1);
  EXPECT_TRUE(rgbOf(model->drawPicture()) == picture.image.rgb);
}

}  // namespace
}  // namespace replay::test
