#include "convert/rply.h"

#include <algorithm>

#include "container/block.h"
#include "replay/reader.h"

namespace replay {

Format rplyFormat() {
  return {
      .name = "rply",
      .suffixes = {".rply"},
      .hasSignature =
          [](BufferedInput& input) {
            return std::ranges::equal(input.peek(fileMagic.size()), fileMagic);
          },
      .read = [](std::unique_ptr<BufferedInput> input, const ReadOptions&)
          -> std::unique_ptr<RecordReader> { return std::make_unique<Reader>(std::move(input)); },
      .write = [](std::unique_ptr<Output> output, const Header& header,
                  const WriteOptions& options) -> std::unique_ptr<RecordWriter> {
        return std::make_unique<Writer>(std::move(output), header, options.compression);
      },
  };
}

}  // namespace replay
