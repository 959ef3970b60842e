#include "hosts/libretro/nes_rom.h"

#include <md5.h>

#include <algorithm>
#include <bit>

namespace replay::libretro {
namespace {

constexpr std::size_t headerBytes = 16;
constexpr std::size_t trainerBytes = 512;
constexpr std::size_t programBankBytes = 16384;
constexpr std::size_t characterBankBytes = 8192;

/// The program ROM or the character ROM, as FCEUX loads it.
struct Part {
  std::size_t bytesRead = 0;
  std::size_t bytesHashed = 0;  ///< Any beyond `bytesRead` are hashed as 0xFF.
};

Buffer checksumOf(Bytes banks, std::initializer_list<Part> parts) {
  MD5_CTX context;
  MD5Init(&context);
  for (const Part& part : parts) {
    Buffer loaded = toBuffer(banks.first(std::min(banks.size(), part.bytesRead)));
    banks = banks.subspan(loaded.size());
    loaded.resize(part.bytesHashed, 0xff);
    if (!loaded.empty()) MD5Update(&context, loaded.data(), loaded.size());
  }
  Buffer digest(MD5_DIGEST_LENGTH);
  MD5Final(digest.data(), &context);
  return digest;
}

/// Returns a ROM part's size from its header fields. `high` is the half byte that NES 2.0 adds. If
/// it is 15, `low` holds an exponent and a multiplier instead of a number of banks.
std::size_t sizeOfPart(unsigned low, unsigned high, std::size_t bankBytes) {
  constexpr unsigned largestExponent = 24;
  if (high < 15) return (high << 8 | low) * bankBytes;
  return (std::size_t{1} << std::min(low >> 2, largestExponent)) * ((low & 3) * 2 + 1);
}

std::size_t padded(std::size_t bytes) { return bytes == 0 ? 0 : std::bit_ceil(bytes); }

}  // namespace

std::vector<Buffer> fceuxChecksumsOf(Bytes rom) {
  if (rom.size() < headerBytes || !asText(rom).starts_with("NES\x1a")) return {};
  const bool hasTrainer = (rom[6] & 4) != 0;
  const unsigned highBits = (rom[7] & 12) == 8 ? rom[9] : 0;
  const std::size_t stated = sizeOfPart(rom[4], highBits & 15, programBankBytes);
  const std::size_t program = stated != 0 ? stated : 256 * programBankBytes;
  const std::size_t character = sizeOfPart(rom[5], highBits >> 4, characterBankBytes);
  const Bytes banks =
      rom.subspan(std::min(rom.size(), headerBytes + (hasTrainer ? trainerBytes : 0)));

  // FCEUX pads each part to a power of two. Depending on its version and the mapper, it fills the
  // program's padding from the file, or hashes no padding at all.
  const Part paddedCharacter{padded(character), padded(character)};
  const std::size_t unpadded = std::min(banks.size(), program + character);
  return {checksumOf(banks, {{padded(program), padded(program)}, paddedCharacter}),
          checksumOf(banks, {{program, padded(program)}, paddedCharacter}),
          checksumOf(banks, {{unpadded, unpadded}})};
}

}  // namespace replay::libretro
