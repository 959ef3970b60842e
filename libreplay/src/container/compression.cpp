#include "container/compression.h"

#include <zstd.h>

#include "container/block.h"
#include "core/limits.h"
#include "replay/error.h"

namespace replay {
namespace {

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result) != 0) malformed(std::string("zstd: ") + ZSTD_getErrorName(result));
  return result;
}

}  // namespace

Compressor::Compressor(Compression compression)
    : context_(ZSTD_createCCtx(), ZSTD_freeCCtx),
      // Columns have few long repeats, so a table that stays in the first-level cache finds them.
      chunkHashLog_(compression == Compression::Fast ? 12 : 0),
      shortestPiece_(compression == Compression::Fast ? 4096 : 512) {
  const int level = compression == Compression::Fast ? 1 : 19;
  checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level));
}

void Compressor::compress(Bytes bytes, std::span<const std::size_t> seams, ScratchBytes& out) {
  const std::size_t start = out.size();
  constexpr std::size_t pieceOverhead = 8;
  const std::size_t room = ZSTD_compressBound(bytes.size()) + seams.size() * pieceOverhead;
  ZSTD_outBuffer output{out.extend(room), room, 0};
  ZSTD_inBuffer input{bytes.data(), 0, 0};
  checked(
      ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_hashLog, seams.empty() ? 0 : chunkHashLog_));
  checked(ZSTD_CCtx_setPledgedSrcSize(context_.get(), bytes.size()));
  for (const std::size_t seam : seams) {
    if (std::min(seam - input.pos, bytes.size() - seam) < shortestPiece_) continue;
    input.size = seam;
    checked(ZSTD_compressStream2(context_.get(), &output, &input, ZSTD_e_flush));
  }
  input.size = bytes.size();
  if (checked(ZSTD_compressStream2(context_.get(), &output, &input, ZSTD_e_end)) != 0) {
    malformed("zstd: the output outgrew its bound");
  }
  out.shrinkTo(start + output.pos);
}

StoredBlock storedBlockOf(BlockType type, Buffer body, Compressor& compressor) {
  ScratchBytes compressed;
  if (body.size() >= shortestCompressed) compressor.compress(body, {}, compressed);
  if (compressed.size() == 0 || compressed.size() >= body.size())
    return {type, false, std::move(body)};
  Buffer().swap(body);  // Frees it before the copy below.
  return {type, true, toBuffer(compressed.bytes())};
}

StoredBlock storedBlockOf(BlockType type, Bytes body, std::span<const std::size_t> seams,
                          Compressor& compressor) {
  ScratchBytes compressed;
  if (body.size() >= shortestCompressed) compressor.compress(body, seams, compressed);
  const bool isSmaller = compressed.size() != 0 && compressed.size() < body.size();
  return {type, isSmaller, toBuffer(isSmaller ? compressed.bytes() : body)};
}

std::size_t contentSizeOf(Bytes frame) {
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size >= ZSTD_CONTENTSIZE_ERROR) malformed("it is not a zstd frame with a content size");
  if (size > limits::blockBytes) {
    throw Error(ErrorCode::Limit, "it expands past the limit of 256 MiB for a block");
  }
  return static_cast<std::size_t>(size);
}

Decompressor::Decompressor() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {}

void Decompressor::decompress(Bytes frame, ScratchBytes& out) {
  const std::size_t size = contentSizeOf(frame);
  if (checked(ZSTD_decompressDCtx(context_.get(), out.extend(size), size, frame.data(),
                                  frame.size())) != size) {
    malformed("its compressed body is shorter than it claims");
  }
}

}  // namespace replay
