// The constructors of Reader and Writer that open a file. The rest of both is in container/, which
// makes no system call.

#include "os/file.h"
#include "replay/reader.h"
#include "replay/writer.h"

namespace replay {

Reader::Reader(const std::string& path, std::uint32_t maxExpansion)
    : Reader(os::openInput(path), maxExpansion) {}

Writer::Writer(const std::string& path, const Header& header, WriterOptions options)
    : Writer(os::createAtomically(path, options.overwrite), header, options.compression) {}

}  // namespace replay
