#include <fmt/format.h>

#include "core/json.h"
#include "core/text.h"
#include "hosts/libretro/emulator.h"
#include "os/file.h"
#include "support/host_test.h"

namespace replay::test {
namespace {

const std::string efp = "/usr/share/nes/efp.nes";
const std::string nestopia = " --model libretro:nestopia --content " + efp;

/// A Game Boy cartridge that keeps adding the direction keys to the byte at 0xC000.
std::string gameBoyRom() {
  std::string rom(32768, '\0');
  const auto put = [&](std::size_t offset, std::initializer_list<int> bytes) {
    for (const int byte : bytes) rom[offset++] = static_cast<char>(byte);
  };
  put(0x100, {0x00, 0xc3, 0x50, 0x01});  // nop; jp 0x150
  put(0x104, {0xce, 0xed, 0x66, 0x66});  // Emulators recognise a cartridge by this.
  put(0x150, {0xf3, 0x21, 0x00, 0xc0,    // di; ld hl, 0xc000
              0x3e, 0x20, 0xe0, 0x00,    // Select the direction keys.
              0xf0, 0x00, 0x86, 0x77,    // ld a, (keys); add a, (hl); ld (hl), a
              0x18, 0xfa});              // Back to reading them.
  return rom;
}

class Emulator : public HostTest {
 protected:
  /// Holds left, but right in frame `turn`. The game reads the pad from about frame 72 on.
  void writeMovie(const std::string& name, int frames, int turn = -1,
                  const std::string& keys = "") {
    std::string text =
        "version 3\nromFilename efp\nromChecksum base64:xyPf7rfydLeez4PiLo5lqA==\n"
        "port0 1\nport1 0\nport2 0\n" +
        keys;
    for (int frame = 0; frame < frames; ++frame) {
      text += frame == turn ? "|0|R.......|||\n" : "|0|.L......|||\n";
    }
    folder.write(name, text);
  }

  Buffer ramAt(const std::string& file, int tick, const std::string& model) {
    const std::string state =
        must(fmt::format("replay state {} --at {} --json{}", file, tick, model));
    return fromBase64(jsonAt(state, "ram")).value_or(Buffer());
  }
};

TEST_F(Emulator, NestopiasRamIsFceuxsAtEveryCheckpoint) {
  SKIP_WITHOUT_CORPUS();
  const std::string summary =
      must(fmt::format("replay record -o walk.rply --json --keyframe-interval 70 --script '{}'{}",
                       corpusPath("efp/efp-walk-a.fm2"), nestopia));
  EXPECT_EQ(jsonAt(summary, "firstTick"), "1");
  EXPECT_EQ(jsonAt(must("replay verify walk.rply --json" + nestopia), "hashesChecked"), "2199");
  JsonDocument document;
  const Json& checkpoints =
      document.parse(os::readFile(corpusPath("efp/efp-walk-a.expected.json"))).get("checkpoints");
  ASSERT_GT(checkpoints.size(), 10U);
  for (const Json& checkpoint : checkpoints) {
    const int frame = checkpoint.get("frame").asInteger<int>();
    Buffer ram = ramAt("walk.rply", frame - 1, nestopia);
    ASSERT_EQ(ram.size(), 2048U);
    ram.erase(ram.begin() + 0x100, ram.begin() + 0x200);
    EXPECT_EQ(libretro::fingerprintOf(ram).substr(7), checkpoint.get("sha256_no_stack").asString())
        << "frame " << frame;
  }
}

TEST_F(Emulator, OneChangedInputMakesDiffNameTheTickAndTheAddresses) {
  writeMovie("a.fm2", 120);
  writeMovie("b.fm2", 120, 90);
  must("replay record -o a.rply --script a.fm2" + nestopia);
  must("replay record -o b.rply --script b.fm2" + nestopia);
  const Ran ran = run("replay diff a.rply b.rply --json" + nestopia);
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(jsonAt(ran.out, "firstCommandTick"), "90");
  EXPECT_EQ(jsonAt(ran.out, "firstStateTick"), "90");
  EXPECT_EQ(jsonAt(ran.out, "fieldsTick"), "90");
  EXPECT_THAT(jsonAt(ran.out, "fields/0/path"), testing::StartsWith("bytes[0x001"));
}

TEST_F(Emulator, TheHostItselfSkipsNothing) {
  writeMovie("movie.fm2", 91);
  std::string script;
  for (int tick = 0; tick < 90; ++tick) {
    script += fmt::format(R"({{"tick":{},"source":"p1","command":{{"pad":{{"left":true}}}}}})"
                          "\n",
                          tick);
  }
  folder.write("script.jsonl", script);
  must("replay record -o movie.rply --script movie.fm2" + nestopia);
  must("replay record -o script.rply --script script.jsonl" + nestopia);
  EXPECT_EQ(ramAt("movie.rply", 90, nestopia), ramAt("script.rply", 89, nestopia));
  EXPECT_NE(ramAt("movie.rply", 89, nestopia), ramAt("script.rply", 89, nestopia));
}

TEST_F(Emulator, AWrongRomOrCoreIsRefusedByName) {
  writeMovie("movie.fm2", 5);
  must("replay record -o game.rply --script movie.fm2" + nestopia);
  std::string rom = os::readFile(efp);
  rom[5000] ^= 1;
  folder.write("hack.nes", rom);
  folder.write("junk.nes", "not a ROM");
  const std::string with = " --model libretro:nestopia --content ";
  EXPECT_THAT(refusalOf("replay verify game.rply" + with + "hack.nes"),
              HasSubstr("hack.nes: it is not the ROM"));
  const std::string record = "replay record -o new.rply --script movie.fm2";
  EXPECT_THAT(refusalOf(record + with + "hack.nes"),
              AllOf(HasSubstr("\"efp\""), HasSubstr("hack.nes")));
  EXPECT_THAT(refusalOf(record + with + "junk.nes"),
              HasSubstr("junk.nes: Nestopia cannot load it"));
  EXPECT_THAT(refusalOf(record + " --model libretro:nestopia"), HasSubstr("--content"));
  EXPECT_THAT(refusalOf(record + " --model libretro:nosuch --content hack.nes"),
              HasSubstr("nosuch_libretro.so"));
  EXPECT_THAT(refusalOf(record + " --model 'libretro:" COLONY_PLUGIN "' --content hack.nes"),
              HasSubstr("lacks the symbol retro_run"));
  EXPECT_THAT(folder.files(), testing::Not(testing::Contains("new.rply")));
}

TEST_F(Emulator, AMovieIsRefusedOrWarnedOfWhereTheCoreCannotFollowIt) {
  const std::string record = "replay record -o game.rply --force --script movie.fm2" + nestopia;
  writeMovie("movie.fm2", 3, -1, "|2|........|||\n|1|........|||\n|0|RL......|||\n");
  const Ran ran = run(record);
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.err, HasSubstr("tick 2 holds opposite directions"));
  EXPECT_THAT(must("replay inspect game.rply --commands"), HasSubstr("reset"));
  writeMovie("movie.fm2", 3, -1, "|0|........|||\n|2|........|||\n");
  EXPECT_THAT(refusalOf(record), HasSubstr("tick 1 has a power cycle"));
  writeMovie("movie.fm2", 3, -1, "savestate base64:AAAA\n");
  EXPECT_THAT(refusalOf(record), HasSubstr("savestate"));
}

TEST_F(Emulator, OptionsAreRecordedAndChecked) {
  const std::string record =
      "replay record -o game.rply --force --ticks 2 --config options.json" + nestopia;
  folder.write("options.json", R"({"nestopia_ram_power_state":"0xFF"})");
  must(record + "; replay verify game.rply" + nestopia);
  must("replay record -o plain.rply --ticks 2" + nestopia);
  EXPECT_NE(ramAt("game.rply", 0, nestopia), ramAt("plain.rply", 0, nestopia));
  folder.write("options.json", R"({"nestopia_ram_power":"0xFF"})");
  EXPECT_THAT(refusalOf(record), HasSubstr("no option \"nestopia_ram_power\""));
  folder.write("options.json", R"({"nestopia_ram_power_state":"7"})");
  EXPECT_THAT(refusalOf(record), HasSubstr("cannot be \"7\""));
}

TEST_F(Emulator, InstancesAreApartStartAfreshAndRefuseADamagedSave) {
  const ModelFactory factory = libretro::factory("nestopia", efp, REPLAY_PROGRAM, {});
  const auto first = factory.create();
  const auto second = factory.create();
  first->start(0, "");
  second->start(0, "");
  const auto atPowerOn = second->view();
  StepOutput output;
  for (Tick tick; tick < Tick{20}; ++tick) first->step({tick}, output);
  EXPECT_NE(first->view(), atPowerOn);
  EXPECT_EQ(second->view(), atPowerOn);
  Buffer save = first->save().value_or(Buffer(1));
  ASSERT_TRUE(second->load(save));
  EXPECT_EQ(second->hash(), first->hash());
  save[save.size() / 2] ^= 1;
  EXPECT_EQ(errorOf([&] { static_cast<void>(second->load(save)); }).code(), ErrorCode::BadInput);
  first->start(0, "");
  EXPECT_EQ(first->view(), atPowerOn);
}

TEST_F(Emulator, ACoreWithNoRamHasItsSaveStateHashed) {
  folder.write("game.bin", "any content");
  folder.write("script.jsonl", R"({"tick":7,"source":"p1","command":{"pad":{"a":true}}})");
  const std::string model = " --model 'libretro:" RAMLESS_CORE "' --content game.bin";
  const std::string record = "replay record --ticks 20 --keyframe-interval 5" + model;
  must(record + " -o idle.rply; " + record + " -o pressed.rply --script script.jsonl");
  EXPECT_EQ(jsonAt(must("replay verify pressed.rply --json" + model), "hashesChecked"), "20");
  must("replay truncate pressed.rply -o clip.rply --from 9" + model + "; replay verify clip.rply" +
       model + "; replay synctest pressed.rply" + model);
  EXPECT_EQ(jsonAt(run("replay diff idle.rply pressed.rply --json").out, "firstStateTick"), "7");

  for (const auto& [fault, cause] : {std::pair{"pid", "its save states differ"},
                                     {"savecount", "its save states differ"},
                                     {"nosave", "neither RAM nor a save state"}}) {
    folder.write("options.json", fmt::format(R"({{"fault":"{}"}})", fault));
    const Ran ran = run(record + " -o bad.rply --config options.json");
    EXPECT_NE(ran.status, 0);
    EXPECT_THAT(ran.err, HasSubstr(cause));
  }
  EXPECT_THAT(folder.files(), testing::Not(testing::Contains("bad.rply")));
}

class GameBoy : public Emulator, public testing::WithParamInterface<const char*> {};

TEST_P(GameBoy, RecordsVerifiesCutsAndTakesInput) {
  folder.write("game.gb", gameBoyRom());
  folder.write("script.jsonl", R"({"tick":50,"source":"p1","command":{"pad":{"right":true}}})");
  const std::string model = fmt::format(" --model libretro:{} --content game.gb", GetParam());
  const std::string record = "replay record --ticks 100 --keyframe-interval 30" + model;
  must(record + " -o idle.rply; sleep 1; " + record + " -o later.rply; cmp idle.rply later.rply");
  must(record + " -o pressed.rply --script script.jsonl; replay verify pressed.rply" + model);
  must("replay truncate pressed.rply -o clip.rply --from 45" + model + "; replay verify clip.rply" +
       model);
  const Ran ran = run("replay diff idle.rply pressed.rply --json" + model);
  EXPECT_EQ(jsonAt(ran.out, "firstStateTick"), "50");
  EXPECT_EQ(jsonAt(ran.out, "fields/0/path"), "bytes[0x0000]");
}

INSTANTIATE_TEST_SUITE_P(Cores, GameBoy, testing::Values("gambatte", "mgba"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace replay::test
