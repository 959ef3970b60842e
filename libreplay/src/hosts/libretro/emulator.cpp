#include "hosts/libretro/emulator.h"

#include <fmt/format.h>
#include <sha2.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "abi/server.h"
#include "core/json.h"
#include "core/text.h"
#include "hosts/libretro/core.h"
#include "hosts/libretro/standing_clock.h"
#include "libretro.capnp.h"
#include "os/child_process.h"
#include "os/file.h"
#include "replay/capnp.h"
#include "replay/error.h"
#include "sim/states.h"

namespace replay::libretro {
namespace {

constexpr std::size_t checksumBytes = 8;

Settings settingsOf(const std::string& config) {
  Settings settings;
  if (config.empty()) return settings;
  JsonDocument document;
  for (const Json& member : document.parse(config).asObject()) {
    if (member.key() == "ports") {
      settings.ports = member.asSigned(1, mostPorts);
    } else if (member.key() == "saveRam") {
      settings.saveRam = member.asBase64();
    } else {
      settings.options.emplace(member.key(),
                               member.is(Json::Type::String) ? member.asString() : member.raw());
    }
  }
  return settings;
}

TickRate rateOf(double framesPerSecond) {
  constexpr std::uint32_t seconds = 1'000'000;
  const bool isPlausible = framesPerSecond > 0 && framesPerSecond < 4000;  // False for NaN.
  if (!isPlausible) return {0, 1};
  const auto ticks = static_cast<std::uint32_t>(std::lround(framesPerSecond * seconds));
  const std::uint32_t common = std::gcd(ticks, seconds);
  return {ticks / common, seconds / common};
}

std::uint16_t maskOf(RetroInput::Pad::Reader pad) {
  std::uint16_t mask = 0;
  unsigned id = 0;
  for (const bool isDown :
       {pad.getB(), pad.getY(), pad.getSelect(), pad.getStart(), pad.getUp(), pad.getDown(),
        pad.getLeft(), pad.getRight(), pad.getA(), pad.getX(), pad.getL(), pad.getR(), pad.getL2(),
        pad.getR2(), pad.getL3(), pad.getR3()}) {
    mask |= static_cast<unsigned>(isDown) << id++;
  }
  return mask;
}

std::array<std::uint8_t, checksumBytes> checksumOf(Bytes state) {
  return hashBytes(XXH3_64bits(state.data(), state.size()));
}

class Emulator final : public Model {
 public:
  Emulator(const std::string& corePath, const std::string& contentPath, const std::string& config)
      : settings_(readConfig(config)), core_(corePath, contentPath, settings_) {
    const std::string& version = core_.version();
    info_ = {
        .name = std::string(prefix) + toLower(core_.name()),
        .version = fmt::format("{} (xxh3:{})", version.substr(0, version.find_last_not_of(' ') + 1),
                               toHex(checksumOf(asBytes(os::readFile(corePath))))),
        .content = fingerprintOf(core_.content()),
        .tickRate = rateOf(core_.framesPerSecond()),
        .commandSchema = schemaOf<RetroInput>()};
  }

  [[nodiscard]] ModelInfo info() const override { return info_; }

  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override {
    if (std::exchange(hasStarted_, true)) {
      throw Error(ErrorCode::Unsupported, "an emulator starts once; run another worker");
    }
    if (badConfig_) throw Error(*badConfig_);
    for (const auto& [option, value] : settings_.options) checkOption(option, value);
    if (!settings_.saveRam.empty()) fillSaveRam();
  }

  void step(const StepInput& input, StepOutput& output) override {
    Pads pads{};
    for (std::uint32_t index = 0; index < input.commands.size(); ++index) {
      const Command& command = input.commands[index];
      const Decoded<RetroInput> payload(command.payload);
      if (payload->isReset()) {
        core_.reset();
      } else if (const auto port = portOf(input.sources[command.source])) {
        pads[*port] |= maskOf(payload->getPad());
      } else {
        output.rejections.push_back(
            {index, fmt::format("only p1 to p{} have a pad; \"ports\" in the config sets how many",
                                settings_.ports)});
      }
    }
    core_.run(pads);
    hasRun_ = true;
  }

  // RAM is preferred, since many cores' saves hold wall clocks and uninitialised bytes.
  std::uint64_t hash() override {
    const Bytes ram = core_.ram();
    if (!showsNoRam(ram)) return XXH3_64bits(ram.data(), ram.size());
    const Buffer state = core_.save();
    if (state.empty()) {
      throw Error(ErrorCode::Unsupported,
                  "the core has neither RAM nor a save state to hash; use another core");
    }
    return XXH3_64bits(state.data(), state.size());
  }
  std::optional<Buffer> view() override {
    const Bytes ram = core_.ram();
    return showsNoRam(ram) ? std::nullopt : std::optional(toBuffer(ram));
  }

  // Appends a checksum for load() to verify, as some cores accept a damaged state or hang on it.
  std::optional<Buffer> save() override {
    Buffer state = core_.save();
    if (state.empty()) return std::nullopt;
    const auto checksum = checksumOf(state);
    state.insert(state.end(), checksum.begin(), checksum.end());
    return state;
  }
  bool load(Bytes save) override {
    const Bytes state = save.first(save.size() - std::min(save.size(), checksumBytes));
    if (!std::ranges::equal(checksumOf(state), save.subspan(state.size())) || !core_.load(state)) {
      throw Error(ErrorCode::BadInput, "the save is damaged, or is not one of this core's");
    }
    hasRun_ = true;
    return true;
  }

  std::optional<Picture> drawPicture() override { return core_.picture(); }

 private:
  [[nodiscard]] bool showsNoRam(Bytes ram) const { return ram.empty() && hasRun_; }

  void fillSaveRam() {
    const std::span<std::uint8_t> ram = core_.saveRam();
    if (ram.size() != settings_.saveRam.size()) {
      throw Error(ErrorCode::BadInput,
                  fmt::format("the save RAM to start from has {}, and {} gives this ROM {}; check "
                              "that it is this ROM's",
                              counted(settings_.saveRam.size(), "byte"), core_.name(), ram.size()));
    }
    std::ranges::copy(settings_.saveRam, ram.begin());
  }

  // start() must be the one to throw for a bad config, so the error is kept until then.
  Settings readConfig(const std::string& config) {
    try {
      return settingsOf(config);
    } catch (const Error& error) {
      badConfig_ = error;
      return {};
    }
  }

  void checkOption(const std::string& option, const std::string& value) const {
    const auto known = core_.choices().find(option);
    std::vector<std::string_view> names;
    if (known == core_.choices().end()) {
      names = {"ports", "saveRam"};
      for (const auto& [name, values] : core_.choices()) names.push_back(name);
      throw Error(ErrorCode::BadInput, fmt::format("{} has no option \"{}\"; {}", core_.name(),
                                                   option, suggestName(option, names)));
    }
    names.assign(known->second.begin(), known->second.end());
    if (std::ranges::find(names, value) != names.end()) return;
    throw Error(ErrorCode::BadInput,
                fmt::format("{} cannot be \"{}\"; {}", option, value, suggestName(value, names)));
  }

  [[nodiscard]] std::optional<unsigned> portOf(std::string_view source) const {
    if (source.size() != 2 || source[0] != 'p') return std::nullopt;
    const unsigned port = source[1] - '1';
    return port < settings_.ports ? std::optional(port) : std::nullopt;
  }

  std::optional<Error> badConfig_;
  Settings settings_;
  Core core_;
  ModelInfo info_;
  bool hasStarted_ = false;
  bool hasRun_ = false;
};

}  // namespace

void serveEmulator(const std::string& corePath, const std::string& contentPath,
                   const std::string& config) {
  stopClock();
  os::ClaimedStreams streams;
  serveModel([&] { return std::make_unique<Emulator>(corePath, contentPath, config); },
             std::move(streams.input), *streams.output);
}

std::string fingerprintOf(Bytes content) {
  SHA2_CTX context;
  SHA256Init(&context);
  SHA256Update(&context, content.data(), content.size());
  std::array<std::uint8_t, SHA256_DIGEST_LENGTH> digest{};
  SHA256Final(digest.data(), &context);
  return "sha256:" + toHex(digest);
}

}  // namespace replay::libretro
