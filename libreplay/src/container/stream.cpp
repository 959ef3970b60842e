#include "replay/stream.h"

#include "core/work.h"
#include "replay/error.h"

namespace replay {

void RecordReader::seek(Tick /*tick*/) {
  throw Error(ErrorCode::Unsupported, name(), "this input cannot seek; convert it to .rply");
}

void copy(RecordReader& reader, RecordWriter& writer) try {
  while (const TickRecord* record = reader.next()) writer.write(*record);
  writer.finish(reader.ending());
} catch (const Error& error) {
  // A writer knows only its own name, but the limit is the input's.
  if (work::isRefusal(error)) throw error.in(reader.name());
  throw;
}

}  // namespace replay
