#include "replay_file.h"

#include <algorithm>

#include "abi/translation.h"
#include "calls.h"
#include "container/block.h"
#include "core/buffered_input.h"
#include "os/file.h"
#include "replay/convert.h"
#include "replay/reader.h"

namespace replay::c {

ReplayFile ReplayFile::of(const char* path, const replay_reader_options* options) {
  requireAbiVersion(given(options, "options").abi_version, "the caller");
  ReplayFile file{&given(path, "path"), textOf(options->format)};
  if (options->command_schema != nullptr) {
    file.commandSchema = schemaFrom("command_schema", options->command_schema);
  }
  return file;
}

ReplayFile ReplayFile::of(const char* path, const replay_reader_options* options,
                          std::uint32_t maxExpansion) {
  ReplayFile file = options != nullptr ? of(path, options) : ReplayFile{&given(path, "path")};
  file.maxExpansion = maxExpansion;
  return file;
}

#ifdef READS_EVERY_FORMAT

std::unique_ptr<RecordReader> ReplayFile::open() const {
  // To the C interface, "-" is a file like any other.
  return openReplay(path == "-" ? "./-" : path,
                    {.format = format, .commandSchema = commandSchema, .maxExpansion = limit()});
}

#else

std::unique_ptr<RecordReader> ReplayFile::open() const {
  auto input = std::make_unique<BufferedInput>(os::openInput(path));
  const Bytes start = input->peek(fileMagic.size());
  if (!std::ranges::equal(start, Bytes(fileMagic).first(start.size()))) {
    throw Error(ErrorCode::Unsupported,
                "it is not a .rply file, and this build of libreplay_c reads no other format; "
                "convert it, or build with REPLAY_BUILD_PROGRAM=ON")
        .in(path);
  }
  return std::make_unique<Reader>(std::move(input), limit());
}

#endif

}  // namespace replay::c
