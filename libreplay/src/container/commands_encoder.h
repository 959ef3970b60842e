#pragma once

#include "container/block_writer.h"
#include "container/chunk_decoder.h"
#include "container/template_encoder.h"

namespace replay {

/// Writes each run of ticks as a Commands block, in the codec that makes it smallest.
class CommandsEncoder {
 public:
  /// `compression` is nothing for a journal. Its chunks are too small to gain from the later
  /// codecs, and a spectator may know only the first.
  CommandsEncoder(const Schema& schema, std::optional<Compression> compression);

  /// As ChunkEncoder::add().
  void add(std::uint32_t tick, std::span<const Command> commands);
  /// Ends the chunk and starts the next.
  void write(BlockWriter& blocks, Tick firstTick, std::uint32_t ticks);

  [[nodiscard]] std::size_t commands() const { return commands_; }
  [[nodiscard]] std::size_t payloadBytes() const { return payloadBytes_; }

 private:
  /// Encodes the commands of another chunk.
  template <typename Encoder>
  ChunkEncoder::Encoded recode(Bytes body, Encoder& encoder);
  /// Whether the plain codec does far worse on the sample than `best` does on the whole chunk.
  bool losesOnSample(double bestShare);
  void compareCodecs(Bytes body, std::size_t shapes, StoredBlock& best);
  void tryArchive(Bytes body, StoredBlock& best);

  Schema schema_;
  Compression compression_;
  Compressor compressor_;
  ChunkEncoder plain_;
  std::optional<TemplateEncoder> templates_;  // Only for JSON.
  ChunkDecoder decoder_;
  std::size_t commands_ = 0;
  std::size_t payloadBytes_ = 0;

  bool usesTemplates_ = false;
  // Encoding a chunk both ways takes time. So it is done less often if the winner is clear.
  int chunksUntilComparison_ = 0;
  // From the last comparison: both sizes as shares of the payloads', and the templates in use.
  double winnersShare_ = 0;
  double losersShare_ = 0;
  std::size_t comparedShapes_ = 0;
  // The first commands of a chunk that is due for a comparison, as plain text.
  ChunkEncoder sample_{Schema(), Compression::Fast};
  std::uint32_t sampledTicks_ = 0;
};

}  // namespace replay
