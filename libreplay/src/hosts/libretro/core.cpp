#include "hosts/libretro/core.h"

#include <fmt/format.h>
#include <libretro.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>

#include "os/file.h"
#include "os/paths.h"
#include "replay/error.h"

#define REQUIRE(function) require<decltype(function)>(#function)

namespace replay::libretro {
namespace {

// libretro's callbacks take no context pointer, so they find the core through this global.
Core* theCore = nullptr;

/// The core's system folder. No file can exist below it, so no local BIOS or palette changes a run.
constexpr const char* emptyFolder = os::nullDevice;

/// Where work RAM starts in the maps of cores that do not flag it: Game Boy, then Advance.
constexpr std::array<std::size_t, 5> ramAddresses = {0xC000, 0xD000, 0x10000, 0x02000000,
                                                     0x03000000};

void logErrors(retro_log_level level, const char* format, ...) {
  if (level < RETRO_LOG_ERROR) return;
  std::va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
}

}  // namespace

template <typename Function>
Function* Core::require(const char* name) const {
  if (Function* function = library_.find<Function>(name)) return function;
  throw Error(ErrorCode::Unsupported, path_,
              fmt::format("it lacks the symbol {}; name a libretro core", name));
}

Core::Core(const std::string& path, const std::string& contentPath, Settings settings)
    : path_(path),
      contentPath_(contentPath),
      content_(os::readFile(contentPath)),
      settings_(std::move(settings)),
      library_(path),
      run_(REQUIRE(retro_run)),
      reset_(REQUIRE(retro_reset)),
      memoryData_(REQUIRE(retro_get_memory_data)),
      memorySize_(REQUIRE(retro_get_memory_size)),
      serializeSize_(REQUIRE(retro_serialize_size)),
      serialize_(REQUIRE(retro_serialize)),
      unserialize_(REQUIRE(retro_unserialize)),
      unload_(REQUIRE(retro_unload_game)),
      deinit_(REQUIRE(retro_deinit)) {
  if (const unsigned version = REQUIRE(retro_api_version)(); version != RETRO_API_VERSION) {
    throw Error(ErrorCode::Unsupported, path,
                fmt::format("it has version {} of libretro's interface; use a core of version {}",
                            version, RETRO_API_VERSION));
  }
  theCore = this;
  setCallbacks();
  REQUIRE(retro_init)();
  retro_system_info system{};
  REQUIRE(retro_get_system_info)(&system);
  name_ = system.library_name != nullptr ? system.library_name : "";
  version_ = system.library_version != nullptr ? system.library_version : "";
  loadContent();
}

Core::~Core() {
  unload_();
  deinit_();
}

void Core::setCallbacks() {
  REQUIRE(retro_set_environment)
  ([](unsigned request, void* data) { return data != nullptr && theCore->answer(request, data); });
  REQUIRE(retro_set_video_refresh)
  ([](const void* pixels, unsigned width, unsigned height, std::size_t pitch) {
    theCore->frame_.keep(pixels, width, height, pitch);
  });
  REQUIRE(retro_set_audio_sample)([](std::int16_t, std::int16_t) {});
  REQUIRE(retro_set_audio_sample_batch)([](const std::int16_t*, std::size_t all) { return all; });
  REQUIRE(retro_set_input_poll)([] {});
  REQUIRE(retro_set_input_state)
  ([](unsigned port, unsigned device, unsigned /*index*/, unsigned id) -> std::int16_t {
    if (port >= mostPorts || (device & RETRO_DEVICE_MASK) != RETRO_DEVICE_JOYPAD) return 0;
    const std::uint16_t pad = theCore->pads_[port];
    if (id == RETRO_DEVICE_ID_JOYPAD_MASK) return static_cast<std::int16_t>(pad);
    return id < 16 && (pad >> id & 1) != 0 ? 1 : 0;
  });
}

void Core::loadContent() {
  const retro_game_info game{contentPath_.c_str(), content_.data(), content_.size(), nullptr};
  if (content_.empty() || !REQUIRE(retro_load_game)(&game)) {
    throw Error(ErrorCode::BadInput, contentPath_,
                name_ + " cannot load it; " + Remedy::SetContent + " a ROM for that emulator");
  }
  // Without this, some cores run as usual and ignore all input.
  for (unsigned port = 0; port < settings_.ports; ++port) {
    const auto chosen = padDevices_.find(port);
    REQUIRE(retro_set_controller_port_device)
    (port, chosen != padDevices_.end() ? chosen->second : RETRO_DEVICE_JOYPAD);
  }
  retro_system_av_info media{};
  REQUIRE(retro_get_system_av_info)(&media);
  framesPerSecond_ = media.timing.fps;
}

bool Core::answer(unsigned request, void* data) {
  switch (request) {
    case RETRO_ENVIRONMENT_GET_CAN_DUPE:
      *static_cast<bool*>(data) = true;
      return true;
    case RETRO_ENVIRONMENT_SET_PIXEL_FORMAT:
      frame_.setFormat(*static_cast<const retro_pixel_format*>(data));
      return true;
    case RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY:
      *static_cast<const char**>(data) = emptyFolder;
      return true;
    case RETRO_ENVIRONMENT_GET_LOG_INTERFACE:
      static_cast<retro_log_callback*>(data)->log = logErrors;
      return true;
    case RETRO_ENVIRONMENT_SET_MEMORY_MAPS:
      mapMemory(*static_cast<const retro_memory_map*>(data));
      return true;
    case RETRO_ENVIRONMENT_SET_CONTROLLER_INFO:
      chooseDevices(static_cast<const retro_controller_info*>(data));
      return true;
    case RETRO_ENVIRONMENT_SET_VARIABLES:
      declareOptions(static_cast<const retro_variable*>(data));
      return true;
    case RETRO_ENVIRONMENT_GET_VARIABLE:
      return readOption(*static_cast<retro_variable*>(data));
    default:
      return false;
  }
}

// An option reads "Label; a|b|c".
void Core::declareOptions(const retro_variable* variables) {
  for (; variables->key != nullptr; ++variables) {
    const std::string_view text = variables->value != nullptr ? variables->value : "";
    const std::size_t label = text.find("; ");
    // Do not replace a declared option: the core may still point to one of its values.
    if (label == std::string_view::npos || choices_.contains(variables->key)) continue;
    std::vector<std::string>& choices = choices_[variables->key];
    for (std::size_t start = label + 2; start <= text.size();) {
      const std::size_t end = std::min(text.find('|', start), text.size());
      choices.emplace_back(text.substr(start, end - start));
      start = end + 1;
    }
  }
}

// The settings may come from a stranger's replay, so the core gets only values that it offered.
bool Core::readOption(retro_variable& variable) const {
  const auto known = choices_.find(variable.key != nullptr ? variable.key : "");
  if (known == choices_.end()) return false;
  const std::vector<std::string>& choices = known->second;
  const auto wanted = settings_.options.find(known->first);
  const auto chosen = wanted != settings_.options.end() ? std::ranges::find(choices, wanted->second)
                                                        : choices.end();
  variable.value = (chosen != choices.end() ? *chosen : choices.front()).c_str();
  return true;
}

// Some cores call the plain joypad "Auto", and look the game up in a database to choose each port's
// device. For most games that leaves ports past the second empty. So choose the core's real pad,
// which is a subclass of the joypad.
void Core::chooseDevices(const retro_controller_info* ports) {
  if (settings_.ports <= 2) return;
  const auto isAuto = [](const retro_controller_description& device) {
    return device.id == RETRO_DEVICE_JOYPAD && device.desc != nullptr &&
           std::string_view(device.desc) == "Auto";
  };
  const auto isPad = [](const retro_controller_description& device) {
    return device.id != RETRO_DEVICE_JOYPAD &&
           (device.id & RETRO_DEVICE_MASK) == RETRO_DEVICE_JOYPAD;
  };
  for (unsigned port = 0; ports[port].types != nullptr; ++port) {
    const std::span devices(ports[port].types, ports[port].num_types);
    const auto pad = std::ranges::find_if(devices, isPad);
    if (pad != devices.end() && std::ranges::any_of(devices, isAuto)) padDevices_[port] = pad->id;
  }
}

void Core::mapMemory(const retro_memory_map& map) {
  mappedRam_.clear();
  for (const retro_memory_descriptor& area : std::span(map.descriptors, map.num_descriptors)) {
    const bool isRam = (area.flags & RETRO_MEMDESC_SYSTEM_RAM) != 0 ||
                       std::ranges::find(ramAddresses, area.start) != ramAddresses.end();
    if (!isRam || area.ptr == nullptr) continue;
    const Bytes bytes(static_cast<const std::uint8_t*>(area.ptr) + area.offset, area.len);
    const bool isMirror =
        std::ranges::any_of(mappedRam_, [&](Bytes each) { return each.data() == bytes.data(); });
    if (!isMirror) mappedRam_.push_back(bytes);
  }
}

void Core::run(const Pads& pads) {
  pads_ = pads;
  run_();
}

std::span<std::uint8_t> Core::memory(unsigned id) {
  auto* data = static_cast<std::uint8_t*>(memoryData_(id));
  return {data, data != nullptr ? memorySize_(id) : 0};
}

std::span<std::uint8_t> Core::saveRam() { return memory(RETRO_MEMORY_SAVE_RAM); }

Bytes Core::ram() {
  if (const Bytes whole = memory(RETRO_MEMORY_SYSTEM_RAM); !whole.empty()) return whole;
  joinedRam_.clear();
  for (const Bytes area : mappedRam_) joinedRam_.insert(joinedRam_.end(), area.begin(), area.end());
  return joinedRam_;
}

Buffer Core::save() {
  // The size changes as a game runs, and some cores refuse a state that is padded.
  Buffer state(serializeSize_());
  if (!state.empty() && !serialize_(state.data(), state.size())) state.clear();
  return state;
}

bool Core::load(Bytes state) {
  const bool loaded = unserialize_(state.data(), state.size());
  frame_.clear();
  return loaded;
}

}  // namespace replay::libretro
