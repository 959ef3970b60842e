#include "replay_file.h"

#include <algorithm>

#include "abi/translation.h"
#include "calls.h"
#include "container/block.h"
#include "core/buffered_input.h"
#include "core/remedies.h"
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

#ifdef READS_EVERY_FORMAT

std::unique_ptr<RecordReader> ReplayFile::open() const try {
  // To the C interface, "-" is a file like any other.
  return openReplay(path == "-" ? "./-" : path, {.format = format, .commandSchema = commandSchema});
} catch (const Error& error) {
  // The remedies name the options as C++ has them.
  std::string message = error.what();
  for (const auto& [phrase, name] :
       {std::pair(remedy::inputFormat, "the reader's format"),
        std::pair(remedy::commandSchema, "the reader's command_schema")}) {
    for (std::size_t at = 0; (at = message.find(phrase, at)) != std::string::npos;) {
      message.replace(at, std::string_view(phrase).size(), name);
    }
  }
  throw Error(error.code(), message);
}

#else

std::unique_ptr<RecordReader> ReplayFile::open() const {
  auto input = std::make_unique<BufferedInput>(os::openInput(path));
  const Bytes start = input->peek(fileMagic.size());
  if (!std::ranges::equal(start, Bytes(fileMagic).first(start.size()))) {
    throw Error(ErrorCode::Unsupported,
                "it is not a .rply file, and this build of libreplay_c reads no other format; "
                "convert it, or build with REPLAY_BUILD_PROGRAM=ON")
        .at(path);
  }
  return std::make_unique<Reader>(std::move(input));
}

#endif

}  // namespace replay::c
