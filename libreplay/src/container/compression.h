#pragma once

#include <memory>

#include "container/block.h"
#include "container/scratch_bytes.h"
#include "replay/writer.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace replay {

class Compressor {
 public:
  explicit Compressor(Compression compression);

  /// Appends one zstd frame. `seams` are rising offsets at which the kind of data changes, and so
  /// where new entropy tables may pay for themselves.
  void compress(Bytes bytes, std::span<const std::size_t> seams, ScratchBytes& out);

 private:
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
  int chunkHashLog_;  // 0 leaves it to the level.
  std::size_t shortestPiece_;
};

/// A shorter body is not compressed. Most of a journal's blocks are, and compressing them would
/// slow the game down and save almost nothing.
constexpr std::size_t shortestCompressed = 160;

/// Compresses `body` if that makes it smaller.
StoredBlock storedBlockOf(BlockType type, Buffer body, Compressor& compressor);
StoredBlock storedBlockOf(BlockType type, Bytes body, std::span<const std::size_t> seams,
                          Compressor& compressor);

/// The size that a zstd frame states for its content. Throws Error (Corrupt or Limit).
std::size_t contentSizeOf(Bytes frame);

class Decompressor {
 public:
  Decompressor();

  /// Appends the content of one zstd frame. Throws Error (Corrupt or Limit).
  void decompress(Bytes frame, ScratchBytes& out);

 private:
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> context_;
};

}  // namespace replay
