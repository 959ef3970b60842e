#include <fmt/format.h>

#include "container/record_checks.h"
#include "container/tick_order.h"
#include "convert/jsonl/command_printer.h"
#include "convert/jsonl/cut_detector.h"
#include "convert/jsonl/header_line.h"
#include "convert/jsonl/jsonl.h"
#include "convert/jsonl/rollback_lines.h"
#include "core/byte_order_mark.h"
#include "core/commands.h"
#include "os/file.h"
#include "replay/error.h"

namespace replay {
namespace {

class TextWriter final : public RecordWriter {
 public:
  TextWriter(std::unique_ptr<Output> output, const Header& header, const WriteOptions& options)
      : output_(std::move(output)),
        header_(header),
        sources_(header.sources),
        order_(output_->name(), header.firstTick),
        commands_(header.model.commandSchema),
        promisedTicks_(options.tickCount) {
    if (!promisedTicks_) spool_.emplace(output_->name());
  }

  void write(const TickRecord& record) override {
    if (order_.count() == 0) begin(record.hashes);
    order_.advanceTo(record.tick);
    printed_.follow(record);
    sources_.insert(sources_.end(), record.joined.begin(), record.joined.end());
    forEachKind([&](auto each) { writeLines(each, record); });
    flushIfFull();
  }

  void finish(const Ending& ending) override {
    if (order_.count() == 0) begin({});
    order_.close();
    if (promisedTicks_ && order_.count() != *promisedTicks_) {
      throw Error(ErrorCode::BadInput, output_->name(),
                  "the input changed while it was read; try again "
                  "once it is finished");
    }
    for (const Attachment& attachment : ending.attachments) {
      kind::Attachments::write(out_.beginObject(), attachment);
      endLine();
    }
    for (const UnknownBlock& block : ending.unknownBlocks) {
      if (!block.safeToCopy) continue;
      out_.beginObject().member("block", block.type).key("data").base64(block.body);
      endLine();
    }
    const Tick last = header_.firstTick + std::max<std::int64_t>(order_.count() - 1, 0);
    writeBoundaryLine(out_, Boundary::End, last);
    flush();
    if (spool_) {
      writeHeaderLine(out_, header_, order_.count(), mixedHashes_);
      output_->write(asBytes(out_.text()));
      os::copyBytes(*spool_->input, *output_);
    }
    output_->commit();
  }

 private:
  /// The first tick shows which span most hashes have, so the header waits for it.
  void begin(std::span<const Hash> firstHashes) {
    mixedHashes_ = std::ranges::count(firstHashes, 1, &Hash::span) > 0;
    if (promisedTicks_) writeHeaderLine(out_, header_, *promisedTicks_, mixedHashes_);
    writeBoundaryLine(out_, Boundary::Begin, header_.firstTick);
  }

  JsonWriter& beginLine(Tick tick) { return out_.beginObject().member("tick", tick); }
  void endLine() { out_.endObject().endLine(); }

  template <typename Kind>
  void writeLines(Kind /*which*/, const TickRecord& record) {
    for (const auto& each : Kind::in(record)) {
      Kind::write(beginLine(record.tick), each);
      endLine();
    }
  }

  /// Writes the commands, whose lines hold the rejections.
  void writeLines(kind::Rejections /*which*/, const TickRecord& record) try {
    for (std::size_t index = 0; index < record.commands.size(); ++index) {
      const Command& command = record.commands[index];
      checkSource(command.source, sources_.size());
      commands_.print(out_, record.tick, sources_[command.source], command.payload,
                      rejectionOf(record, index));
      out_.endLine();
      flushIfFull();
    }
  } catch (const Error& error) {
    throw error.at(record.tick).in(output_->name());
  }

  void writeLines(kind::Hashes /*which*/, const TickRecord& record) {
    for (const Hash& hash : record.hashes) {
      beginLine(record.tick).key("hash").hex(hash.value);
      if (!hash.channel.empty()) out_.key("channel").exactText(hash.channel);
      if (hash.span != impliedSpan(hash, mixedHashes_)) out_.member("span", unsigned{hash.span});
      if (hash.byModel) out_.member("byModel", true);
      endLine();
    }
  }

  void writeLines(kind::Rollbacks /*which*/, const TickRecord& record) try {
    writeRollbackLines(out_, record, commands_);
  } catch (const Error& error) {
    throw error.at(record.tick).in(output_->name());
  }

  void flushIfFull() {
    constexpr std::size_t flushBytes = 1 << 16;
    if (out_.text().size() < flushBytes) return;
    printed_.add(out_.text().size());
    flush();
  }

  void flush() {
    (spool_ ? spool_->output : output_)->write(asBytes(out_.text()));
    out_.clear();
  }

  std::unique_ptr<Output> output_;
  Header header_;
  std::vector<std::string> sources_;
  TickOrder order_;
  CommandPrinter commands_;
  std::optional<std::int64_t> promisedTicks_;
  bool mixedHashes_ = false;
  // The header states the number of ticks. If that is not known yet, the other lines wait here.
  std::optional<os::ScratchFile> spool_;
  JsonWriter out_;
  work::Printed printed_;
};

bool startsWithObject(BufferedInput& input) {
  constexpr std::size_t mostSpace = 64;
  const std::string_view start = withoutByteOrderMark(asText(input.peek(mostSpace)));
  const std::size_t first = start.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && start[first] == '{';
}

}  // namespace

Format jsonlFormat() {
  return {.name = "jsonl",
          .suffixes = {".jsonl"},
          .hasSignature = startsWithObject,
          .read = readText,
          .write = writeWith<TextWriter>};
}

}  // namespace replay
