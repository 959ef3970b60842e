#include <gmock/gmock.h>

#include <cstdio>

#include "core/limits.h"
#include "core/type_table.h"
#include "fixtures/counter.h"
#include "os/file.h"
#include "os/paths.h"
#include "support/errors.h"
#include "support/files.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

class Recording : public ::testing::Test {
 protected:
  static WholeReplay read(const std::string& file) {
    Reader reader(file);
    return WholeReplay::read(reader);
  }

  const TempFolder folder;
  const std::string path = folder / "game.rply";
};

TEST_F(Recording, SurvivesARenameAndSparesTheFileThatTookItsName) {
  Recorder first(path, {.seed = 1});
  for (int tick = 0; tick < 100; ++tick) first.beginTick();
  const std::string moved = folder / "moved.rply";
  ASSERT_EQ(std::rename(path.c_str(), moved.c_str()), 0);
  const std::uint64_t journalSize = os::sizeOf(moved);
  Recorder second(path, {.seed = 2});
  second.beginTick();
  first.finish();
  second.beginTick();
  second.finish();
  EXPECT_EQ(read(moved).ticks.size(), 100);
  EXPECT_LT(os::sizeOf(moved), journalSize);
  EXPECT_EQ(read(path).ticks.size(), 2);
  EXPECT_EQ(Reader(first.reopen()).header().seed, 1);
}

TEST_F(Recording, SaysSoIfItsFileWasDeleted) {
  Recorder recorder(path, {});
  os::removeFile(path);
  folder.write("game.rply", "another file");
  EXPECT_THAT(messageOf([&] { recorder.finish(); }), HasSubstr("deleted or replaced"));
  EXPECT_EQ(folder.read("game.rply"), "another file");
}

TEST_F(Recording, GoesOnAfterAKeyframeOrAnAttachmentThatIsTooLarge) {
  Recorder recorder(path, {});
  recorder.beginTick();
  EXPECT_THAT(messageOf([&] {
                recorder.setKeyframe({Buffer(200'000'000), Buffer(70'000'000)});
              }),
              AllOf(HasSubstr("limit of 256 MiB"), HasSubstr("compress the save")));
  EXPECT_THROW(recorder.attach({"film", Buffer(limits::blockBytes)}), Error);
  EXPECT_THROW(recorder.beginTick(UINT32_MAX), Error);
  recorder.mark({"still tick 0"});
  recorder.beginTick();
  recorder.finish();
  const WholeReplay replay = read(path);
  ASSERT_EQ(replay.ticks.size(), 2);
  EXPECT_EQ(replay.ticks[0].markers.size(), 1);
  EXPECT_TRUE(replay.ending.complete);
}

TEST_F(Recording, EndsWholeWithoutAKeyframeIfTheModelsSaveIsTooLarge) {
  struct Hoarder final : Model {
    [[nodiscard]] ModelInfo info() const override { return {}; }
    void start(std::uint64_t /*seed*/, std::string_view /*config*/) override {}
    void step(const StepInput& /*input*/, StepOutput& /*output*/) override {}
    std::uint64_t hash() override { return 1; }
    std::optional<Buffer> save() override { return Buffer(limits::blockBytes); }
  } game;
  Recorder recorder(path, {});
  recorder.step(game);
  EXPECT_EQ(errorOf([&] { recorder.finish(game); }).code(), ErrorCode::Limit);
  EXPECT_TRUE(read(path).ending.complete);
}

TEST_F(Recording, RefusesAPayloadInStandardFramingButNotOneThatLooksLikeIt) {
  const Schema move = TypeTable::makeSchema({{.name = "Move",
                                              .dataWords = 2,
                                              .fields = {{"unit", {TypeKind::UInt32}, 0},
                                                         {"x", {TypeKind::UInt32}, 1},
                                                         {"flags", {TypeKind::UInt64}, 1}}}},
                                            {});
  Recorder recorder(path, {.model = {.commandSchema = move}, .sources = {"p1"}});
  Buffer framed = {0, 0, 0, 0, 3, 0, 0, 0};
  const Buffer payload = move.fromJson(R"({"unit":7,"x":9})");
  framed.insert(framed.end(), payload.begin(), payload.end());
  EXPECT_THAT(messageOf([&] { recorder.add(0, framed); }), HasSubstr("segment table"));
  const Buffer alike = move.fromJson(R"({"unit":0,"x":1,"flags":5})");
  recorder.add(0, alike);
  EXPECT_EQ(toBuffer(recorder.beginTick().front().payload), alike);
}

}  // namespace
}  // namespace replay::test
