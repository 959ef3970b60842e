#include "bench/message_stream.h"

#include <zstd.h>

#include "core/buffered_input.h"
#include "core/endian.h"
#include "os/file.h"

namespace replay::bench {
namespace {

struct Prefix {
  std::uint32_t tick;
  std::uint32_t source;
  std::uint32_t moreSegments;  // These two are Cap'n Proto's own framing.
  std::uint32_t words;
};

class Unzipped final : public Input {
 public:
  explicit Unzipped(const std::string& path) : file_(os::openInput(path)) {}

  [[nodiscard]] const std::string& name() const override { return file_.name(); }
  std::size_t read(std::span<std::uint8_t> buffer) override {
    ZSTD_outBuffer out{buffer.data(), buffer.size(), 0};
    for (bool more = true; more && out.pos == 0;) {
      const Bytes stored = file_.peek(ZSTD_DStreamInSize());
      ZSTD_inBuffer in{stored.data(), stored.size(), 0};
      more = ZSTD_isError(ZSTD_decompressStream(context_.get(), &out, &in)) == 0 && !stored.empty();
      file_.take(in.pos);
    }
    return out.pos;
  }

 private:
  BufferedInput file_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

void writeMessageStream(const ColonyPlay& play, const std::string& path) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const auto file = os::createInPlace(path, true);
  Buffer plain;
  Buffer zipped(ZSTD_CStreamOutSize());
  const auto flush = [&](ZSTD_EndDirective directive) {
    ZSTD_inBuffer in{plain.data(), plain.size(), 0};
    for (bool more = true; more;) {
      ZSTD_outBuffer out{zipped.data(), zipped.size(), 0};
      const std::size_t left = ZSTD_compressStream2(context.get(), &out, &in, directive);
      file->write(Bytes(zipped).first(out.pos));
      more = directive == ZSTD_e_end ? left != 0 : in.pos < in.size;
    }
    plain.clear();
  };
  for (const TickRecord& record : play.ticks) {
    for (const Command& command : record.commands) {
      const Prefix prefix{static_cast<std::uint32_t>(record.tick.value), command.source, 0,
                          static_cast<std::uint32_t>(command.payload.size() / 8)};
      const auto* start = reinterpret_cast<const std::uint8_t*>(&prefix);
      plain.insert(plain.end(), start, start + sizeof prefix);
      plain.insert(plain.end(), command.payload.begin(), command.payload.end());
    }
    if (plain.size() >= ZSTD_CStreamInSize()) flush(ZSTD_e_continue);
  }
  flush(ZSTD_e_end);
}

std::uint64_t readMessageStream(const std::string& path, Tick end) {
  BufferedInput input(std::make_unique<Unzipped>(path));
  std::uint64_t total = 0;
  for (Bytes bytes; !(bytes = input.take(sizeof(Prefix))).empty();) {
    const auto prefix = loadLittle<Prefix>(bytes.data());
    if (prefix.tick >= end.value) break;
    total += input.take(prefix.words * std::size_t{8}).size();
  }
  return total;
}

}  // namespace replay::bench
