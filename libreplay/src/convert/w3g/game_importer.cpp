#include <fmt/format.h>

#include <algorithm>

#include "convert/importer.h"
#include "convert/w3g/actions.h"
#include "convert/w3g/lobby.h"
#include "convert/w3g/records.h"
#include "convert/w3g/w3g.h"
#include "core/error_from.h"

namespace replay::w3g {
namespace {

constexpr std::size_t slotHeadBytes = 5;
/// A real tick has only a few records. Each costs from tens of bytes to 64 KiB of memory.
constexpr std::size_t mostRecordsInTick = 1 << 16;

/// Calls `visit` with the player and the bytes of each whole command block. Returns what is left.
template <typename Visit>
Bytes forEachBlock(Bytes slot, const Visit& visit) {
  ByteReader in(slot.subspan(slotHeadBytes));
  for (;;) {
    const Bytes rest = in.rest();
    const std::uint8_t player = in.u8();
    const Bytes block = in.take(in.u16());
    if (in.overran()) return rest;
    visit(player, block);
  }
}

bool hasNewProfiles(const Lobby& lobby) {
  return !lobby.profiles.empty() && lobby.profiles.front() == renumberedProfileRecord;
}

/// Whether the actions after the lobby have the ids of 2.0.2. Some platforms save those
/// under the older profile record, so that record counts only where the blocks leave it open.
bool isRenumbered(BufferedInput& payload, const Lobby& lobby, const Version& version) {
  constexpr std::int64_t decisiveLead = 32;
  constexpr std::size_t furthest = 8 * limits::mebibyte;
  ActionCodec before(version);
  ActionCodec after({version.number, version.build, true});
  std::int64_t lead = 0;  // The blocks that make sense only with the new ids, less the others.
  // Damage is met again, and reported, when the ticks before it have been read.
  errorFrom([&] {
    for (std::size_t at = lobby.bytes; at < furthest && std::abs(lead) < decisiveLead;) {
      const std::size_t size = recordSize(payload.peek(at + recordHeadBytes).subspan(at), version);
      const Bytes record = payload.peek(at + size).subspan(at);
      if (size == 0 || record.size() < size) return;
      at += size;
      if (!isSlot(record.front())) continue;
      forEachBlock(record, [&](std::uint8_t /*player*/, Bytes block) {
        lead += (after.knowsAll(block) ? 1 : 0) - (before.knowsAll(block) ? 1 : 0);
      });
    }
  });
  return lead != 0 ? lead > 0 : hasNewProfiles(lobby);
}

class GameImporter final : public Importer {
 public:
  explicit GameImporter(std::unique_ptr<BufferedInput> input)
      : Importer(std::move(input)),
        file_(readFileHeader()),
        blocks_(new PayloadInput(*input_, file_)),
        payload_(std::unique_ptr<Input>(blocks_)),
        actions_(readSetUp()) {
    readOpening();
  }

  [[nodiscard]] std::optional<std::uint64_t> offsetOfNextTick() const override { return {}; }

 private:
  void keep(std::string_view attachmentName, Bytes data) {
    if (!data.empty()) header_.attachments.push_back({std::string(attachmentName), toBuffer(data)});
  }

  FileHeader readFileHeader() {
    keep(attachment::prefix, takePrefix(*input_));
    return takeFileHeader(*input_);
  }

  Lobby peekLobby() {
    for (const std::size_t size : {std::size_t{4096}, limits::mebibyte}) {
      if (auto lobby = readLobby(payload_.peek(size), file_)) return std::move(*lobby);
    }
    throw Error(ErrorCode::Incomplete, "it ends inside the lobby data; get a whole copy");
  }

  const Version& readSetUp() {
    Lobby lobby = peekLobby();
    Version& version = file_.version;
    version.renumbered =
        version.mayBeRenumbered() ? isRenumbered(payload_, lobby, version) : hasNewProfiles(lobby);
    if (version.renumbered) lobby = peekLobby();

    JsonDocument document;
    const Json& config = document.parse(lobby.config);
    const Bytes original = payload_.take(lobby.bytes);
    if (!std::ranges::equal(writeLobby(config, lobby.seed, lobby.profiles), original)) {
      keep(attachment::lobby, original);
    }
    keep(attachment::profiles, lobby.profiles);
    keep(attachment::packing, asBytes(blocks_->packing().toText()));

    header_.model = {
        .name = std::string(modelName),
        .version = fmt::format("{} build {}", version.number, version.build),
        .content = fmt::format("{:08x}", config.get("mapChecksum").asInteger<std::uint32_t>()),
        .tickRate = {0, 1},
        .commandSchema = commandSchema()};
    header_.seed = lobby.seed;
    header_.config = lobby.config;
    header_.metadata.emplace(durationKey, std::to_string(file_.durationMs));
    players_ = playersOf(config, lobby.profiles);
    for (const Json& player : config.get("players")) {
      const std::string source = players_.nameOf(player.get("id").asInteger<std::uint8_t>());
      if (!sources_.find(source)) addSource(source);
    }
    return version;
  }

  /// Empty if no whole record is next.
  Bytes peekRecord() {
    const std::size_t size = recordSize(payload_.peek(recordHeadBytes), file_.version);
    const Bytes record = payload_.peek(size);
    return record.size() == size ? record : Bytes();
  }

  /// Takes the next record unless it is a time slot. `bytes` adds up the records taken since the
  /// last time slot, so that their total can be limited.
  Bytes takeUnlessSlot(std::size_t& bytes) {
    const Bytes record = peekRecord();
    if (record.empty() || isSlot(record.front())) return {};
    bytes += std::max(record.size(), limits::payloadBytes / mostRecordsInTick);
    if (bytes > limits::payloadBytes) {
      throw Error(ErrorCode::Limit,
                  fmt::format("byte {} of the payload: the records between two time slots are past "
                              "the limit of 65536 or 16 MiB; check that this is a replay",
                              payload_.offset()));
    }
    return payload_.take(record.size());
  }

  void readOpening() {
    Buffer whole;
    Buffer marked;
    std::size_t bytes = 0;
    for (Bytes record; !(record = takeUnlessSlot(bytes)).empty();) {
      appendBytes(whole, record);
      RecordCommand command = readRecord(record, file_.version, true);
      if (command.player == gameItself) {
        appendBytes(marked, record);
      } else {
        marked.push_back(0);
        loading_.push_back(std::move(command));
      }
    }
    const bool hasTicks = !peekRecord().empty();
    header_.attachments.push_back({std::string(attachment::opening), hasTicks ? marked : whole});
  }

  SourceId sourceOf(int player, TickBuffer& tick) {
    std::optional<SourceId>& source = sourceOfPlayer_[player - gameItself];
    if (!source) source = sourceNamed(tick, players_.nameOf(player));
    return *source;
  }

  void add(const RecordCommand& command, TickBuffer& tick) {
    tick.addCommand(sourceOf(command.player, tick), command.payload);
  }

  bool readTick(TickBuffer& tick) override {
    const Bytes slot = payload_.take(peekRecord().size());
    if (slot.empty()) return end(tick.tick);
    for (const RecordCommand& command : loading_) add(command, tick);
    loading_.clear();
    const std::uint32_t milliseconds = loadLittle<std::uint16_t>(&slot[3]);
    tick.microseconds = milliseconds * 1000;
    if (slot.front() != usualSlotId(file_.version)) {
      tick.attachments.push_back({std::string(attachment::extraSlot), {}});
    }
    if (slot.size() > slotHeadBytes) readBlocks(slot, tick);
    readAfterSlot(tick);
    // If the file is cut off before another slot starts, this tick may be incomplete, so drop it.
    const bool mayGoOn = blocks_->cutOff() && !isSlot(ByteReader(payload_.peek(1)).u8());
    if (mayGoOn) return end(tick.tick);
    slotSum_ += milliseconds;
    return true;
  }

  void readBlocks(Bytes slot, TickBuffer& tick) {
    const Bytes rest = forEachBlock(slot, [&](std::uint8_t player, Bytes block) {
      const SourceId source = sourceOf(player, tick);
      ByteReader in(block);
      tick.addCommand(source, actions_.read(in, true));
      while (in.left() > 0) tick.addCommand(source, actions_.read(in, false));
    });
    if (!rest.empty()) add({gameItself, unknownBlocksCommand(rest)}, tick);
  }

  void readAfterSlot(TickBuffer& tick) {
    order_.clear();
    std::size_t bytes = 0;
    for (Bytes record; !(record = takeUnlessSlot(bytes)).empty();) {
      const bool isChecksum = record.front() == checksumId(file_.version) && record.size() > 2;
      order_ += isChecksum ? 'h' : 'c';
      if (isChecksum) {
        tick.addHash({checksumChannel, record.subspan(2)});
      } else {
        add(readRecord(record, file_.version, false), tick);
      }
    }
    if (!std::ranges::is_sorted(order_, std::greater())) {
      tick.attachments.push_back(textAttachment(attachment::order, order_));
    }
  }

  bool end(Tick tick) {
    const Buffer tail = takeRest(payload_, "what follows the last known record");
    const std::optional<Buffer> padding = blocks_->takePadding();
    ending_.complete = !blocks_->cutOff() && std::ranges::count(tail, 0) == std::ssize(tail);
    if (blocks_->cutOff()) return false;
    std::vector<Attachment>& kept = ending_.attachments;
    kept.push_back(textAttachment(attachment::slotSum, std::to_string(slotSum_)));
    if (!tail.empty()) keepAtEnd(attachment::tail, tick, tail);
    if (padding) keepAtEnd(attachment::padding, tick, *padding);
    if (const Buffer trailer = takeRest(*input_, "the trailer"); !trailer.empty()) {
      keepAtEnd(attachment::trailer, tick, trailer);
    }
    return false;
  }

  FileHeader file_;
  PayloadInput* blocks_;  // Owned by payload_.
  BufferedInput payload_;
  PlayerNames players_;
  ActionCodec actions_;
  std::array<std::optional<SourceId>, 257> sourceOfPlayer_;
  std::vector<RecordCommand> loading_;
  std::string order_;
  std::uint64_t slotSum_ = 0;
};

}  // namespace
}  // namespace replay::w3g

replay::Format replay::w3gFormat() {
  return {.name = "w3g",
          .suffixes = {".w3g", ".nwg"},
          .hasSignature = w3g::hasSignature,
          .read = readWith<w3g::GameImporter>,
          .write = w3g::exportGame,
          .models = {w3g::modelName},
          .scrubber = w3gScrubber};
}
