#include "container/repack.h"

#include "container/group_stream.h"
#include "container/late_history.h"
#include "container/packed_writer.h"

namespace replay {

void repack(std::unique_ptr<Input> journal, std::unique_ptr<Output> output, Compression compression,
            bool keepsRollbacks) {
  BlockReader blocks(std::move(journal), work::anyExpansion);
  const Header header = readHeader(blocks);
  LateHistory lateHistory(blocks);
  PackedWriter writer(std::move(output), header, compression);
  GroupStream groups(blocks, {header.firstTick, blocks.position()}, header.firstTick,
                     header.sources);
  Compressor compressor(compression);
  const auto advance = [&] {
    try {
      return groups.advance();
    } catch (const Error& error) {
      throw blocks.located(error);
    }
  };
  while (advance()) {
    std::optional<StoredBlock>& keyframe = groups.storedKeyframe();
    constexpr std::size_t largestRecompressed = 64 << 10;
    if (keyframe && keyframe->isCompressed && compression != Compression::Fast &&
        keyframe->bytes.size() <= largestRecompressed) {
      ScratchBytes body;
      Decompressor().decompress(keyframe->bytes, body);
      keyframe = storedBlockOf(keyframe->type, toBuffer(body.bytes()), compressor);
    }
    GroupReader& group = groups.group();
    for (Tick tick = group.firstTick(); tick < group.endTick(); ++tick) {
      TickRecord record = lateHistory.addTo(group.at(tick));
      if (!keepsRollbacks) record.rollbacks.reset();
      writer.write(record, keyframe && tick + 1 == group.endTick() ? &*keyframe : nullptr);
    }
  }
  writer.finish(groups.ending());
}

}  // namespace replay
