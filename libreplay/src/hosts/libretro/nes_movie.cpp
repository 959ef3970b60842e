#include "hosts/libretro/nes_movie.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "container/tick_buffer.h"
#include "convert/byte_reader.h"
#include "convert/fm2/frame.h"
#include "core/json_writer.h"
#include "core/text.h"
#include "edit/filter_reader.h"
#include "fm2.capnp.h"
#include "hosts/libretro/emulator.h"
#include "hosts/libretro/nes_rom.h"
#include "libretro.capnp.h"
#include "os/file.h"
#include "replay/capnp.h"
#include "replay/error.h"

namespace replay::libretro {
namespace {

/// Decodes a header's value that holds bytes. Nothing if it is malformed.
std::optional<Buffer> blobOf(std::string_view value) {
  if (value.starts_with("base64:")) return fromBase64(value.substr(7));
  return value.starts_with("0x") ? fromHex(value.substr(2)) : std::nullopt;
}

double perSecond(TickRate rate) { return static_cast<double>(rate.ticks) / rate.seconds; }

class MoviePlayer final : public FilterReader {
 public:
  MoviePlayer(std::unique_ptr<RecordReader> movie, const ModelInfo& model, Warn warn)
      : FilterReader(*movie),
        movie_(std::move(movie)),
        warn_(std::move(warn)),
        isNestopia_(model.name == "libretro:nestopia") {
    if (!valueOf(header_.metadata, "savestate").empty()) refuse("it starts from FCEUX's savestate");
    JsonWriter config;
    setUpPorts(config.beginObject());
    setUpRegion(config, model);
    setUpRam(config);
    setUpSaveRam(config);
    if (config.endObject().text() != "{}") header_.config = config.text();
    header_.model = model;
    // Nestopia powers on one frame ahead of FCEUX.
    if (isNestopia_ && header_.firstTick == Tick{0}) {
      ++header_.firstTick;
      static_cast<void>(movie_->next());
      header_.sources.assign(movie_->sources().begin(), movie_->sources().end());
    }
  }

  const TickRecord* next() override {
    const TickRecord* record = movie_->next();
    if (record == nullptr) return nullptr;
    tick_.reset(record->tick);
    tick_.joined.assign(record->joined.begin(), record->joined.end());
    tick_.markers.assign(record->markers.begin(), record->markers.end());
    for (const Command& command : record->commands) translate(command);
    return &tick_.record();
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw Error(ErrorCode::Unsupported, name(),
                fmt::format("{}, which a libretro core cannot play; use a movie that has only "
                            "pads and resets, from power-on",
                            problem));
  }

  void warn(const std::string& problem) const {
    warn_(fmt::format("{}: {}; the game may differ from what FCEUX shows", name(), problem));
  }

  [[nodiscard]] int numberOf(const std::string& key) const {
    return parseDecimal<int>(valueOf(header_.metadata, key)).value_or(0);
  }

  void setUpPorts(JsonWriter& config) const {
    if (fm2::isSet(header_.metadata, "microphone")) warn("its microphone is not played");
    if (fm2::isSet(header_.metadata, "fourscore")) {
      config.member("ports", 4);
      // Otherwise Nestopia may choose the Famicom's adapter, which games read differently.
      if (isNestopia_) config.member("nestopia_select_adapter", "ntsc");
      return;
    }
    constexpr int zapper = 2;
    for (const char* port : {"port0", "port1"}) {
      if (numberOf(port) <= zapper) continue;
      warn(fmt::format("its {} has device {}, whose input no movie holds", port, numberOf(port)));
    }
  }

  void setUpRegion(JsonWriter& config, const ModelInfo& model) const {
    if (std::abs(perSecond(header_.model.tickRate) - perSecond(model.tickRate)) <= 1) return;
    if (isNestopia_) {
      config.member("nestopia_favored_system",
                    fm2::isSet(header_.metadata, "palFlag") ? "pal" : "ntsc");
    } else {
      warn("it is for another region than the core's default, so choose that in the config");
    }
  }

  // By default FCEUX fills RAM with a pattern that no core offers. Most games clear their RAM, so
  // that case gets no warning.
  void setUpRam(JsonWriter& config) const {
    enum Fill { Pattern, Ones, Zeros, Random };
    const int fill = numberOf("RAMInitOption");
    if (fill == Ones && isNestopia_) {
      config.member("nestopia_ram_power_state", "0xFF");
    } else if (fill == Ones || fill == Random || (fill == Zeros && !isNestopia_)) {
      warn(fmt::format("the core's RAM does not power on as its RAMInitOption {} asks", fill));
    }
  }

  // The header's "saveram" holds a battery flag, then the length and bytes of each area.
  void setUpSaveRam(JsonWriter& config) const {
    // The config is an argument of the emulator's process, so it must stay short.
    constexpr std::size_t mostBytes = 64 * 1024;
    const std::string_view value = valueOf(header_.metadata, "saveram");
    if (value.empty()) return;
    const Buffer blob = blobOf(value).value_or(Buffer());
    ByteReader in(blob);
    in.u32();
    Buffer saveRam;
    while (in.left() > 0) appendBytes(saveRam, in.take(in.u32()));
    if (in.overran()) {
      throw Error(ErrorCode::Corrupt, name(), "its saveram line is damaged; get another copy");
    }
    if (saveRam.size() > mostBytes) refuse("it starts from over 64 KiB of save RAM");
    if (!saveRam.empty()) config.member("saveRam", toBase64(saveRam));
  }

  void translate(const Command& command) {
    const Decoded<fm2::NesInput> from(command.payload);
    capnp::MallocMessageBuilder message(8);
    auto to = message.initRoot<RetroInput>();
    if (from->isPad()) {
      copyPad(from->getPad(), to.initPad());
    } else if (!from->isConsole()) {
      refuse(fmt::format("tick {} has a zapper", tick_.tick.value));
    } else if (asksForReset(from->getConsole())) {
      to.setReset();
    } else {
      return;
    }
    tick_.addCommand(command.source, encode(message));
  }

  [[nodiscard]] bool asksForReset(fm2::NesInput::Console::Reader console) const {
    // Ignore a power cycle in the first frame, where the console has just been switched on anyway.
    if (console.getPower() && tick_.tick > Tick{0}) {
      refuse(fmt::format("tick {} has a power cycle", tick_.tick.value));
    }
    if (console.getInsertDisk() || console.getSelectDisk() || console.getInsertCoin() ||
        console.getOtherBits() != 0) {
      refuse(fmt::format("tick {} has a disk or a coin", tick_.tick.value));
    }
    return console.getReset();
  }

  void copyPad(fm2::NesInput::Pad::Reader from, RetroInput::Pad::Builder to) {
    to.setA(from.getA());
    to.setB(from.getB());
    to.setSelect(from.getSelect());
    to.setStart(from.getStart());
    to.setUp(from.getUp());
    to.setDown(from.getDown());
    to.setLeft(from.getLeft());
    to.setRight(from.getRight());
    const bool isOpposed = (from.getUp() && from.getDown()) || (from.getLeft() && from.getRight());
    if (isOpposed && isNestopia_ && !std::exchange(hasWarnedOfOpposites_, true)) {
      warn(fmt::format("tick {} holds opposite directions, which Nestopia does not pass on",
                       tick_.tick.value));
    }
  }

  std::unique_ptr<RecordReader> movie_;
  Warn warn_;
  bool isNestopia_;
  TickBuffer tick_;
  bool hasWarnedOfOpposites_ = false;
};

void requireMoviesRom(const RecordReader& movie, const std::string& romPath, const Warn& warn) {
  const Buffer wanted = blobOf(movie.header().model.content).value_or(Buffer());
  // FCEUX writes zeros where it does not know the ROM.
  if (std::ranges::all_of(wanted, std::logical_not())) return;
  const std::vector<Buffer> found = fceuxChecksumsOf(asBytes(os::readFile(romPath)));
  if (found.empty()) {
    warn(fmt::format("{}: {} is not an iNES file, so it was not checked to be the movie's ROM",
                     movie.name(), romPath));
  } else if (std::ranges::find(found, wanted) == found.end()) {
    throw Error(ErrorCode::Incompatible, movie.name(),
                fmt::format("it was made with the ROM \"{}\" (MD5 {}), and {} is another ({})",
                            valueOf(movie.header().metadata, "romFilename"), toHex(wanted), romPath,
                            toHex(found.front())) +
                    "; " + Remedy::SetContent + " that ROM, or " + Remedy::ForceModel +
                    " to try anyway");
  }
}

}  // namespace

bool isNesMovieFor(const Header& replay, const ModelInfo& model) {
  return model.name.starts_with(prefix) && replay.model.commandSchema == fm2::commandSchema();
}

std::unique_ptr<RecordReader> playNesMovie(std::unique_ptr<RecordReader> movie,
                                           const ModelInfo& model, const std::string& romPath,
                                           Warn warn) {
  if (!romPath.empty()) requireMoviesRom(*movie, romPath, warn);
  return std::make_unique<MoviePlayer>(std::move(movie), model, std::move(warn));
}

}  // namespace replay::libretro
