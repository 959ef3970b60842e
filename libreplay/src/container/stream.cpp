#include "replay/stream.h"

#include "replay/error.h"

namespace replay {

void RecordReader::seek(Tick /*tick*/) {
  throw Error(ErrorCode::Unsupported, name(), "this input cannot seek; convert it to .rply");
}

void copy(RecordReader& reader, RecordWriter& writer) {
  while (const TickRecord* record = reader.next()) writer.write(*record);
  writer.finish(reader.ending());
}

}  // namespace replay
