#include <fmt/format.h>

#include <algorithm>

#include "convert/byte_reader.h"
#include "convert/exporter.h"
#include "convert/importer.h"
#include "convert/lmp/footer.h"
#include "convert/lmp/ticcmd.h"
#include "core/text.h"

namespace replay::lmp {
namespace {

/// The saved game that a DSDA demo starts from, without its length.
constexpr std::string_view keyFrameName = "lmp/keyframe";
/// What follows the end marker.
constexpr std::string_view footerName = "lmp/footer";
/// The bytes between the last whole tic and the footer, unless they are just the end marker.
constexpr std::string_view tailName = "lmp/tail";
/// The lengths that a DSDA header states, if they are wrong, as in a demo that is cut off.
constexpr std::string_view lengthsName = "lmp/lengths";

std::string sourceNameOf(int player) { return fmt::format("p{}", player + 1); }

/// The two lengths of a DSDA header. Each player's command in a tic is counted.
Buffer dsdaLengths(std::uint64_t markerOffset, std::uint64_t commands) {
  Buffer lengths;
  appendNumber(lengths, commands, 4);
  appendNumber(lengths, markerOffset, 4);
  std::ranges::reverse(lengths);
  return lengths;
}

Metadata footerDetails(const Ending& ending) {
  const Buffer* footer = findAttachment(ending.attachments, footerName);
  return footer != nullptr ? describeFooter(*footer) : Metadata();
}

class DemoImporter final : public Importer {
 public:
  DemoImporter(std::unique_ptr<BufferedInput> input, const ReadOptions& options)
      : Importer(std::move(input)), demo_(readHeader(*input_, options.format, header_)) {
    header_.model.name = demo_.layout.heretic ? "heretic" : "doom";
    header_.model.tickRate = {35, 1};
    header_.model.commandSchema = commandSchema(demo_.layout);
    for (const int player : demo_.layout.players) addSource(sourceNameOf(player));
    if (demo_.layout.fromKeyFrame) readKeyFrame();
  }

 private:
  void readKeyFrame() {
    const std::uint64_t offset = input_->offset();
    ByteReader length(input_->take(4));
    const std::size_t size = length.u32();
    if (size > limits::blockBytes / 2) {
      throw Error(ErrorCode::Limit,
                  fmt::format("byte {}: the key frame is past the limit of 128 MiB; check that "
                              "this is a demo",
                              offset));
    }
    const Bytes keyFrame = input_->take(size);
    if (length.overran() || keyFrame.size() < size) {
      throw Error(ErrorCode::Incomplete,
                  fmt::format("byte {}: it ends inside the key frame that the demo starts from; "
                              "get a whole copy",
                              input_->offset()));
    }
    header_.attachments.push_back({std::string(keyFrameName), toBuffer(keyFrame)});
  }

  bool readTick(TickBuffer& tick) override {
    const Bytes ahead = input_->peek(sources_.size() * longestCommand);
    std::size_t used = 0;
    for (SourceId source = 0; source < sources_.size(); ++source) {
      const Bytes rest = ahead.subspan(used);
      const bool marked = !rest.empty() && rest.front() == endMarker;
      const std::size_t size = commandSize(demo_.layout, rest);
      if (marked || size > rest.size()) {
        marked ? readEnd(tick.tick, used + 1) : readCutOffEnd(tick.tick);
        return false;
      }
      readCommand(demo_.layout, rest, source, tick);
      used += size;
    }
    input_->take(used);
    return true;
  }

  void readEnd(Tick end, std::size_t tailSize) {
    const Bytes tail = input_->take(tailSize);
    if (tailSize > 1) keepAtEnd(tailName, end, tail);
    if (demo_.layout.dsda &&
        !std::ranges::equal(claimedLengths(),
                            dsdaLengths(input_->offset() - 1, end.value * sources_.size()))) {
      keepAtEnd(lengthsName, end, claimedLengths());
    }
    if (Buffer footer = takeRest(*input_, "the footer"); !footer.empty()) {
      ending_.attachments.push_back({std::string(footerName), std::move(footer)});
    }
  }

  void readCutOffEnd(Tick end) {
    ending_.complete = false;
    keepAtEnd(tailName, end, takeRest(*input_, "the last tic"));
    if (demo_.layout.dsda) keepAtEnd(lengthsName, end, claimedLengths());
  }

  [[nodiscard]] Bytes claimedLengths() const {
    return Bytes(demo_.bytes).subspan(dsdaLengthsOffset, dsdaLengthsBytes);
  }

  DemoHeader demo_;
};

class DemoExporter final : public Exporter {
 public:
  DemoExporter(std::unique_ptr<Output> output, const Header& header, const WriteOptions& options)
      : Exporter(std::move(output), header, capacityOf(toLower(options.format))),
        demo_(writeHeader(header)),
        commands_(demo_.layout.players.size()) {
    if (!readsAs(header.model.commandSchema, commandSchema(demo_.layout))) {
      cannotHold("lmp", "the fields of this command schema in a demo of this config",
                 "use the schema that importing such a demo gives");
    }
    for (const int player : demo_.layout.players) players_.push_back(sourceNameOf(player));
    appendKeyFrame(header);
    demo_.layout.dsda ? holdBack() : put(demo_.bytes);
  }

 private:
  static Capacity capacityOf(const std::string& variant) {
    Capacity capacity{.format = "lmp", .config = true, .seed = true};
    if (variant != "heretic") capacity.models.emplace_back("doom");
    if (variant != "doom") capacity.models.emplace_back("heretic");
    return capacity;
  }

  // A replay that the first release converted has the flag but no attachment, because that release
  // read the key frame as tics.
  void appendKeyFrame(const Header& header) {
    const Buffer* keyFrame = findAttachment(header.attachments, keyFrameName);
    if (keyFrame == nullptr) return;
    if (!demo_.layout.fromKeyFrame) {
      cannotHold("lmp", "a key frame in a demo of this config",
                 "set bit 0 of dsdaFlags, or remove the attachment");
    }
    appendNumber(demo_.bytes, keyFrame->size(), 4);
    appendBytes(demo_.bytes, *keyFrame);
  }

  void writeTick(const TickRecord& record) override {
    for (const Command& command : record.commands) {
      const std::string& source = sourceOf(command);
      const std::size_t place = std::ranges::find(players_, source) - players_.begin();
      if (place == players_.size()) {
        cannotHold("lmp", fmt::format("a command of \"{}\"", source),
                   "use those of p1 to p4 that the config's playerFlags put in the game");
      }
      if (!commands_[place].empty()) {
        cannotHold("lmp", fmt::format("two commands of \"{}\" in one tic", source), "keep one");
      }
      writeCommand(demo_.layout, payloadOf(command), commands_[place]);
    }
    for (Buffer& command : commands_) {
      if (command.empty()) writeCommand(demo_.layout, {}, command);
      put(command);
      ticBytes_ += command.size();
      command.clear();
    }
  }

  void writeEnd(const Ending& ending) override {
    const Buffer* tail = findAtEnd(ending, tailName);
    if (demo_.layout.dsda) {
      const std::unique_ptr<Input> tics = release();
      const Buffer* claimed = findAtEnd(ending, lengthsName);
      const Buffer lengths = claimed != nullptr ? *claimed : trueLengths(tail);
      std::copy_n(lengths.begin(), std::min(lengths.size(), dsdaLengthsBytes),
                  &demo_.bytes[dsdaLengthsOffset]);
      put(demo_.bytes);
      putAll(*tics);
    }
    put(tail != nullptr ? Bytes(*tail) : Bytes(&endMarker, 1));
    if (const Buffer* footer = findAttachment(ending.attachments, footerName)) put(*footer);
  }

  Buffer trueLengths(const Buffer* tail) const {
    const std::uint64_t markerOffset =
        demo_.bytes.size() + ticBytes_ + (tail != nullptr ? tail->size() - 1 : 0);
    if (markerOffset > UINT32_MAX) cannotHold("lmp", "a DSDA demo of over 4 GiB", "cut it");
    return dsdaLengths(markerOffset, tickCount() * players_.size());
  }

  DemoHeader demo_;
  std::vector<std::string> players_;
  std::vector<Buffer> commands_;  // The current tic's commands, in the order of players_.
  std::uint64_t ticBytes_ = 0;
};

}  // namespace
}  // namespace replay::lmp

replay::Format replay::lmpFormat() {
  return {.name = "lmp",
          .variants = {"doom", "heretic"},
          .suffixes = {".lmp"},
          .hasSignature = lmp::hasSignature,
          .read = readWith<lmp::DemoImporter>,
          .write = writeWith<lmp::DemoExporter>,
          .details = lmp::footerDetails,
          .models = {"doom", "heretic"},
          .scrubber = lmpScrubber};
}
