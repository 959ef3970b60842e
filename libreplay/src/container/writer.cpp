#include "replay/writer.h"

#include "container/packed_writer.h"

namespace replay {

class Writer::Impl : public PackedWriter {
  using PackedWriter::PackedWriter;
};

Writer::Writer(std::unique_ptr<Output> output, const Header& header, Compression compression)
    : impl_(std::make_unique<Impl>(std::move(output), header, compression)) {}

Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

void Writer::write(const TickRecord& record) { impl_->write(record); }
void Writer::finish(const Ending& ending) { impl_->finish(ending); }

}  // namespace replay
