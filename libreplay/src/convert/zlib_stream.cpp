#include "convert/zlib_stream.h"

#define ZLIB_CONST
#include <zlib.h>

#include "replay/error.h"

namespace replay {
namespace {

void connect(z_stream& stream, Bytes in, std::span<std::uint8_t> out) {
  stream.next_in = in.data();
  stream.avail_in = in.size();
  stream.next_out = out.data();
  stream.avail_out = out.size();
}

void endInflating(z_stream* stream) {
  inflateEnd(stream);
  delete stream;
}

}  // namespace

std::uint32_t crc32Of(Bytes bytes, std::uint32_t previous) {
  // zlib starts afresh when it is given a null pointer, which an empty span may have.
  return bytes.empty() ? previous : crc32_z(previous, bytes.data(), bytes.size());
}

Inflater::Inflater(Wrapper wrapper) : stream_(new z_stream{}, endInflating) {
  if (inflateInit2(stream_.get(), wrapper == Wrapper::Zlib ? MAX_WBITS : -MAX_WBITS) != Z_OK) {
    throw std::bad_alloc();
  }
}

void Inflater::restart() { inflateReset(stream_.get()); }

Inflater::Result Inflater::inflate(Bytes in, std::span<std::uint8_t> out) {
  connect(*stream_, in, out);
  const int status = ::inflate(stream_.get(), Z_SYNC_FLUSH);
  return {.consumed = in.size() - stream_->avail_in,
          .produced = out.size() - stream_->avail_out,
          .finished = status == Z_STREAM_END,
          .damaged = status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR};
}

Buffer deflated(Bytes bytes, const DeflateSettings& settings) {
  // deflateBound() leaves no room for a flush, and this is above its worst case.
  Buffer out(2 * bytes.size() + 64);
  z_stream stream{};
  if (deflateInit2(&stream, settings.level, Z_DEFLATED, settings.windowBits, settings.memoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw Error(ErrorCode::BadInput, "zlib refuses the stored settings; remove their attachment");
  }
  connect(stream, bytes, out);
  deflate(&stream, settings.finish ? Z_FINISH : Z_SYNC_FLUSH);
  out.resize(stream.total_out);
  deflateEnd(&stream);
  return out;
}

}  // namespace replay
