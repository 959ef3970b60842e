#include "cli/recording/nes_movie.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "container/tick_buffer.h"
#include "convert/text_lines.h"
#include "core/text.h"
#include "fm2.capnp.h"
#include "hosts/libretro/emulator.h"
#include "libretro.capnp.h"
#include "os/file.h"
#include "replay/capnp.h"
#include "replay/error.h"

namespace replay::cli {
namespace {

void requireRom(const RecordReader& movie, const std::string& romPath) {
  const std::string_view named = movie.header().model.content;
  const auto wanted = named.starts_with("base64:") ? fromBase64(named.substr(7))
                      : named.starts_with("0x")    ? fromHex(named.substr(2))
                                                   : std::nullopt;
  if (!wanted || romPath.empty()) return;
  const Buffer found = libretro::nesChecksumOf(asBytes(os::readFile(romPath)));
  if (found == *wanted) return;
  throw Error(ErrorCode::Incompatible,
              fmt::format("{}: it was made with the ROM \"{}\" (MD5 {}), and {} is another ({}); "
                          "give --content that ROM, or pass --force-model to try anyway",
                          movie.name(), valueOf(movie.header().metadata, "romFilename"),
                          toHex(*wanted), romPath, toHex(found)));
}

double perSecond(TickRate rate) { return static_cast<double>(rate.ticks) / rate.seconds; }

class MovieScript final : public RecordReader {
 public:
  MovieScript(std::unique_ptr<RecordReader> movie, const ModelInfo& model, Console& console)
      : movie_(std::move(movie)), header_(movie_->header()), console_(console) {
    if (!valueOf(header_.metadata, "savestate").empty()) refuse("it starts from FCEUX's savestate");
    const bool isNestopia = model.name == "libretro:nestopia";
    if (valueOf(header_.metadata, "fourscore") == "1") header_.config = R"({"ports":4})";
    if (std::abs(perSecond(header_.model.tickRate) - perSecond(model.tickRate)) > 1) {
      console_.note(name() +
                    ": it is for another region than the emulator takes the ROM's to be; "
                    "choose that with --config if the two part");
    }
    header_.model = model;
    // Nestopia powers on one frame ahead of FCEUX.
    if (isNestopia && header_.firstTick == Tick{0}) {
      ++header_.firstTick;
      static_cast<void>(movie_->next());
      header_.sources.assign(movie_->sources().begin(), movie_->sources().end());
    }
    warnsOfOpposites_ = isNestopia;
  }

  [[nodiscard]] const std::string& name() const override { return movie_->name(); }
  [[nodiscard]] const Header& header() const override { return header_; }
  [[nodiscard]] std::span<const std::string> sources() const override { return movie_->sources(); }
  [[nodiscard]] const Ending& ending() const override { return movie_->ending(); }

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
    throw Error(ErrorCode::Unsupported,
                fmt::format("{}: {}, which a libretro core cannot play; use a movie that has only "
                            "pads and resets, from power-on",
                            name(), problem));
  }

  void translate(const Command& command) {
    const Decoded<fm2::NesInput> from(command.payload);
    capnp::MallocMessageBuilder message(8);
    auto to = message.initRoot<libretro::RetroInput>();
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
    // In the first frame, the power has just come on.
    if (console.getPower() && tick_.tick > Tick{0}) {
      refuse(fmt::format("tick {} has a power cycle", tick_.tick.value));
    }
    if (console.getInsertDisk() || console.getSelectDisk() || console.getInsertCoin() ||
        console.getOtherBits() != 0) {
      refuse(fmt::format("tick {} has a disk or a coin", tick_.tick.value));
    }
    return console.getReset();
  }

  void copyPad(fm2::NesInput::Pad::Reader from, libretro::RetroInput::Pad::Builder to) {
    to.setA(from.getA());
    to.setB(from.getB());
    to.setSelect(from.getSelect());
    to.setStart(from.getStart());
    to.setUp(from.getUp());
    to.setDown(from.getDown());
    to.setLeft(from.getLeft());
    to.setRight(from.getRight());
    const bool isOpposed = (from.getUp() && from.getDown()) || (from.getLeft() && from.getRight());
    if (isOpposed && std::exchange(warnsOfOpposites_, false)) {
      console_.note(
          fmt::format("{}: tick {} holds opposite directions, which Nestopia does not pass "
                      "on; from there the game may part from FCEUX's",
                      name(), tick_.tick.value));
    }
  }

  std::unique_ptr<RecordReader> movie_;
  Header header_;
  Console& console_;
  TickBuffer tick_;
  bool warnsOfOpposites_ = false;
};

}  // namespace

std::unique_ptr<RecordReader> fitMovie(std::unique_ptr<RecordReader> script, const ModelInfo& model,
                                       const std::string& romPath, Console& console) {
  if (!model.name.starts_with(libretro::prefix) ||
      script->header().model.commandSchema != schemaOf<fm2::NesInput>()) {
    return script;
  }
  requireRom(*script, romPath);
  return std::make_unique<MovieScript>(std::move(script), model, console);
}

}  // namespace replay::cli
