#include "container/chunk_decoder.h"

#include <array>
#include <numeric>
#include <utility>

#include "container/archive_codec.h"
#include "container/chunk_format.h"
#include "container/transpose.h"
#include "core/limits.h"
#include "replay/error.h"

namespace replay {
namespace {

using chunk::ColumnMode;

/// Reads a column that is not constant. A plain column is returned in place. Any other is decoded
/// into `room`, which has one byte for each row.
const std::uint8_t* readColumn(ByteCursor& in, ColumnMode mode, std::span<std::uint8_t> room) {
  if (mode == ColumnMode::Plain) return in.take(room.size()).data();
  if (mode == ColumnMode::Delta) {
    const Bytes steps = in.take(room.size());
    std::partial_sum(steps.begin(), steps.end(), room.begin());
    return room.data();
  }
  std::size_t filled = 0;
  std::uint8_t value = 0;
  for (const std::uint8_t stored : in.take(in.varint(room.size()))) {
    value = mode == ColumnMode::DeltaRuns ? value + stored : stored;
    const std::size_t length = in.varint(room.size()) + 1;
    if (length > room.size() - filled) malformed("a column's runs are longer than its table");
    std::fill_n(room.begin() + filled, length, value);
    filled += length;
  }
  if (filled != room.size()) malformed("a column's runs are shorter than its table");
  return room.data();
}

}  // namespace

void ChunkDecoder::load(Bytes body) {
  ByteCursor in(body);
  int codec = in.byte();
  Buffer unarchived;
  if (codec == chunk::archiveCodec) {
    unarchived = unarchiveChunk(in);
    in = ByteCursor(unarchived);
    codec = in.byte();
  }
  const bool hasTemplates = codec == chunk::templateCodec || codec == chunk::numbersTemplateCodec;
  if (hasTemplates) {
    templates_.load(in, codec == chunk::templateCodec);
    codec = in.byte();
  }
  if (codec >= chunk::numbersTemplateCodec && codec <= chunk::templateCodec)
    malformed("the chunk's codecs are nested in the wrong order");
  if (codec != chunk::columnarCodec) {
    throw Error(ErrorCode::Unsupported,
                "chunk codec " + std::to_string(codec) + " is unknown; upgrade replay");
  }
  readChunk(in, hasTemplates);
}

void ChunkDecoder::readChunk(ByteCursor& in, bool hasTemplates) {
  firstTick_.value = static_cast<std::int64_t>(in.varint(limits::firstTick + limits::ticks));
  ticks_ = in.limited(limits::ticksPerChunk, "2^20 ticks in a chunk");
  if (ticks_ == 0) malformed("the chunk has no ticks");
  const std::size_t busyTicks = in.varint(ticks_);
  readTables(in);
  readTicks(in, busyTicks);
  const Bytes streamIds = in.take(commandCount_ * chunk::streamIdBytes(streams_.size()));

  std::size_t room = 0;
  std::size_t expanded = 0;
  for (const Table& table : tables_) {
    room += table.rowsToDecode() * chunk::strideFor(table.rowSize) + 8;
    expanded += table.rows * chunk::strideFor(table.rowSize);
  }
  if (expanded > limits::chunkPayloadBytes) {
    throw Error(ErrorCode::Limit, "the chunk's payloads are past the limit of 512 MiB");
  }
  // Streams keep pointers into payloads_ and lengths_, so both get their full capacity first.
  payloads_.clear();
  payloads_.extend(room + in.left());
  payloads_.clear();
  lengths_.clear();
  lengths_.reserve(commandCount_);

  for (const Table& table : tables_)
    table.rowSize != 0 ? readRows(in, table) : readVaried(in, table);
  if (in.left() != 0) malformed("the chunk has bytes left over");
  if (hasTemplates) expandRecords();
  gather(streamIds);
}

/// It goes stream by stream, since like records then take the same branches.
void ChunkDecoder::expandRecords() {
  textLengths_.resize(commandCount_);
  std::uint32_t* length = textLengths_.data();
  std::vector<std::size_t> starts;
  for (Stream& stream : streams_) {
    starts.push_back(templates_.texts().size());
    const std::uint8_t* record = stream.next;
    for (std::size_t row = 0; row < stream.rows; ++row) {
      const std::size_t size = stream.rowSize != 0 ? stream.rowSize : stream.nextLength[row];
      length[row] = templates_.expand({record, size});
      record += stream.rowSize != 0 ? stream.stride : size;
    }
    stream.rowSize = 0;
    stream.nextLength = std::exchange(length, length + stream.rows);
  }
  for (std::size_t i = 0; i < streams_.size(); ++i)
    streams_[i].next = templates_.texts().bytes().data() + starts[i];
}

void ChunkDecoder::readTables(ByteCursor& in) {
  tables_.clear();
  streams_.clear();
  commandCount_ = sourcesUsed_ = 0;
  const std::size_t streamCount = in.varint(limits::commandsPerChunk);
  while (streams_.size() < streamCount) {
    Table& table = tables_.emplace_back();
    table.rowSize = in.varint(chunk::longestRow);
    table.firstStream = streams_.size();
    table.streams = in.varint(streamCount - streams_.size());
    if (table.streams == 0) malformed("a table of the chunk has no streams");
    for (std::size_t i = 0; i < table.streams; ++i) {
      Stream& stream = streams_.emplace_back();
      stream.rowSize = table.rowSize;
      stream.source = in.limited(limits::sources - 1, "65536 sources");
      stream.rows =
          in.limited(limits::commandsPerChunk - commandCount_, "2^22 commands in a chunk");
      table.rows += stream.rows;
      commandCount_ += stream.rows;
      sourcesUsed_ = std::max<std::size_t>(sourcesUsed_, stream.source + 1);
    }
    ByteCursor modes = in;
    for (std::size_t c = 0; c < table.rowSize; ++c) {
      const auto mode = static_cast<ColumnMode>(in.byte());
      if (mode > ColumnMode::DeltaRuns) malformed("a column of the chunk has an unknown mode");
      if (mode == ColumnMode::Constant) in.byte();
      table.varies = table.varies || mode >= ColumnMode::Plain;
    }
    table.modes = modes.take(modes.left() - in.left());
  }
}

void ChunkDecoder::readTicks(ByteCursor& in, std::size_t busyTicks) {
  ByteCursor gaps = in;
  for (std::size_t i = 0; i < busyTicks; ++i) in.varint(ticks_);
  firstCommand_.resize(ticks_ + 1);
  std::size_t tick = 0;
  std::size_t command = 0;
  for (std::size_t i = 0; i < busyTicks; ++i) {
    const std::size_t busyTick = tick + gaps.varint(ticks_);
    if (busyTick >= ticks_) malformed("a command lies past the chunk's last tick");
    while (tick <= busyTick) firstCommand_[tick++] = command;
    const std::size_t count = in.varint(commandCount_ - command);
    if (count == 0) malformed("a busy tick has no commands");
    if (count > limits::commandsPerTick) {
      throw Error(ErrorCode::Limit, "it is past the limit of 2^21 commands in a tick");
    }
    command += count;
  }
  if (command != commandCount_) malformed("the chunk's ticks and streams disagree");
  while (tick <= ticks_) firstCommand_[tick++] = command;
}

void ChunkDecoder::readRows(ByteCursor& in, const Table& table) {
  const std::size_t stride = chunk::strideFor(table.rowSize);
  const std::size_t count = table.rowsToDecode();
  std::uint8_t* rows = payloads_.extend(count * stride);
  ByteCursor modes(table.modes);
  undone_.clear();
  std::uint8_t* room = undone_.extend(count * chunk::columnsAtOnce);

  for (std::size_t offset = 0; offset < stride; offset += chunk::columnsAtOnce) {
    std::array<const std::uint8_t*, chunk::columnsAtOnce> columns{};
    std::uint64_t constants = 0;
    for (std::size_t c = 0; c < std::min(columns.size(), table.rowSize - offset); ++c) {
      const auto mode = static_cast<ColumnMode>(modes.byte());
      if (mode == ColumnMode::Constant) constants |= std::uint64_t{modes.byte()} << 8 * c;
      if (mode >= ColumnMode::Plain) {
        columns[c] = readColumn(in, mode, {room + c * count, count});
      }
    }
    chunk::columnsToRows(columns.data(), constants, count, rows + offset, stride);
  }
  for (Stream& stream : std::span(streams_).subspan(table.firstStream, table.streams)) {
    stream.next = rows;
    stream.stride = table.varies ? stride : 0;
    rows += std::size_t{stream.rows} * stream.stride;
  }
}

void ChunkDecoder::readVaried(ByteCursor& in, const Table& table) {
  const std::uint8_t* start = payloads_.data() + payloads_.size();
  std::size_t total = 0;
  for (Stream& stream : std::span(streams_).subspan(table.firstStream, table.streams)) {
    stream.next = start + total;
    stream.nextLength = lengths_.data() + lengths_.size();
    for (std::size_t row = 0; row < stream.rows; ++row) {
      total += lengths_.emplace_back(in.limited(limits::payloadBytes, "16 MiB for a payload"));
      if (total > in.left()) malformed("the chunk ends early");
    }
  }
  payloads_.append(in.take(total));
  payloads_.extend(chunk::strideFor(total) - total);
}

void ChunkDecoder::gather(Bytes streamIds) {
  if (commands_.size() < commandCount_) commands_.resize(commandCount_);
  const std::size_t count = commandCount_;
  const std::size_t planes = chunk::streamIdBytes(streams_.size());
  const std::span streams(streams_);
  Command* out = commands_.data();
  for (std::size_t i = 0; i < count; ++i) {
    std::size_t id = planes == 0 ? 0 : streamIds[i];
    for (std::size_t plane = 1; plane < planes; ++plane)
      id |= streamIds[plane * count + i] << 8 * plane;
    if (id >= streams.size() || streams[id].rows == 0) {
      malformed("the chunk's commands and streams disagree");
    }
    Stream& stream = streams[id];
    --stream.rows;
    if (stream.rowSize != 0) {
      out[i] = {stream.source, {stream.next, stream.rowSize}};
      stream.next += stream.stride;
    } else {
      out[i] = {stream.source, {stream.next, *stream.nextLength}};
      stream.next += *stream.nextLength++;
    }
  }
}

}  // namespace replay
