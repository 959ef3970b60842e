#pragma once

#include <iosfwd>
#include <vector>

#include "container/tick_buffer.h"
#include "replay/reader.h"
#include "replay/writer.h"

namespace replay::test {

/// A replay held in memory, for building, editing and comparing.
struct WholeReplay {
  Header header;
  std::vector<TickBuffer> ticks;
  Ending ending;

  static WholeReplay read(RecordReader& reader);
  static WholeReplay fromRply(Bytes file);

  /// Appends the next tick, empty.
  TickBuffer& addTick();
  /// Also finishes `writer`.
  void writeTo(RecordWriter& writer) const;
  [[nodiscard]] Buffer toRply(Compression compression = Compression::Fast) const;

  friend bool operator==(const WholeReplay& a, const WholeReplay& b);
  friend std::ostream& operator<<(std::ostream& out, const WholeReplay& replay);
};

/// Puts `hash` in place of any that the tick has in its channel.
void replaceHash(TickBuffer& tick, const Hash& hash);

/// Everything in a record, as a line that is equal only for equal records.
std::string describe(const TickRecord& record);

/// Borrows `file`.
Reader readerOf(Bytes file);

}  // namespace replay::test
