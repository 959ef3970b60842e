#include "container/commands_encoder.h"

#include "container/archive_codec.h"

namespace replay {
namespace {

/// Only one huge tick can make a chunk as large as this. It is left to the plain codec, so that the
/// other codecs' tighter limits are never reached.
constexpr std::size_t largestRecoded = 8 * limits::mebibyte;

constexpr std::size_t sampleBytes = 32 << 10;
constexpr int chunksAfterClearWin = 64;

/// Adds JSON commands that have been checked already.
void addAsText(ChunkEncoder& encoder, std::uint32_t tick, std::span<const Command> commands) {
  if (commands.empty()) return;
  for (const Command& command : commands) encoder.addText(command.source, 0, command.payload);
  encoder.endTick(tick, commands.size());
}

}  // namespace

CommandsEncoder::CommandsEncoder(const Schema& schema, std::optional<Compression> compression)
    : schema_(schema),
      compression_(compression.value_or(Compression::Fast)),
      compressor_(compression_),
      plain_(schema, std::min(compression_, Compression::Max)) {
  if (compression && schema.encoding() == Schema::Encoding::Json) {
    templates_.emplace(std::min(compression_, Compression::Max));
    usesTemplates_ = true;
  }
}

void CommandsEncoder::add(std::uint32_t tick, std::span<const Command> commands) {
  commands_ += commands.size();
  if (!usesTemplates_) {
    plain_.add(tick, commands);
    payloadBytes_ = plain_.payloadBytes();
    return;
  }
  for (const Command& command : commands) payloadBytes_ += command.payload.size();
  if (payloadBytes_ <= largestRecoded) {
    templates_.value().add(tick, commands);
    if (chunksUntilComparison_ <= 0 && sample_.payloadBytes() < sampleBytes) {
      addAsText(sample_, tick, commands);
      sampledTicks_ = tick + 1;
    }
    return;
  }
  decoder_.load(templates_.value().finish({}, tick + 1).body);
  for (std::uint32_t each = 0; each < tick; ++each) plain_.add(each, decoder_.commandsAt(each));
  usesTemplates_ = false;
  chunksUntilComparison_ = 0;
  plain_.add(tick, commands);
}

template <typename Encoder>
ChunkEncoder::Encoded CommandsEncoder::recode(Bytes body, Encoder& encoder) {
  decoder_.load(body);
  for (std::uint32_t tick = 0; tick < decoder_.ticks(); ++tick)
    encoder.add(tick, decoder_.commandsAt(tick));
  return encoder.finish(decoder_.firstTick(), decoder_.ticks());
}

void CommandsEncoder::write(BlockWriter& blocks, Tick firstTick, std::uint32_t ticks) {
  const std::size_t shapes = usesTemplates_ ? templates_.value().templatesUsed() : 0;
  const ChunkEncoder::Encoded chunk = usesTemplates_ ? templates_.value().finish(firstTick, ticks)
                                                     : plain_.finish(firstTick, ticks);
  const bool hasChoice = templates_ || compression_ == Compression::Archive;
  if (hasChoice && payloadBytes_ <= largestRecoded) {
    StoredBlock best = storedBlockOf(BlockType::Commands, chunk.body, chunk.seams, compressor_);
    if (templates_) compareCodecs(chunk.body, shapes, best);
    if (compression_ == Compression::Archive) tryArchive(chunk.body, best);
    blocks.addStored(best);
  } else {
    blocks.add(BlockType::Commands, chunk.body, chunk.seams);
  }
  if (sampledTicks_ != 0) sample_ = ChunkEncoder(Schema(), Compression::Fast);
  commands_ = payloadBytes_ = sampledTicks_ = 0;
}

bool CommandsEncoder::losesOnSample(double bestShare) {
  const std::size_t sampled = sample_.payloadBytes();
  if (compression_ != Compression::Fast || sampled < sampleBytes) return false;
  const ChunkEncoder::Encoded chunk = sample_.finish({}, sampledTicks_);
  const StoredBlock block =
      storedBlockOf(BlockType::Commands, chunk.body, chunk.seams, compressor_);
  losersShare_ = static_cast<double>(block.bytes.size()) / static_cast<double>(sampled);
  // The whole chunk would compress somewhat better than its start does.
  losersShare_ *= 0.8;
  return losersShare_ > bestShare;
}

void CommandsEncoder::compareCodecs(Bytes body, std::size_t shapes, StoredBlock& best) {
  const auto shareOf = [&](const StoredBlock& block) {
    return static_cast<double>(block.bytes.size()) / static_cast<double>(payloadBytes_ + 1);
  };
  // A short chunk is cheap to compare, and templates may not pay for themselves in it.
  constexpr std::size_t fewCommands = 64;
  // The last comparison says little once the commands have changed in character.
  const bool hasChanged = shareOf(best) > losersShare_ || 2 * shareOf(best) < winnersShare_ ||
                          shapes > 2 * comparedShapes_ + 16;
  const bool isDue = compression_ != Compression::Fast || --chunksUntilComparison_ < 0 ||
                     (usesTemplates_ && (commands_ < fewCommands || hasChanged));
  if (!isDue) return;
  comparedShapes_ = shapes;
  if (usesTemplates_ && losesOnSample(shareOf(best))) {
    chunksUntilComparison_ = chunksAfterClearWin;
    winnersShare_ = shareOf(best);
    return;
  }
  const auto other = usesTemplates_ ? recode(body, plain_) : recode(body, templates_.value());
  StoredBlock loser = storedBlockOf(BlockType::Commands, other.body, other.seams, compressor_);
  if (loser.bytes.size() < best.bytes.size()) {
    std::swap(best, loser);
    usesTemplates_ = !usesTemplates_;
  }
  const bool isClear = 4 * loser.bytes.size() > 5 * best.bytes.size();
  chunksUntilComparison_ = commands_ < fewCommands ? 0 : isClear ? chunksAfterClearWin : 4;
  winnersShare_ = shareOf(best);
  losersShare_ = shareOf(loser);
}

void CommandsEncoder::tryArchive(Bytes body, StoredBlock& best) {
  // Other offsets can make the index compress a few bytes worse, which would undo a tiny saving.
  constexpr std::size_t leastSaving = 16;
  const auto tryWith = [&](auto encoder) {
    const ChunkEncoder::Encoded chunk = recode(body, encoder);
    std::optional<Buffer> archived = archiveChunk(chunk.body, chunk.segments);
    if (archived && archived->size() + leastSaving <= best.bytes.size())
      best = {BlockType::Commands, false, std::move(*archived)};
  };
  if (usesTemplates_) {
    tryWith(TemplateEncoder(Compression::Archive));
  } else {
    tryWith(ChunkEncoder(schema_, Compression::Archive));
  }
}

}  // namespace replay
