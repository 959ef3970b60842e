#include "fuzz/codecs.h"

#include "container/archive_codec.h"
#include "container/chunk_decoder.h"
#include "container/template_encoder.h"
#include "core/error_from.h"
#include "fuzz/targets.h"

namespace replay::fuzz {
namespace {

std::vector<Command> linesOf(Bytes input) {
  std::vector<Command> commands;
  for (const std::string_view line : split(asText(input), "\n"))
    commands.push_back({static_cast<SourceId>(line.size() % 2), asBytes(line)});
  return commands;
}

void requireDecodesTo(Bytes chunk, std::span<const Command> commands) {
  ChunkDecoder decoder;
  require(!errorFrom([&] { decoder.load(chunk); }), "what was encoded can be decoded");
  require(std::ranges::equal(decoder.commandsAt(0), commands,
                             [](const Command& a, const Command& b) {
                               return a.source == b.source &&
                                      asText(a.payload) == asText(b.payload);
                             }),
          "the commands come back exactly");
}

}  // namespace

void useJsonColumns(Bytes input) {
  if (!input.empty() &&
      (input.front() == chunk::templateCodec || input.front() == chunk::numbersTemplateCodec)) {
    ChunkDecoder().load(input);
    return;
  }
  const std::vector<Command> commands = linesOf(input);
  TemplateEncoder encoder(Compression::Fast);
  const bool isRefused = errorFrom([&] { encoder.add(0, commands); }).has_value();
  const auto addAsText = [&] { ChunkEncoder(Schema::json(), Compression::Fast).add(0, commands); };
  require(isRefused == errorFrom(addAsText).has_value(), "templates accept exactly what is JSON");
  if (!isRefused) requireDecodesTo(encoder.finish({}, 1).body, commands);
}

void useArchive(Bytes input) {
  // The codec is slow, and a longer input takes no other path.
  constexpr std::size_t longestInput = 1024;
  input = input.first(std::min(input.size(), longestInput));
  if (!input.empty() && input.front() == chunk::archiveCodec) {
    ChunkDecoder().load(input);
    return;
  }
  const std::vector<Command> commands = linesOf(input);
  ChunkEncoder encoder(Schema(), Compression::Archive);
  encoder.add(0, commands);
  const ChunkEncoder::Encoded chunk = encoder.finish({}, 1);
  if (const auto archived = archiveChunk(chunk.body, chunk.segments))
    requireDecodesTo(*archived, commands);
}

}  // namespace replay::fuzz
