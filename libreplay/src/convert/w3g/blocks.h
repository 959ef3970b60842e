#pragma once

// The outer layer of a .w3g file: a header, then a payload in compressed blocks.

#include <optional>

#include "convert/w3g/w3g.h"
#include "convert/zlib_stream.h"
#include "replay/error.h"

namespace replay::w3g {

struct FileHeader {
  std::string product;  ///< "W3XP" or "WAR3"; empty in the shorter header of patches up to 1.06.
  Version version;
  std::uint16_t flags = 0;
  std::uint32_t durationMs = 0;
  std::uint32_t payloadBytes = 0;
  std::uint32_t blocks = 0;
};

bool hasSignature(BufferedInput& input);
/// Takes the bytes that some gaming platforms put before the header.
Buffer takePrefix(BufferedInput& input);
FileHeader takeFileHeader(BufferedInput& input);
/// `packedBytes` is the size of all the blocks.
Buffer fileHeaderBytes(const FileHeader& header, std::uint64_t packedBytes);

/// The compression settings with which a file's blocks were made.
struct Packing {
  DeflateSettings deflate;
  std::uint32_t blockBytes = 8192;

  /// Throws Error (BadInput).
  static Packing fromText(std::string_view text);
  [[nodiscard]] std::string toText() const;
};

Buffer packBlock(Bytes plain, const Packing& packing, const Version& version);

/// Reads the payload out of the blocks that come next in a file, which it borrows.
class PayloadInput final : public Input {
 public:
  PayloadInput(BufferedInput& file, const FileHeader& header);

  [[nodiscard]] const std::string& name() const override { return file_.name(); }
  std::size_t read(std::span<std::uint8_t> buffer) override;

  /// Once the first block is read, the settings that reproduce it. If none do, the game's defaults.
  [[nodiscard]] const Packing& packing() const { return packing_; }
  /// Whether the file ended before the payload did.
  [[nodiscard]] bool cutOff() const { return cutOff_; }
  /// Takes the bytes that follow the payload in the blocks. Returns nothing if they are just the
  /// usual zeros up to the end of the block.
  std::optional<Buffer> takePadding();

 private:
  bool loadBlock();
  bool stopShort();

  BufferedInput& file_;
  Version version_;
  std::uint64_t payloadLeft_;
  std::uint64_t blocksLeft_;
  Inflater inflater_{Inflater::Wrapper::Zlib};
  Buffer block_;
  Bytes unread_;
  Packing packing_;
  bool cutOff_ = false;
  std::optional<Error> damage_;  // Each later read fails with it too.
};

}  // namespace replay::w3g
