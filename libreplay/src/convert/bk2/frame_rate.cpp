#include "convert/bk2/frame_rate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/text.h"

namespace replay::bk2 {
namespace {

/// Platforms that share a frame rate. A rate is the clock frequency over the cycles per frame.
struct Family {
  std::string_view platforms;
  TickRate ntsc;
  TickRate pal = ntsc;
};

constexpr Family families[] = {
    {"nes fds", {39375000, 655171}, {322445, 6448}},
    {"snes sgb bsx", {21477272, 357366}, {21281370, 425568}},
    {"gb gbc gba", {4194304, 70224}},
    {"n64 jaguar", {60, 1}, {50, 1}},
    {"sat", {1746818182, 29170505}, {62500, 1251}},
    {"o2", {89478485, 1495643}, {89478485, 1800319}},
    {"3ds", {268111856, 4481136}},
    {"a26", {39375000, 657096}, {3546895, 71136}},
    {"nds", {33513982, 560190}},
    {"sms gg sg a78 coleco", {3579545, 59736}, {3546893, 71364}},
    {"gen 32x", {53693175, 896040}, {53203424, 1070460}},
    {"pce pcecd sgx", {7159091, 119665}},
    {"psx", {60000, 1001}, {50, 1}},
    {"c64", {1022727, 17095}, {985248, 19656}},
    {"appleii", {1020484, 17030}},
    {"lynx", {16000000, 267120}},
    {"ngp", {6144000, 101970}},
    {"vb", {20000000, 397824}},
    {"wswan", {3072000, 40704}},
    {"intv", {1498, 25}},
    {"zxspectrum amstradcpc", {16000000, 319488}},
    {"uze", {1125000, 18733}},
    {"vec", {50, 1}},
    {"channelf", {234375, 3872}, {15625, 312}},
    {"doom", {35, 1}},
};

TickRate platformRateOf(const Metadata& header) {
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
  // BizHawk takes any other platform to run at 60.
  return {platform.empty() ? 0U : 60U, 1};
}

/// Returns the number stored under `key`, or zero if there is none.
double numberOf(const Metadata& header, const std::string& key) {
  std::string text(valueOf(header, key));
  // A movie may have the decimal comma of its author's language.
  std::ranges::replace(text, ',', '.');
  return parseDecimal<double>(text).value_or(0);
}

/// Returns the movie's length in seconds, or zero if the header does not give it.
double secondsOf(const Metadata& header, TickRate platformRate) {
  double clockRate = numberOf(header, "ClockRate");
  // Gambatte's movies had a CycleCount before there was a ClockRate.
  if (clockRate == 0 && valueOf(header, "Core") == "Gambatte") clockRate = 2097152;
  const double cycles = numberOf(header, "CycleCount");
  if (cycles > 0 && clockRate > 0) return cycles / clockRate;
  if (platformRate.ticks == 0) return 0;
  return numberOf(header, "VBlankCount") * platformRate.seconds / platformRate.ticks;
}

}  // namespace

TickRate frameRateOf(const Metadata& header, std::uint64_t frames) {
  const TickRate platformRate = platformRateOf(header);
  const double seconds = secondsOf(header, platformRate);
  constexpr double longestMovie = 1e9;
  const bool isPlausible = seconds >= 0.001 && seconds < longestMovie;  // False for NaN.
  if (frames == 0 || frames > INT32_MAX || !isPlausible) {
    return platformRate;
  }
  // Scale both numbers up as far as 32 bits allow, so that fractions of a second are not lost.
  const double scale = std::floor(UINT32_MAX / std::max(static_cast<double>(frames), seconds));
  const auto ticks = static_cast<std::uint32_t>(static_cast<double>(frames) * scale);
  const auto span = static_cast<std::uint32_t>(std::max(std::round(seconds * scale), 1.0));
  const std::uint32_t common = std::gcd(ticks, span);
  return {ticks / common, span / common};
}

}  // namespace replay::bk2
