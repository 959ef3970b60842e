#include "convert/lmp/footer.h"

#include "convert/byte_reader.h"

namespace replay::lmp {
namespace {

constexpr std::size_t longestValue = 4096;

void addValue(Metadata& details, const std::string& name, std::string_view text) {
  text = text.substr(0, longestValue);
  text = trimmed(withoutLineEnd(text.substr(0, text.find('\0'))));
  if (!text.empty()) details.emplace(name, text);
}

Bytes bytesFrom(Bytes bytes, std::size_t offset) {
  return bytes.subspan(std::min(offset, bytes.size()));
}

}  // namespace

// The footer is a small WAD file.
Metadata describeFooter(Bytes footer) {
  Metadata details;
  ByteReader header(footer);
  if (!header.skip("PWAD")) return details;
  const std::uint32_t lumps = header.u32();
  ByteReader directory(bytesFrom(footer, header.u32()));
  for (std::uint32_t lump = 0; lump < lumps && !directory.overran(); ++lump) {
    ByteReader content(bytesFrom(footer, directory.u32()));
    const std::string_view text = asText(content.take(directory.u32()));
    const std::string_view padded = asText(directory.take(8));
    const std::string_view name = padded.substr(0, padded.find('\0'));
    if (name == "PORTNAME") addValue(details, "port", text);
    if (name == "CMDLINE") addValue(details, "commandLine", text);
  }
  if (!details.empty()) return details;

  // Ports end each value with a line feed, so a footer with no directory is still readable.
  std::string_view previous;
  for (std::string_view rest = asText(header.rest()); !rest.empty();) {
    const std::string_view line = takeLine(rest);
    if (trimmed(line).starts_with("-iwad ")) {
      addValue(details, "port", previous);
      addValue(details, "commandLine", line);
      break;
    }
    previous = line;
  }
  return details;
}

Buffer footerOf(std::string_view port, std::string_view commandLine) {
  constexpr std::size_t headerBytes = 12;
  Buffer lumps;
  Buffer directory;
  for (const auto& [name, text] : {std::pair("PORTNAME", port), {"CMDLINE", commandLine}}) {
    appendNumber(directory, headerBytes + lumps.size(), 4);
    appendNumber(directory, text.size(), 4);
    appendBytes(directory, asBytes(name));
    directory.resize((directory.size() + 15) / 16 * 16);
    appendBytes(lumps, asBytes(text));
    lumps.push_back('\n');
  }
  Buffer footer = toBuffer(asBytes("PWAD"));
  appendNumber(footer, 2, 4);
  appendNumber(footer, headerBytes + lumps.size(), 4);
  appendBytes(footer, lumps);
  appendBytes(footer, directory);
  return footer;
}

}  // namespace replay::lmp
