#include <fmt/format.h>

#include "convert/exporter.h"
#include "convert/text_lines.h"
#include "convert/w3g/actions.h"
#include "convert/w3g/lobby.h"
#include "convert/w3g/records.h"
#include "convert/w3g/w3g.h"
#include "core/compare.h"

namespace replay::w3g {
namespace {

using namespace std::string_view_literals;

constexpr auto usualOpening = "\x1a\1\0\0\0\x1b\1\0\0\0\x1c\1\0\0\0"sv;

/// The parts of the file that are rebuilt from the replay's header and config.
struct SetUp {
  explicit SetUp(const Header& header) {
    if (header.seed > UINT32_MAX) {
      cannotHold("w3g", fmt::format("the seed {}", header.seed), "use one of 32 bits");
    }
    try {
      JsonDocument document;
      const Json& config = document.parse(header.config);
      file = fileHeaderOf(config);
      const auto profiles = findText(header.attachments, attachment::profiles).value_or("");
      // Sources have the lobby's short names in replays that the first release converted.
      players = playersOf(config, {});
      const auto isPlayer = [&](const std::string& name) { return players.find(name).has_value(); };
      if (header.sources.empty() || !std::ranges::all_of(header.sources, isPlayer)) {
        players = playersOf(config, asBytes(profiles));
      }
      lobby = writeLobby(config, header.seed, asBytes(profiles));
    } catch (const Error& error) {
      throw error.at("config");
    }
    const Buffer* kept = findAttachment(header.attachments, attachment::lobby);
    const std::optional<Lobby> read = kept != nullptr ? readLobby(*kept, file) : std::nullopt;
    if (read && read->seed == header.seed && equalAsJson(read->config, header.config))
      lobby = *kept;
  }

  FileHeader file;
  PlayerNames players;
  Buffer lobby;
};

class GameExporter final : public Exporter {
 public:
  GameExporter(std::unique_ptr<Output> output, const Header& header)
      : Exporter(std::move(output), header,
                 {.format = "w3g",
                  .models = {modelName},
                  .commandSchema = commandSchema(),
                  .hashChannels = {checksumChannel},
                  .metadataKeys = {durationKey},
                  .config = true,
                  .seed = true,
                  .tickLengths = true}),
        setUp_(header),
        version_(setUp_.file.version),
        actions_(version_),
        duration_(parseDecimal<std::uint32_t>(valueOf(header.metadata, std::string(durationKey)))),
        opening_(findText(header.attachments, attachment::opening).value_or(usualOpening)),
        unpacked_(setUp_.lobby) {
    if (const auto text = findText(header.attachments, attachment::packing)) {
      packing_ = Packing::fromText(*text);
    }
    put(findText(header.attachments, attachment::prefix).value_or(""));
    holdBack();
  }

 private:
  /// One tick's commands, as the game's bytes.
  struct Parts {
    std::vector<Buffer> loading;
    Buffer blocks;
    Buffer slotEnd;
    std::vector<Buffer> afterSlot;
  };

  void writeTick(const TickRecord& record) override {
    const Parts parts = partsOf(record);
    if (!opened_) {
      writeOpening(parts.loading);
    } else if (!parts.loading.empty()) {
      cannotHold("w3g", "a \"loading\" command after the first tick", "clear that field");
    }
    writeSlot(record, parts);
    std::span hashes = record.hashes;
    std::span records = parts.afterSlot;
    std::string_view order = findText(record.attachments, attachment::order).value_or("");
    while (!hashes.empty() || !records.empty()) {
      if (hashes.empty() || (order.starts_with('c') && !records.empty())) {
        appendBytes(unpacked_, records.front());
        records = records.subspan(1);
      } else {
        writeChecksum(hashes.front().value);
        hashes = hashes.subspan(1);
      }
      if (!order.empty()) order.remove_prefix(1);
    }
    packWholeBlocks();
  }

  Parts partsOf(const TickRecord& record) {
    Parts parts;
    std::optional<int> blockOwner;
    std::size_t blockStart = 0;
    for (const Command& command : record.commands) {
      const int player = setUp_.players.numberOf(sourceOf(command));
      const Bytes payload = payloadOf(command);
      const auto [place, opensBlock] = placementOf(payload);
      if (place != Place::Block) {
        Buffer& out = place == Place::SlotEnd   ? parts.slotEnd
                      : place == Place::Loading ? parts.loading.emplace_back()
                                                : parts.afterSlot.emplace_back();
        writeRecord(player, payload, version_, out);
        continue;
      }
      if (opensBlock || blockOwner != player) {
        blockOwner = player;
        parts.blocks.push_back(playerId(player));
        appendNumber(parts.blocks, 0, 2);
        blockStart = parts.blocks.size();
      }
      actions_.write(payload, parts.blocks);
      storeLittle<std::uint16_t>(&parts.blocks[blockStart - 2], parts.blocks.size() - blockStart);
    }
    return parts;
  }

  void writeOpening(std::span<const Buffer> loading) {
    opened_ = true;
    for (ByteReader in(asBytes(opening_)); in.left() > 0;) {
      if (const std::size_t size = recordSize(in.rest(), version_); size > 0) {
        appendBytes(unpacked_, in.take(size));
      } else if (in.u8() == 0 && !loading.empty()) {
        appendBytes(unpacked_, loading.front());
        loading = loading.subspan(1);
      }
    }
    for (const Buffer& record : loading) appendBytes(unpacked_, record);
  }

  void writeSlot(const TickRecord& record, const Parts& parts) {
    const std::uint32_t milliseconds = millisecondsOf(record, 100);
    if (milliseconds > UINT16_MAX) cannotHold("w3g", "a tick of over 65535 ms", "split it");
    const std::size_t size = 2 + parts.blocks.size() + parts.slotEnd.size();
    if (size > UINT16_MAX) {
      cannotHold("w3g", "over 64 KiB of actions in a tick", "spread them over several");
    }
    const bool extra = findAttachment(record.attachments, attachment::extraSlot) != nullptr;
    unpacked_.push_back(extra ? slotId + extraSlotId - usualSlotId(version_)
                              : usualSlotId(version_));
    appendNumber(unpacked_, size, 2);
    appendNumber(unpacked_, milliseconds, 2);
    appendBytes(unpacked_, parts.blocks);
    appendBytes(unpacked_, parts.slotEnd);
    slotSum_ += milliseconds;
  }

  void writeChecksum(Bytes value) {
    if (value.size() > UINT8_MAX) cannotHold("w3g", "a hash of over 255 bytes", "shorten it");
    unpacked_.push_back(checksumId(version_));
    unpacked_.push_back(value.size());
    appendBytes(unpacked_, value);
  }

  void pack(Bytes plain) {
    const Buffer block = packBlock(plain, packing_, version_);
    put(block);
    packedBytes_ += block.size();
    ++setUp_.file.blocks;
  }

  void packWholeBlocks() {
    std::size_t done = 0;
    for (; unpacked_.size() - done >= packing_.blockBytes; done += packing_.blockBytes) {
      pack(Bytes(unpacked_).subspan(done, packing_.blockBytes));
    }
    unpacked_.erase(unpacked_.begin(), unpacked_.begin() + done);
  }

  void writeEnd(const Ending& ending) override {
    if (!opened_) writeOpening({});
    if (const Buffer* tail = findAtEnd(ending, attachment::tail)) appendBytes(unpacked_, *tail);
    FileHeader& file = setUp_.file;
    const std::uint64_t size = std::uint64_t{file.blocks} * packing_.blockBytes + unpacked_.size();
    if (std::max(size, slotSum_) > UINT32_MAX) cannotHold("w3g", "over 4 GiB or 49 days", "cut it");
    file.payloadBytes = size;
    // The game's own duration is not the sum of the time slots. Keep it only if that sum is the
    // same as on import.
    const bool sameLength =
        findText(ending.attachments, attachment::slotSum) == std::to_string(slotSum_);
    file.durationMs = sameLength && duration_ ? *duration_ : slotSum_;

    if (const Buffer* padding = findAtEnd(ending, attachment::padding)) {
      appendBytes(unpacked_, *padding);
    } else {
      unpacked_.resize(unpacked_.size() + (packing_.blockBytes - 1) -
                       (size - 1) % packing_.blockBytes);
    }
    packWholeBlocks();
    if (!unpacked_.empty()) pack(unpacked_);

    const std::unique_ptr<Input> blocks = release();
    put(fileHeaderBytes(file, packedBytes_));
    putAll(*blocks);
    if (const Buffer* trailer = findAtEnd(ending, attachment::trailer)) put(*trailer);
  }

  SetUp setUp_;
  Version version_;
  ActionCodec actions_;
  Packing packing_;
  std::optional<std::uint32_t> duration_;
  std::string opening_;
  bool opened_ = false;
  Buffer unpacked_;
  std::uint64_t packedBytes_ = 0;
  std::uint64_t slotSum_ = 0;
};

}  // namespace

std::unique_ptr<RecordWriter> exportGame(std::unique_ptr<Output> output, const Header& header,
                                         const WriteOptions& /*options*/) {
  return std::make_unique<GameExporter>(std::move(output), header);
}

}  // namespace replay::w3g
