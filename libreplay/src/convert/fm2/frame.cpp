#include "convert/fm2/frame.h"

#include <fmt/format.h>

#include <bitset>

#include "convert/add_command.h"
#include "convert/byte_reader.h"
#include "convert/exporter.h"
#include "fm2.capnp.h"

namespace replay::fm2 {
namespace {

constexpr std::string_view padLetters = "RLDUTSBA";
constexpr int namedCommandBits = 5;
constexpr std::uint32_t mostCommands = (1U << (16 + namedCommandBits)) - 1;
constexpr std::string_view consoleName = "console";
constexpr std::array<std::string_view, 4> portNames = {"p1", "p2", "p3", "p4"};

Device deviceOf(const Metadata& header, const std::string& port) {
  if (!header.contains(port)) return Device::Pad;
  const std::optional<int> device = parseDecimal<int>(valueOf(header, port));
  if (!device) {
    throw Error(ErrorCode::Unsupported,
                fmt::format("the header's {} is \"{}\"; make it a device's number, such as 0 "
                            "(nothing), 1 (pad) or 2 (zapper)",
                            port, valueOf(header, port)));
  }
  // FCEUX logs nothing for its other devices, such as the Power Pad.
  return *device == 1 ? Device::Pad : *device == 2 ? Device::Zapper : Device::None;
}

/// Removes the text up to the next bar from `line`, and that bar.
std::optional<std::string_view> takeField(std::string_view& line) {
  const std::size_t bar = line.find('|');
  if (bar == std::string_view::npos) return std::nullopt;
  const std::string_view field = line.substr(0, bar);
  line.remove_prefix(bar + 1);
  return field;
}

bool parsePad(std::string_view field, Frame::Port& port) {
  for (const char letter : field)
    port.pad = port.pad << 1 | (letter != '.' && letter != ' ' ? 1 : 0);
  return field.size() == padLetters.size();
}

bool parseZapper(std::string_view field, Frame::Port& port) {
  for (std::uint8_t& value : port.zapper) {
    const auto number = parseDecimal<std::uint8_t>(takeWord(field));
    if (!number) return false;
    value = *number;
  }
  const auto counter = parseDecimal<std::uint64_t>(field);
  port.counter = counter.value_or(0);
  return counter.has_value();
}

void fillPad(NesInput::Pad::Builder pad, std::bitset<8> bits) {
  pad.setA(bits[0]);
  pad.setB(bits[1]);
  pad.setSelect(bits[2]);
  pad.setStart(bits[3]);
  pad.setUp(bits[4]);
  pad.setDown(bits[5]);
  pad.setLeft(bits[6]);
  pad.setRight(bits[7]);
}

void fillConsole(NesInput::Console::Builder console, std::uint32_t commands) {
  const std::bitset<namedCommandBits> bits(commands);
  console.setReset(bits[0]);
  console.setPower(bits[1]);
  console.setInsertDisk(bits[2]);
  console.setSelectDisk(bits[3]);
  console.setInsertCoin(bits[4]);
  console.setOtherBits(commands >> namedCommandBits);
}

void fillZapper(NesInput::Zapper::Builder zapper, const Frame::Port& port) {
  zapper.setX(port.zapper[0]);
  zapper.setY(port.zapper[1]);
  zapper.setButton(port.zapper[2]);
  zapper.setFlag(port.zapper[3]);
  zapper.setCounter(port.counter);
}

/// The first of `bits` becomes the lowest bit.
unsigned packBits(std::initializer_list<bool> bits) {
  unsigned packed = 0;
  unsigned next = 1;
  for (const bool bit : bits) {
    if (bit) packed |= next;
    next <<= 1;
  }
  return packed;
}

}  // namespace

bool isSet(const Metadata& header, const std::string& key) {
  return parseDecimal<int>(valueOf(header, key)).value_or(0) != 0;
}

Layout::Layout(const Metadata& header)
    : binary(isSet(header, "binary")),
      length(parseDecimal<std::uint64_t>(valueOf(header, "length"))) {
  if (isSet(header, "fourscore")) {
    ports.assign(portNames.size(), Device::Pad);
  } else {
    ports = {deviceOf(header, "port0"), deviceOf(header, "port1")};
  }
}

std::size_t Layout::recordSize() const { return printRecord(*this, {}).size(); }

bool startsFrame(std::string_view text) { return trimmed(text).starts_with('|'); }

std::optional<Frame> parseLine(const Layout& layout, std::string_view line) {
  line.remove_prefix(line.find('|') + 1);
  const auto commands = parseDecimal<std::uint32_t>(trimmed(takeField(line).value_or("")));
  if (!commands || *commands > mostCommands) return std::nullopt;
  Frame frame{.commands = *commands};
  for (std::size_t port = 0; port < layout.ports.size(); ++port) {
    const std::optional<std::string_view> field = takeField(line);
    if (!field) return std::nullopt;
    if (field->empty() || layout.ports[port] == Device::None) continue;
    const auto parse = layout.ports[port] == Device::Pad ? parsePad : parseZapper;
    if (!parse(*field, frame.ports[port])) return std::nullopt;
  }
  return frame;
}

void printLine(const Layout& layout, const Frame& frame, std::string& line) {
  line = '|';
  line += std::to_string(frame.commands);
  for (std::size_t index = 0; index < layout.ports.size(); ++index) {
    const Frame::Port& port = frame.ports[index];
    line += '|';
    if (layout.ports[index] == Device::Pad) {
      for (std::size_t i = 0; i < padLetters.size(); ++i) {
        line += (port.pad & 0x80 >> i) != 0 ? padLetters[i] : '.';
      }
    } else if (layout.ports[index] == Device::Zapper) {
      const auto [x, y, button, flag] = port.zapper;
      line += fmt::format("{:03} {:03} {} {} {}", x, y, button, flag, port.counter);
    }
  }
  line += "||";
}

Frame parseRecord(const Layout& layout, Bytes record) {
  ByteReader in(record);
  Frame frame{.commands = in.u8()};
  for (std::size_t index = 0; index < layout.ports.size(); ++index) {
    Frame::Port& port = frame.ports[index];
    if (layout.ports[index] == Device::Pad) port.pad = in.u8();
    if (layout.ports[index] != Device::Zapper) continue;
    for (std::uint8_t& value : port.zapper) value = in.u8();
    port.counter = in.number(sizeof port.counter);
  }
  return frame;
}

Buffer printRecord(const Layout& layout, const Frame& frame) {
  if (frame.commands > UINT8_MAX) {
    cannotHold("fm2", "otherBits above 7 in a binary log", "set the metadata binary to 0");
  }
  Buffer record = {static_cast<std::uint8_t>(frame.commands)};
  for (std::size_t index = 0; index < layout.ports.size(); ++index) {
    const Frame::Port& port = frame.ports[index];
    if (layout.ports[index] == Device::Pad) record.push_back(port.pad);
    if (layout.ports[index] != Device::Zapper) continue;
    for (const std::uint8_t value : port.zapper) record.push_back(value);
    appendNumber(record, port.counter, sizeof port.counter);
  }
  return record;
}

Schema commandSchema() { return schemaOf<NesInput>(); }

std::vector<std::string> sourceNames(const Layout& layout) {
  std::vector<std::string> names = {std::string(consoleName)};
  for (std::size_t port = 0; port < layout.ports.size(); ++port) {
    if (layout.ports[port] != Device::None) names.emplace_back(portNames[port]);
  }
  return names;
}

void addCommands(const Layout& layout, const Frame& frame, TickBuffer& tick) {
  SourceId source = 0;
  if (frame.commands != 0) {
    addCommand<NesInput>(tick, source, [&](NesInput::Builder input) {
      fillConsole(input.initConsole(), frame.commands);
    });
  }
  for (std::size_t index = 0; index < layout.ports.size(); ++index) {
    if (layout.ports[index] == Device::None) continue;
    const Frame::Port& port = frame.ports[index];
    addCommand<NesInput>(tick, ++source, [&](NesInput::Builder input) {
      layout.ports[index] == Device::Pad ? fillPad(input.initPad(), port.pad)
                                         : fillZapper(input.initZapper(), port);
    });
  }
}

void applyCommand(const Layout& layout, std::string_view source, Bytes payload, Frame& frame) {
  const Decoded<NesInput> input(payload);
  const std::size_t port = std::ranges::find(portNames, source) - portNames.begin();
  const Device device = port < layout.ports.size() ? layout.ports[port] : Device::None;
  if (input->isConsole() && source == consoleName) {
    const auto console = input->getConsole();
    frame.commands = console.getOtherBits() << namedCommandBits |
                     packBits({console.getReset(), console.getPower(), console.getInsertDisk(),
                               console.getSelectDisk(), console.getInsertCoin()});
  } else if (input->isPad() && device == Device::Pad) {
    const auto pad = input->getPad();
    frame.ports[port].pad = packBits({pad.getA(), pad.getB(), pad.getSelect(), pad.getStart(),
                                      pad.getUp(), pad.getDown(), pad.getLeft(), pad.getRight()});
  } else if (input->isZapper() && device == Device::Zapper) {
    const auto zapper = input->getZapper();
    frame.ports[port].zapper = {zapper.getX(), zapper.getY(), zapper.getButton(), zapper.getFlag()};
    frame.ports[port].counter = zapper.getCounter();
  } else {
    cannotHold("fm2",
               fmt::format("a {} command of \"{}\"", commandSchema().kindOf(payload), source),
               "give it to the console or the port that the metadata (port0, port1, fourscore) "
               "has that device in");
  }
}

}  // namespace replay::fm2
