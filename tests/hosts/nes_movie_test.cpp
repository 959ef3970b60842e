#include <fmt/format.h>

#include "core/text.h"
#include "support/host_test.h"

namespace replay::test {
namespace {

using namespace std::string_literals;

constexpr std::size_t bankBytes = 16384;
constexpr int battery = 0x02;

/// A cartridge that copies the first byte of its save RAM to $21, and then keeps reading 24 bits
/// from each port, to $10 and $14. It leaves the rest of the RAM as it powered on.
std::string nesRom(int banks, int flags, int characterBanks = 0) {
  const std::initializer_list<int> code = {
      0xad, 0x00, 0x60, 0x85, 0x21,        // lda $6000; sta $21
      0xa9, 0x01, 0x8d, 0x16, 0x40,        // poll: lda #1; sta $4016
      0xa9, 0x00, 0x8d, 0x16, 0x40,        // lda #0; sta $4016
      0xa2, 0x00,                          // ldx #0
      0xa0, 0x08,                          // byte: ldy #8
      0xad, 0x16, 0x40, 0x4a, 0x26, 0x00,  // bit: lda $4016; lsr; rol $00
      0xad, 0x17, 0x40, 0x4a, 0x26, 0x01,  // lda $4017; lsr; rol $01
      0x88, 0xd0, 0xf1,                    // dey; bne bit
      0xa5, 0x00, 0x95, 0x10,              // lda $00; sta $10,x
      0xa5, 0x01, 0x95, 0x14,              // lda $01; sta $14,x
      0xe8, 0xe0, 0x03, 0xd0, 0xe2,        // inx; cpx #3; bne byte
      0x4c, 0x05, 0xc0};                   // jmp poll
  std::string bank(code.begin(), code.end());
  bank.resize(bankBytes);
  bank[0x3ffd] = '\xc0';  // The reset vector.
  std::string rom = "NES\x1a"s + static_cast<char>(banks) + static_cast<char>(characterBanks) +
                    static_cast<char>(flags) + std::string(9, '\0');
  for (int each = 0; each < banks; ++each) rom += bank;
  return rom + std::string(characterBanks * bankBytes / 2, 'c');
}

class NesMovie : public HostTest {
 protected:
  NesMovie() { folder.write("game.nes", nesRom(1, 0, 1)); }

  Ran record(const std::string& keys, const std::string& frame = "|0|........|........||\n",
             const std::string& options = "") {
    std::string text = "version 3\n" + keys;
    for (int each = 0; each < 10; ++each) text += frame;
    folder.write("movie.fm2", text);
    return run("replay record -o game.rply --force --script movie.fm2" + model + options);
  }

  /// Returns `count` bytes of RAM at the last tick, in hexadecimal.
  std::string ram(std::size_t address, std::size_t count = 1) {
    must("replay verify game.rply" + model);
    const std::string state = must("replay state game.rply --at 9 --json" + model);
    return toHex(fromBase64(jsonAt(state, "ram")).value_or(Buffer()))
        .substr(2 * address, 2 * count);
  }

  std::string checksumLine(const std::string& hashed) {
    folder.write("hashed", hashed);
    return "romChecksum 0x" + must("md5sum hashed").substr(0, 32) + "\n";
  }

  const std::string model = " --model libretro:nestopia --content game.nes";
};

TEST_F(NesMovie, AllFourPadsArriveWithOrWithoutAConfig) {
  folder.write("options.json", R"({"nestopia_ram_power_state":"0xFF"})");
  for (const char* options : {"", " --config options.json"}) {
    const Ran ran = record("fourscore 1\n", "|0|.......A|......B.|....T...|R.......||\n", options);
    ASSERT_EQ(ran.status, 0) << ran.err;
    EXPECT_EQ(ram(0x10, 3), "801010");
    EXPECT_EQ(ram(0x14, 3), "400120");
  }
  EXPECT_EQ(ram(0x20), "ff");
}

TEST_F(NesMovie, StartsFromItsSaveRamOrSaysWhyNot) {
  const auto line = [](const std::string& blob) {
    return "saveram base64:" + toBase64(asBytes(blob)) + "\n";
  };
  const std::string blob = "\1\0\0\0\0\x20\0\0"s + std::string(0x2000, '\x5a');
  EXPECT_THAT(record(line(blob)).err, HasSubstr("the save RAM to start from has 8192 bytes"));
  folder.write("game.nes", nesRom(2, 0x10 | battery));
  ASSERT_EQ(record(line(blob)).status, 0);
  EXPECT_EQ(ram(0x21), "5a");
  EXPECT_THAT(record(line(blob.substr(0, 100))).err, HasSubstr("saveram line is damaged"));
}

TEST_F(NesMovie, PowersOnWithItsRamAndRegionOrWarns) {
  EXPECT_EQ(record("RAMInitOption 1\npalFlag 1\n").err, "");
  EXPECT_EQ(ram(0x20), "ff");
  EXPECT_THAT(must("replay inspect game.rply"), HasSubstr(" at 50"));
  EXPECT_EQ(record("RAMInitOption 2\n").err, "");
  EXPECT_EQ(ram(0x20), "00");
  EXPECT_THAT(record("RAMInitOption 3\n").err, HasSubstr("RAMInitOption 3"));
  EXPECT_THAT(record("microphone 1\n").err, HasSubstr("microphone"));
  EXPECT_THAT(record("port1 4\n", "|0|........|||\n").err, HasSubstr("port1 has device 4"));
}

TEST_F(NesMovie, KnowsARomThatFceuxPadsToAPowerOfTwo) {
  const std::string padding(bankBytes, '\xff');
  const std::string rom = nesRom(3, 0x20);
  folder.write("game.nes", rom);
  EXPECT_EQ(record(checksumLine(rom.substr(16) + padding)).status, 0);
  EXPECT_THAT(record(checksumLine(padding)).err, HasSubstr("game.nes is another"));
  EXPECT_EQ(record("romChecksum 0x" + std::string(32, '0') + "\n").status, 0);

  const std::string withCharacters = nesRom(2, 0x30, 3);
  folder.write("game.nes", withCharacters);
  EXPECT_EQ(record(checksumLine(withCharacters.substr(16) + padding.substr(8192))).status, 0);
}

}  // namespace
}  // namespace replay::test
