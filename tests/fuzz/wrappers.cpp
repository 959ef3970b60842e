#include "fuzz/wrappers.h"

#include "container/block.h"
#include "convert/bk2/archive.h"
#include "convert/byte_reader.h"
#include "convert/w3g/blocks.h"
#include "core/endian.h"
#include "fuzz/targets.h"
#include "os/memory_io.h"

namespace replay::fuzz {

Buffer withFramesRepaired(Bytes file) {
  constexpr std::size_t restOfFrame = Frame::bytes - Frame::sync.size();
  const std::vector<std::string_view> parts = split(asText(file), asText(Frame::sync));
  Buffer out = toBuffer(currentPreamble());
  std::uint64_t seed = checksumOf(out);
  std::uint32_t sequence = 0;
  BlockPosition index;
  for (const std::string_view part : std::span(parts).subspan(1)) {
    if (part.size() < restOfFrame) continue;
    Frame frame{loadLittle<BlockType>(asBytes(part).data()),
                loadLittle<std::uint16_t>(asBytes(part).data() + 2)};
    Buffer body = toBuffer(asBytes(part).subspan(restOfFrame));
    if (frame.type == BlockType::Index) index = {out.size(), sequence};
    if (frame.type == BlockType::End && body.size() == EndBody::bytes) {
      body = EndBody{EndBody::load(body).ticks, index}.store();
    }
    frame.length = body.size();
    frame.sequence = sequence++;
    frame.bodyChecksum = checksumOf(body);
    out.resize(out.size() + Frame::bytes);
    frame.store(&out[out.size() - Frame::bytes], seed);
    appendBytes(out, body);
    if (frame.sequence == 0) seed = frame.bodyChecksum;
  }
  return out;
}

Buffer asArchive(Bytes input) {
  if (asText(input).starts_with("PK")) return toBuffer(input);
  std::vector<bk2::NewMember> members;
  for (const std::string_view member : split(asText(input), "\f")) {
    const std::size_t nameEnd = std::min(member.find('\n'), member.size());
    const Bytes content = asBytes(member.substr(std::min(nameEnd + 1, member.size())));
    members.push_back(
        {std::string(member.substr(0, nameEnd)), std::make_unique<MemoryInput>(content)});
  }
  return bk2::zipped(members);
}

Buffer asW3g(Bytes input) {
  constexpr std::size_t versionBytes = 4;
  const std::string_view text = asText(input);
  if (input.size() <= versionBytes || text.starts_with("Warcraft") || text.starts_with("GRBN")) {
    return toBuffer(input);
  }
  ByteReader in(input);
  const w3g::Version version{in.u16(), in.u16()};
  const Bytes payload = input.subspan(versionBytes);
  const Buffer block = w3g::packBlock(payload, {}, version);
  Buffer file = w3g::fileHeaderBytes({.product = version.number <= 6 ? "" : "W3XP",
                                      .version = version,
                                      .payloadBytes = static_cast<std::uint32_t>(payload.size()),
                                      .blocks = 1},
                                     block.size());
  appendBytes(file, block);
  return file;
}

}  // namespace replay::fuzz
