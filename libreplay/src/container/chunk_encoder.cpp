#include "container/chunk_encoder.h"

#include <array>
#include <tuple>
#include <utility>

#include "container/byte_lanes.h"
#include "container/transpose.h"
#include "container/varint.h"
#include "core/intrinsics.h"

namespace replay {
namespace {

using chunk::ColumnMode;

constexpr std::size_t firstSlotCount = 256;

// Runs cost zstd little either way, so only the places where a column changes count. Of its new
// values and its steps, the ones that more often repeat are cheaper.
bool deltaHelps(Bytes column) {
  constexpr std::size_t fewestRows = 16;
  if (column.size() < fewestRows) return false;
  std::array<std::uint32_t, 256> values{};
  std::array<std::uint32_t, 256> steps{};
  std::uint64_t valueRepeats = 0;
  std::uint64_t stepRepeats = 0;
  for (std::size_t i = 1; i < column.size(); ++i) {
    const auto step = static_cast<std::uint8_t>(column[i] - column[i - 1]);
    const std::uint32_t changed = step != 0 ? 1 : 0;
    valueRepeats += values[column[i]] * changed;
    stepRepeats += steps[step] * changed;
    values[column[i]] += changed;
    steps[step] += changed;
  }
  return stepRepeats > valueRepeats + valueRepeats / 2;
}

void applyDelta(std::span<std::uint8_t> column) {
  std::uint8_t previous = 0;
  for (std::uint8_t& value : column) value -= std::exchange(previous, value);
}

}  // namespace

ChunkEncoder::ChunkEncoder(const Schema& schema, Compression compression)
    : normalise_(schema),
      // The archive's model does better on columns as they are.
      deltaSample_(compression == Compression::Fast  ? 128
                   : compression == Compression::Max ? SIZE_MAX
                                                     : 0),
      triesRuns_(compression == Compression::Max),
      slots_(firstSlotCount) {
  const TypeTable* types = TypeTable::of(schema);
  if (types != nullptr && types->kindUnion() != nullptr) {
    kindOffset_ = wire::wordBytes + types->kindUnion()->discriminantOffset * sizeof(std::uint16_t);
  }
}

std::uint32_t ChunkEncoder::addStream(SourceId source, std::uint32_t shape) {
  streams_.push_back({.shape = shape, .source = source});
  const auto count = static_cast<std::uint32_t>(streams_.size());
  // A stream that is not in its own slot costs a mispredicted branch for each of its commands.
  const bool crowded = count > slots_.size() / (count <= 256 ? 64 : 8);
  if (crowded) slots_.assign(2 * slots_.size(), 0);
  for (std::uint32_t i = crowded ? 0 : count - 1; i < count; ++i) {
    slots_[slotFor(streams_[i].source, streams_[i].shape)] = i + 1;
  }
  return count - 1;
}

void ChunkEncoder::add(std::uint32_t tick, std::span<const Command> commands) {
  if (commands.empty()) return;
  // The kinds come in no order, so the processor cannot run ahead to these by itself.
  for (const Command& command : commands.first(std::min<std::size_t>(commands.size(), 256))) {
    prefetch(command.payload.data());
  }
  for (const Command& command : commands) {
    const Bytes payload = normalise_(command.payload);
    // Text repeats as phrases, which columns would tear apart.
    const bool byColumn =
        !normalise_.heldText() && !payload.empty() && payload.size() <= chunk::longestRow;
    const std::uint16_t kind =
        kindOffset_ == 0 ? 0 : loadLittle<std::uint16_t>(&payload[kindOffset_]);
    if (byColumn) {
      lanes::copyShort(addRow(command.source, kind, payload.size()), payload);
    } else {
      addText(command.source, kind, payload);
    }
  }
  endTick(tick, commands.size());
}

void ChunkEncoder::addText(SourceId source, std::uint16_t kind, Bytes payload) {
  // Shared pointers let a short payload stand for a long one, so a tick's size shows only here.
  if (payloadBytes_ > limits::chunkPayloadBytes) wire::tooLarge();
  Stream& stream = addTo(source, std::uint32_t{kind} << 16, payload.size());
  appendVarint(stream.lengths, payload.size());
  stream.payloads.append(payload);
}

void ChunkEncoder::endTick(std::uint32_t tick, std::size_t commands) {
  const auto append = [](ScratchBytes& out, std::size_t value) {
    value < 0x80 ? out.append(static_cast<std::uint8_t>(value)) : appendVarint(out, value);
  };
  append(tickGaps_, tick - nextTick_);
  append(tickCounts_, commands);
  nextTick_ = tick + 1;
  ++busyTicks_;
}

ChunkEncoder::Encoded ChunkEncoder::finish(Tick firstTick, std::uint32_t ticks,
                                           const Encoded& prefix) {
  sorted_.clear();
  for (const std::uint32_t index : used_) sorted_.push_back(&streams_[index]);
  // Tables of text go last, together, since they are alike and unlike the rest.
  std::ranges::sort(sorted_, {}, [](const Stream* stream) {
    return std::tuple(stream->rowSize() == 0, stream->shape, stream->source);
  });
  for (std::uint32_t i = 0; i < sorted_.size(); ++i) sorted_[i]->number = i;

  body_.clear();
  tableData_.clear();
  tableSeams_.clear();
  seams_.assign(prefix.seams.begin(), prefix.seams.end());
  segments_.clear();
  body_.append(prefix.body);
  body_.append(chunk::columnarCodec);
  appendVarint(body_, firstTick.value);
  appendVarint(body_, ticks);
  appendVarint(body_, busyTicks_);
  appendVarint(body_, sorted_.size());
  for (auto first = sorted_.begin(); first != sorted_.end();) {
    const auto last = std::find_if(first, sorted_.end(), [&](const Stream* stream) {
      return stream->shape != (*first)->shape;
    });
    writeTable({first, last});
    first = last;
  }
  writeSection(tickGaps_.bytes());
  writeSection(tickCounts_.bytes());
  writeStreamIds();
  addOtherSegments();
  for (const std::size_t seam : tableSeams_) seams_.push_back(body_.size() + seam);
  body_.append(tableData_.bytes());

  startNextChunk();
  return {body_.bytes(), seams_, segments_};
}

/// So far there is a segment for each table of columns. The sections come before those, and the
/// tables of text after.
void ChunkEncoder::addOtherSegments() {
  std::size_t textBytes = tableData_.size();
  for (const auto [columns, rows] : segments_) textBytes -= std::min(columns * rows, textBytes);
  segments_.push_back({1, textBytes});
  std::size_t end = body_.size();
  for (auto seam = seams_.rbegin(); seam != seams_.rend(); end = *seam++)
    segments_.insert(segments_.begin(), {1, end - *seam});
  segments_.insert(segments_.begin(), {1, end});
  std::erase_if(segments_,
                [](const chunk::Segment& each) { return each.columns * each.rows == 0; });
}

void ChunkEncoder::writeSection(Bytes bytes) {
  seams_.push_back(body_.size());
  body_.append(bytes);
}

void ChunkEncoder::writeStreamIds() {
  for (std::size_t plane = 0; plane < chunk::streamIdBytes(sorted_.size()); ++plane) {
    seams_.push_back(body_.size());
    std::uint8_t* out = body_.extend(streamOfCommand_.size());
    const Stream* streams = streams_.data();
    for (const std::uint32_t index : streamOfCommand_) {
      *out++ = static_cast<std::uint8_t>(streams[index].number >> 8 * plane);
    }
  }
}

void ChunkEncoder::writeTable(Table table) {
  appendVarint(body_, table.front()->rowSize());
  appendVarint(body_, table.size());
  std::size_t rows = 0;
  for (const Stream* stream : table) {
    appendVarint(body_, stream->source);
    appendVarint(body_, stream->rows);
    rows += stream->rows;
  }
  if (table.front()->rowSize() != 0) {
    writeColumns(table, rows);
    return;
  }
  tableSeams_.push_back(tableData_.size());
  for (const Stream* stream : table) tableData_.append(stream->lengths.bytes());
  for (const Stream* stream : table) tableData_.append(stream->payloads.bytes());
}

void ChunkEncoder::writeColumns(Table table, std::size_t rows) {
  const std::size_t size = table.front()->rowSize();
  const std::size_t stride = chunk::strideFor(size);
  const std::uint8_t* firstRow = table.front()->payloads.bytes().data();

  std::array<std::uint8_t, chunk::longestRow> varies;
  for (std::size_t offset = 0; offset < stride; offset += wire::wordBytes) {
    const auto first = loadLittle<std::uint64_t>(firstRow + offset);
    std::uint64_t changed = 0;
    for (const Stream* stream : table) {
      const Bytes payloads = stream->payloads.bytes();
      for (std::size_t at = offset; at < payloads.size(); at += stride) {
        changed |= loadLittle<std::uint64_t>(&payloads[at]) ^ first;
      }
    }
    storeLittle(&varies[offset], changed);
  }
  // What follows a row is left over from earlier ones.
  std::fill(varies.begin() + size, varies.begin() + stride, 0);

  const std::size_t constantColumns = std::count(varies.begin(), varies.begin() + size, 0);
  segments_.push_back({size - constantColumns, rows});
  std::size_t stored = tableData_.size();
  std::uint8_t* next = tableData_.extend((size - constantColumns) * rows);
  for (std::size_t offset = 0; offset < stride; offset += chunk::columnsAtOnce) {
    std::array<std::uint8_t*, chunk::columnsAtOnce> columns{};
    for (std::size_t c = 0; c < columns.size(); ++c) {
      if (varies[offset + c] != 0) columns[c] = std::exchange(next, next + rows);
    }
    if (loadLittle<std::uint64_t>(&varies[offset]) != 0) transpose(table, offset, columns);
    for (std::size_t c = 0; c < std::min(columns.size(), size - offset); ++c) {
      if (columns[c] != nullptr) {
        stored = writeVaryingColumn({columns[c], rows}, stored);
      } else {
        writeConstantColumn(firstRow[offset + c]);
      }
    }
  }
  tableData_.shrinkTo(stored);
}

void ChunkEncoder::transpose(Table table, std::size_t offset, Columns columns) {
  for (const Stream* stream : table) {
    chunk::rowsToColumns(stream->payloads.bytes().data() + offset,
                         chunk::strideFor(stream->rowSize()), stream->rows, columns.data());
    for (std::uint8_t*& column : columns) {
      if (column != nullptr) column += stream->rows;
    }
  }
}

void ChunkEncoder::writeConstantColumn(std::uint8_t value) {
  body_.append(static_cast<std::uint8_t>(value == 0 ? ColumnMode::Zero : ColumnMode::Constant));
  if (value != 0) body_.append(value);
}

std::size_t ChunkEncoder::writeVaryingColumn(std::span<std::uint8_t> column, std::size_t start) {
  const bool delta = deltaHelps(column.first(std::min(column.size(), deltaSample_)));
  Bytes stored = column;
  ColumnMode mode = delta ? ColumnMode::Delta : ColumnMode::Plain;
  tableSeams_.push_back(start);
  if (const std::size_t valuesEnd = triesRuns_ ? encodeRuns(column, delta) : 0; valuesEnd != 0) {
    stored = runs_.bytes();
    mode = delta ? ColumnMode::DeltaRuns : ColumnMode::Runs;
    tableSeams_.push_back(start + valuesEnd);
  } else if (delta) {
    applyDelta(column);
  }
  body_.append(static_cast<std::uint8_t>(mode));
  std::uint8_t* target = tableData_.data() + start;
  if (target != stored.data()) std::memmove(target, stored.data(), stored.size());
  return start + stored.size();
}

// zstd spends a match on each run. Apart, a held button's values and lengths each have few kinds.
std::size_t ChunkEncoder::encodeRuns(Bytes column, bool delta) {
  std::size_t count = 1;
  for (std::size_t i = 1; i < column.size(); ++i) count += column[i] != column[i - 1] ? 1 : 0;
  if (2 * count >= column.size()) return 0;
  runs_.clear();
  appendVarint(runs_, count);
  const std::size_t values = runs_.size();
  runs_.extend(count);
  for (std::size_t run = 0, first = 0, last = 0; run < count; ++run, first = last) {
    while (last < column.size() && column[last] == column[first]) ++last;
    runs_.data()[values + run] = column[first];
    appendVarint(runs_, last - first - 1);
  }
  if (delta) applyDelta({runs_.data() + values, count});
  return runs_.size() < column.size() ? values + count : 0;
}

void ChunkEncoder::startNextChunk() {
  for (Stream* stream : sorted_) {
    heldBytes_ += stream->payloads.size();
    stream->rows = 0;
    stream->payloads.clear();
    stream->lengths.clear();
  }
  // Streams keep their memory for the next chunk, but not for ever: a game may move on to others.
  if (heldBytes_ > 16 * limits::mebibyte) {
    streams_.clear();
    slots_.assign(firstSlotCount, 0);
    heldBytes_ = 0;
  }
  used_.clear();
  streamOfCommand_.clear();
  tickGaps_.clear();
  tickCounts_.clear();
  busyTicks_ = nextTick_ = 0;
  payloadBytes_ = 0;
}

}  // namespace replay
