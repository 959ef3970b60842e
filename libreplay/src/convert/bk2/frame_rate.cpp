#include "convert/bk2/frame_rate.h"

#include <cmath>

#include "core/text.h"

namespace replay::bk2 {
namespace {

/// Rates are a clock's frequency over its cycles in a frame.
struct Family {
  std::string_view platforms;
  TickRate ntsc;
  TickRate pal = ntsc;
};

constexpr Family families[] = {
    {"nes fds", {39375000, 655171}, {322445, 6448}},
    {"snes sgb", {21477272, 357368}, {21281370, 425568}},
    {"gb gbc gba", {4194304, 70224}},
    {"n64 sat o2", {60, 1}, {50, 1}},
    {"nds", {33513982, 560190}},
    {"sms gg sg a26 a78 coleco", {3579545, 59736}, {3546893, 71364}},
    {"gen 32x", {53693175, 896040}, {53203424, 1070460}},
    {"pce pcecd sgx", {7159091, 119665}},
    {"psx", {60000, 1001}, {50, 1}},
    {"c64", {1022727, 17095}, {985248, 19656}},
    {"appleii", {1020484, 17030}},
    {"lynx", {16000000, 267120}},
    {"ngp", {6144000, 101970}},
    {"vb", {20000000, 397824}},
    {"wswan", {3072000, 40704}},
};

}  // namespace

TickRate frameRateOf(const Metadata& header) {
  const auto attoseconds = parseDecimal<std::uint64_t>(valueOf(header, "VsyncAttoseconds"));
  constexpr std::uint64_t millisecond = 1'000'000'000'000'000;
  if (attoseconds && *attoseconds >= millisecond) {
    return {static_cast<std::uint32_t>(std::llround(1e24 / *attoseconds)), 1'000'000};
  }
  const std::string platform = toLower(valueOf(header, "Platform"));
  const std::string pal = toLower(valueOf(header, "PAL"));
  for (const Family& family : families) {
    for (std::string_view rest = family.platforms; !rest.empty();) {
      if (takeWord(rest) == platform) return pal == "1" || pal == "true" ? family.pal : family.ntsc;
    }
  }
  return {0, 1};
}

}  // namespace replay::bk2
