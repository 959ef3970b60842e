#pragma once

#include <memory>

#include "replay/bytes.h"

struct z_stream_s;

namespace replay {

/// `previous` is the checksum of what came before `bytes`.
std::uint32_t crc32Of(Bytes bytes, std::uint32_t previous = 0);

/// Inflates streams that need not be finished.
class Inflater {
 public:
  enum class Wrapper { Zlib, None };
  struct Result {
    std::size_t consumed = 0;
    std::size_t produced = 0;
    bool finished = false;
    bool damaged = false;
  };

  explicit Inflater(Wrapper wrapper);

  void restart();
  /// Goes on until `in` is used up, `out` is full or the stream ends.
  Result inflate(Bytes in, std::span<std::uint8_t> out);

 private:
  std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> stream_;
};

/// As zlib's deflateInit2() takes them.
struct DeflateSettings {
  int level = 1;
  int windowBits = 15;
  int memoryLevel = 8;
  bool finish = false;  ///< If false, the stream ends with a sync flush.
};

/// Throws Error (BadInput) for settings that zlib refuses.
Buffer deflated(Bytes bytes, const DeflateSettings& settings);

}  // namespace replay
