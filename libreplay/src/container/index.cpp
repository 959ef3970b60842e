#include "container/index.h"

#include "container/messages.h"
#include "core/limits.h"

namespace replay {
namespace {

constexpr std::size_t entriesPerPage = 512;

void encodeEntry(format::IndexEntry::Builder out, const IndexEntry& entry) {
  out.setTick(entry.tick.value);
  out.setOffset(entry.position.offset);
  out.setSequence(entry.position.sequence);
  out.setKeyframeDistance(entry.keyframeBefore ? entry.tick - *entry.keyframeBefore : 0);
}

std::vector<IndexEntry> decodeEntries(capnp::List<format::IndexEntry>::Reader list) {
  std::vector<IndexEntry> entries;
  for (const auto in : list) {
    const Tick tick{in.getTick()};
    if (tick.value < 0 || (!entries.empty() && tick <= entries.back().tick)) {
      malformed("the index is out of order");
    }
    entries.push_back({tick, {in.getOffset(), in.getSequence()}});
    if (in.getKeyframeDistance() != 0)
      entries.back().keyframeBefore = tick - in.getKeyframeDistance();
  }
  return entries;
}

Bytes bodyAt(BlockReader& blocks, BlockPosition position, BlockType type) {
  blocks.seek(position);
  const auto frame = blocks.peek();
  const auto body = frame && frame->type == type ? blocks.take(*frame) : std::nullopt;
  if (!body) malformed("a part of the index is not where it should be");
  return *body;
}

const IndexEntry& lastUpTo(const std::vector<IndexEntry>& entries, Tick tick) {
  const auto after = std::ranges::upper_bound(entries, tick, {}, &IndexEntry::tick);
  if (after == entries.begin()) malformed("the index does not cover the replay");
  return *(after - 1);
}

}  // namespace

void IndexWriter::add(BlockWriter& blocks, Tick tick, std::optional<Tick> keyframeBefore) {
  if (entries_.size() == entriesPerPage) {
    pages_.push_back({entries_.front().tick, blocks.position()});
    addMessage<format::IndexPage>(blocks, BlockType::IndexPage, [&](auto root) {
      fillList(root.initEntries(entries_.size()), entries_, encodeEntry);
    });
    entries_.clear();
  }
  entries_.push_back({tick, blocks.position(), keyframeBefore});
}

BlockPosition IndexWriter::finish(BlockWriter& blocks, std::span<const LateSource> lateSources) {
  const BlockPosition position = blocks.position();
  addMessage<format::Index>(blocks, BlockType::Index, [&](auto root) {
    fillList(root.initPages(pages_.size()), pages_, encodeEntry);
    fillList(root.initEntries(entries_.size()), entries_, encodeEntry);
    fillList(root.initLateSources(lateSources.size()), lateSources, encodeSource);
  });
  return position;
}

std::optional<Index> Index::read(BlockReader& blocks, Tick firstTick) {
  const auto end = blocks.findEnd();
  if (!end || end->index.offset == 0) return std::nullopt;
  const Bytes body = bodyAt(blocks, end->index, BlockType::Index);
  Index index = readMessage<format::Index>(body, [](format::Index::Reader in) {
    return Index{decodeEntries(in.getPages()), decodeEntries(in.getEntries()),
                 decodeSourceList(in.getLateSources())};
  });
  if (index.entries.empty() || end->ticks < 0 || end->ticks > limits::ticks ||
      index.endTick() != firstTick + end->ticks) {
    malformed("the index and the end block disagree");
  }
  return index;
}

IndexEntry Index::find(BlockReader& blocks, Tick tick) const {
  if (tick >= entries.front().tick) return lastUpTo(entries, tick);
  const Bytes body = bodyAt(blocks, lastUpTo(pages, tick).position, BlockType::IndexPage);
  return readMessage<format::IndexPage>(body, [&](format::IndexPage::Reader page) {
    return lastUpTo(decodeEntries(page.getEntries()), tick);
  });
}

}  // namespace replay
