#pragma once

// One frame of a movie: as a line of text, a binary record and commands.

#include <array>
#include <optional>
#include <vector>

#include "container/tick_buffer.h"
#include "convert/text_lines.h"

namespace replay::fm2 {

enum class Device { None, Pad, Zapper };

/// Whether the header's `key` is a number other than 0, which is how FCEUX reads its flags.
bool isSet(const Metadata& header, const std::string& key);

/// The layout of the input log, as the movie's header describes it.
struct Layout {
  /// Throws Error (Unsupported) for a port whose device is not a number.
  explicit Layout(const Metadata& header);

  [[nodiscard]] std::size_t recordSize() const;

  std::vector<Device> ports;
  bool binary = false;
  std::optional<std::uint64_t> length;
};

struct Frame {
  struct Port {
    std::uint8_t pad = 0;                  ///< From A in the lowest bit to right in the highest.
    std::array<std::uint8_t, 4> zapper{};  ///< x, y, button and flag.
    std::uint64_t counter = 0;

    friend bool operator==(const Port&, const Port&) = default;
  };

  std::uint32_t commands = 0;
  std::array<Port, 4> ports{};

  friend bool operator==(const Frame&, const Frame&) = default;
};

/// Whether `text` starts with a bar. FCEUX allows blanks before it.
bool startsFrame(std::string_view text);
/// Returns nothing if `line` is malformed. It must satisfy startsFrame() and have no line end.
std::optional<Frame> parseLine(const Layout& layout, std::string_view line);
/// Prints the frame into `line`, replacing its content. No line end is added.
void printLine(const Layout& layout, const Frame& frame, std::string& line);

Frame parseRecord(const Layout& layout, Bytes record);
Buffer printRecord(const Layout& layout, const Frame& frame);

Schema commandSchema();
/// "console", then "p1" and so on for the ports that have a device.
std::vector<std::string> sourceNames(const Layout& layout);
/// Adds the frame's commands to `tick`. Source ids are positions in sourceNames().
void addCommands(const Layout& layout, const Frame& frame, TickBuffer& tick);
/// Throws Error (Unsupported) if `source` does not have the device that `payload` is for.
void applyCommand(const Layout& layout, std::string_view source, Bytes payload, Frame& frame);

}  // namespace replay::fm2
