#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "hosts/libretro/frame.h"
#include "os/shared_library.h"
#include "replay/bytes.h"

struct retro_controller_info;
struct retro_memory_map;
struct retro_variable;

namespace replay::libretro {

constexpr unsigned mostPorts = 8;
/// For each port, a bit for each button by its libretro id.
using Pads = std::array<std::uint16_t, mostPorts>;

struct Settings {
  std::map<std::string, std::string> options;
  unsigned ports = 2;
  /// The cartridge's battery-backed RAM at power-on; empty for the core's default.
  Buffer saveRam;
};

/// An emulator with its content loaded, with no window or sound. A core keeps its state in
/// globals that no call resets, so a process can make only one of these.
class Core {
 public:
  /// Throws Error, naming the file or the symbol that is wrong.
  Core(const std::string& path, const std::string& contentPath, Settings settings);
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;
  ~Core();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& version() const { return version_; }
  [[nodiscard]] double framesPerSecond() const { return framesPerSecond_; }
  [[nodiscard]] Bytes content() const { return asBytes(content_); }
  /// The values that each option can have, the default first.
  [[nodiscard]] const auto& choices() const { return choices_; }

  void run(const Pads& pads);
  void reset() { reset_(); }
  /// Returns the work RAM, which is valid until the next call. Some cores expose none, or none
  /// before their first frame.
  Bytes ram();
  /// The cartridge's battery-backed RAM; empty if it has none.
  std::span<std::uint8_t> saveRam();
  /// Empty if the core cannot save.
  Buffer save();
  bool load(Bytes state);
  /// The last video frame. There is none until the core makes one, at first and after a load.
  [[nodiscard]] std::optional<Picture> picture() const { return frame_.picture(); }

 private:
  template <typename Function>
  Function* require(const char* name) const;
  void setCallbacks();
  void loadContent();
  bool answer(unsigned request, void* data);
  void declareOptions(const retro_variable* variables);
  bool readOption(retro_variable& variable) const;
  void chooseDevices(const retro_controller_info* ports);
  std::span<std::uint8_t> memory(unsigned id);
  void mapMemory(const retro_memory_map& map);

  std::string path_;
  std::string contentPath_;
  std::string content_;
  Settings settings_;
  os::SharedLibrary library_;
  void (*run_)();
  void (*reset_)();
  void* (*memoryData_)(unsigned);
  std::size_t (*memorySize_)(unsigned);
  std::size_t (*serializeSize_)();
  bool (*serialize_)(void*, std::size_t);
  bool (*unserialize_)(const void*, std::size_t);
  void (*unload_)();
  void (*deinit_)();

  std::string name_;
  std::string version_;
  double framesPerSecond_ = 0;
  std::map<std::string, std::vector<std::string>> choices_;
  std::vector<Bytes> mappedRam_;
  Buffer joinedRam_;
  // The device for each port that cannot use the plain joypad.
  std::map<unsigned, unsigned> padDevices_;
  Pads pads_{};
  Frame frame_;
};

}  // namespace replay::libretro
