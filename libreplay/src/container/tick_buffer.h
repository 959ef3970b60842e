#pragma once

#include <vector>

#include "container/record_kinds.h"

namespace replay {

/// A TickRecord that owns its data: for building a tick, or keeping one past the reader's next
/// call. Clearing keeps its memory.
class TickBuffer : public OwnedRecords {
 public:
  TickBuffer() = default;
  explicit TickBuffer(const TickRecord& record) { assign(record); }

  /// Empties it, as tick `newTick`.
  void reset(Tick newTick);
  void assign(const TickRecord& record);
  /// Copies all of `record` but its commands and their rejections.
  void assignWithoutCommands(TickRecord record);
  /// Adds `command` in place of the one at `position` in `record`, with the rejection of that one.
  void addInPlaceOf(const Command& command, const TickRecord& record, std::size_t position);

  /// These copy their bytes.
  void addCommand(SourceId source, Bytes payload);
  void addHash(const Hash& hash);
  void setHistory(Bytes entry);
  void clearHashes() { hashes_.clear(); }
  /// Removes the records of a kind for which `isDropped` holds. Returns whether there were any.
  template <typename Kind>
  bool dropIf(Kind /*which*/, auto isDropped) {
    auto& records = this->*Kind::owned;
    if constexpr (requires { records.reset(); }) {
      return records && isDropped(*records) && std::exchange(records, std::nullopt);
    } else {
      return std::erase_if(records, isDropped) > 0;
    }
  }
  /// Removes all that the game gave, except for the listed kinds. Returns whether there was any.
  template <typename... Except>
  bool dropDerived() {
    bool hadAny = false;
    forEachKind<Except...>([&]<typename Kind>(Kind each) {
      if constexpr (std::same_as<Kind, kind::Hashes>) {
        hadAny |= !hashes_.empty();
        clearHashes();
      } else {
        hadAny |= dropIf(each, isDerived<Kind>);
      }
    });
    return hadAny;
  }

  [[nodiscard]] std::size_t commandCount() const { return commands_.size(); }
  /// The size of its commands and hashes.
  [[nodiscard]] std::size_t bytes() const { return bytes_.size(); }
  /// Lasts until the buffer is changed, moved or asked again.
  [[nodiscard]] const TickRecord& record();

  Tick tick;
  std::uint64_t workLimit = UINT64_MAX;  ///< See TickRecord.

 private:
  struct Slice {
    std::size_t offset;
    std::size_t size;
  };
  struct StoredCommand {
    SourceId source;
    Slice payload;
  };
  struct StoredHash {
    Slice channel;
    Slice value;
    std::uint8_t span;
    bool byModel;
  };

  Slice store(Bytes bytes);
  [[nodiscard]] Bytes view(Slice slice) const { return {bytes_.data() + slice.offset, slice.size}; }

  Buffer bytes_;
  Buffer spareHistory_;
  std::vector<StoredCommand> commands_;
  std::vector<StoredHash> hashes_;

  std::vector<Command> commandViews_;
  std::vector<Hash> hashViews_;
  TickRecord record_;
};

}  // namespace replay
