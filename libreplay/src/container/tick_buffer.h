#pragma once

#include <vector>

#include "replay/records.h"

namespace replay {

/// A TickRecord that owns its data: for building a tick, or keeping one past the reader's next
/// call. Clearing keeps its memory.
class TickBuffer {
 public:
  TickBuffer() = default;
  explicit TickBuffer(const TickRecord& record) { assign(record); }

  /// Empties it, as tick `newTick`.
  void reset(Tick newTick);
  void assign(const TickRecord& record);

  /// Both copy their bytes.
  void addCommand(SourceId source, Bytes payload);
  void addHash(const Hash& hash);
  void clearHashes() { hashes_.clear(); }

  [[nodiscard]] std::size_t commandCount() const { return commands_.size(); }
  /// Lasts until the buffer is changed, moved or asked again.
  [[nodiscard]] const TickRecord& record();

  Tick tick;
  std::vector<std::string> joined;
  std::vector<Rejection> rejections;
  std::optional<std::uint32_t> microseconds;
  std::vector<Marker> markers;
  std::vector<Attachment> attachments;
  std::optional<Keyframe> keyframe;
  std::optional<Buffer> history;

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
  std::vector<StoredCommand> commands_;
  std::vector<StoredHash> hashes_;

  std::vector<Command> commandViews_;
  std::vector<Hash> hashViews_;
  TickRecord record_;
};

}  // namespace replay
