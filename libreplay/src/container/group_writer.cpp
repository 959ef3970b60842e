#include "container/group_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "container/entry_list.h"
#include "container/envelope.h"
#include "container/record_checks.h"

namespace replay {

GroupWriter::GroupWriter(BlockWriter& blocks, const Header& header,
                         std::optional<Compression> compression)
    : blocks_(blocks),
      chunk_(header.model.commandSchema, compression),
      first_(header.firstTick),
      isJournal_(!compression),
      stateSchema_(header.model.stateSchema) {
  try {
    writeHeader(blocks_, header);
  } catch (const Error& error) {
    throw error.in(blocks_.name());
  }
  sources_ = SourceList(header.sources);
}

bool GroupWriter::hasRoomFor(const TickRecord& record) const {
  return hashShapes_.size() + record.hashes.size() <= limits::hashChannels &&
         channelBytes_ <= limits::blockBytes / 2 &&
         record.history.value_or(Bytes()).size() < limits::blockBytes / 2 &&
         record.rollbacks.value_or(Bytes()).size() < limits::blockBytes / 2;
}

void GroupWriter::addInput(const TickRecord& record) try {
  for (const std::string& name : record.joined) {
    sources_.add(name);
    lateSources_.push_back({name, record.tick});
  }
  checkCommandCount(record.commands.size());
  for (const Command& command : record.commands) {
    if (command.source >= sources_.size()) checkSource(command.source, sources_.size());
  }
  const std::size_t before = chunk_.payloadBytes();
  chunk_.add(record.tick - first_, record.commands);
  // Constant columns take no room in the block, so the limit on blocks alone would allow a tick
  // that is too large for any reader to decode.
  if (chunk_.payloadBytes() - before > limits::blockBytes) {
    throw Error(ErrorCode::Limit,
                "its commands are past the limit of 256 MiB; spread them over several ticks");
  }
  // Shared pointers let a short payload stand for a long one.
  payloadBytes_ += chunk_.payloadBytes() - before;
  workLimit_ = std::max(workLimit_, record.workLimit);
  work::require(payloadBytes_, workLimit_, "copying the commands");
} catch (const Error& error) {
  throw error.at(record.tick).in(blocks_.name());
}

void GroupWriter::addOutcome(const TickRecord& record) try {
  const auto tick = static_cast<std::uint32_t>(record.tick - first_);
  checkRecords(record);
  outcomeWork_ += work::ofOutcome(record);
  if (record.history) {
    outcomeWork_ += historyWork_.add(*record.history);
    largestView_ = std::max(largestView_, historyWork_.viewSize());
  }
  for (const Rejection& rejection : record.rejections) {
    rejections_.push_back({tick, rejection});
    outcomeBytes_ += sizeof rejection + rejection.reason.size();
  }
  for (const Hash& hash : record.hashes) addHash(tick, hash);
  for (const Marker& marker : record.markers) {
    markers_.push_back({tick, marker});
    outcomeBytes_ += sizeof marker + marker.name.size();
  }
  for (const Attachment& attachment : record.attachments) {
    attachments_.push_back({tick, attachment});
    outcomeBytes_ += sizeof attachment + attachment.name.size() + attachment.data.size();
  }
  forEachKindWithEntries([&](auto each) { addEntry(entries_[each], tick, record); });
  if (record.microseconds) {
    tickLengths_.resize(tick + 1);
    tickLengths_.back() = *record.microseconds + 1;
  }
} catch (const Error& error) {
  throw error.at(record.tick).in(blocks_.name());
}

template <typename Kind>
void GroupWriter::addEntry(Entries<Kind>& entries, std::uint32_t tick, const TickRecord& record) {
  if (Kind::in(record).empty()) return;
  const std::size_t before = entries.bytes.size();
  Kind::pack(Kind::in(record), entries.bytes);
  const std::size_t size = entries.bytes.size() - before;
  checkStateSize(size);
  entries.lengths.resize(tick + 1);
  entries.lengths.back() = size + 1;
  outcomeBytes_ += size;
}

std::uint16_t GroupWriter::shapeOf(const Hash& hash) {
  // Most games have one channel, so most hashes have the shape of the one before.
  if (!hashes_.empty() && hashShapes_[hashes_.back().value].fits(hash)) return hashes_.back().value;
  checkHash(hash);
  const auto [entry, isNew] = shapeNumbers_.try_emplace(HashShape::of(hash), hashShapes_.size());
  if (isNew && hashShapes_.size() == limits::hashChannels) refuseHashChannels();
  if (isNew) hashShapes_.push_back(entry->first);
  return entry->second;
}

void GroupWriter::addHash(std::uint32_t tick, const Hash& hash) {
  hashes_.push_back({tick, shapeOf(hash)});
  channelBytes_ += hash.channel.size();
  if (channelBytes_ > limits::blockBytes) {
    throw Error(ErrorCode::Limit,
                "the channel names of its hashes are past the limit of 256 MiB; shorten them");
  }
  hashValues_.insert(hashValues_.end(), hash.value.begin(), hash.value.end());
  outcomeBytes_ += sizeof hashes_.back() + hash.value.size();
}

void GroupWriter::payForInput(Tick last) {
  if (std::exchange(isInputPaid_, true)) return;
  // The chunk counts twice: as its block's body, and as records.
  blocks_.payFor(2 * (work::ofTick * static_cast<std::uint64_t>(last - first_ + 1) +
                      work::ofRecord * chunk_.commands() + chunk_.payloadBytes()));
}

void GroupWriter::payForKeyframe(std::size_t size) {
  historyWork_.noteKeyframe(size);
  blocks_.payFor(size, work::ofTree(stateSchema_, size));
}

void GroupWriter::writeInput(Tick last) {
  payForInput(last);
  isInputPaid_ = false;
  last_ = last;
  const auto joined = std::span(lateSources_).subspan(lateSourcesWritten_);
  if (!joined.empty()) {
    addMessage<format::Sources>(blocks_, BlockType::Sources, [&](auto root) {
      root.setFirstId(sources_.size() - joined.size());
      fillList(root.initSources(joined.size()), joined, encodeSource);
    });
    lateSourcesWritten_ = lateSources_.size();
  }
  chunk_.write(blocks_, first_, last_ - first_ + 1);
}

void GroupWriter::writeOutcome() {
  blocks_.payFor(std::exchange(outcomeWork_, 0), work::ofTree(std::exchange(largestView_, 0)));
  // Notes go first. Otherwise a cut could keep a tick's hashes but lose its rejections, and the
  // replay would then fail to verify.
  writeNotes();
  writeHashes();
  forEachKindWithEntries([&](auto each) { writeEntries(entries_[each]); });
  first_ = last_ + 1;
  outcomeBytes_ = 0;
}

void GroupWriter::writeNotes() {
  if (rejections_.empty() && markers_.empty() && attachments_.empty() && tickLengths_.empty())
    return;
  addMessage<format::Notes>(blocks_, BlockType::Notes, [&](format::Notes::Builder root) {
    root.setFirstTick(first_.value);
    std::map<std::string, unsigned> reasons;
    fillList(root.initRejections(rejections_.size()), rejections_, [&](auto out, const auto& in) {
      out.setTick(in.tick);
      out.setCommand(in.value.command);
      out.setReason(reasons.try_emplace(in.value.reason, reasons.size()).first->second);
    });
    auto reasonList = root.initReasons(reasons.size());
    for (const auto& [reason, number] : reasons) reasonList.set(number, toText(reason));
    fillList(root.initMarkers(markers_.size()), markers_, [](auto out, const auto& in) {
      out.setTick(in.tick);
      out.setName(toText(in.value.name));
      out.setByModel(in.value.byModel);
    });
    fillList(root.initAttachments(attachments_.size()), attachments_, [](auto out, const auto& in) {
      encodeAttachment(out, in.value);
      out.setTick(in.tick);
    });
    if (!tickLengths_.empty()) tickLengths_.resize(last_ - first_ + 1);
    auto lengths = root.initTickLengths(tickLengths_.size());
    for (unsigned i = 0; i < lengths.size(); ++i) lengths.set(i, tickLengths_[i]);
  });
  rejections_.clear();
  markers_.clear();
  attachments_.clear();
  tickLengths_.clear();
}

template <typename Kind>
void GroupWriter::writeEntries(Entries<Kind>& entries) {
  if (entries.lengths.empty()) return;
  entries.lengths.resize(last_ - first_ + 1);
  encodeEntries(body_, first_, entries.lengths, entries.bytes);
  // Compressing an entry would cost a live game more than finding it did.
  if (isJournal_ && body_.size() <= limits::blockBytes) {
    blocks_.addBorrowed({Kind::facts.block, false, body_});
  } else {
    blocks_.add(Kind::facts.block, body_, {}, flagsOf(Kind::facts.block));
  }
  entries.lengths.clear();
  entries.bytes.clear();
  if (body_.size() < 16 * limits::mebibyte) return;
  entries.bytes = Buffer();
  body_ = Buffer();
}

void GroupWriter::writeHashes() {
  if (hashes_.empty()) return;
  const bool hasSpan = std::ranges::any_of(hashShapes_, &HashShape::span);
  const BlockType type = hasSpan ? BlockType::SpanHashes : BlockType::Hashes;
  addMessage<format::Hashes>(blocks_, type, [&](format::Hashes::Builder root) {
    root.setFirstTick(first_.value);
    fillList(root.initShapes(hashShapes_.size()), hashShapes_, [](auto out, const HashShape& in) {
      if (!in.channel.empty()) out.setChannel(toText(in.channel));
      out.setBytes(in.bytes);
      out.setSpan(in.span);
      out.setByModel(in.byModel);
    });
    auto shapes = root.initShapeOfHash(hashes_.size());
    auto steps = root.initTickSteps(hashes_.size());
    for (unsigned i = 0; i < hashes_.size(); ++i) {
      shapes.set(i, hashes_[i].value);
      steps.set(i, hashes_[i].tick - (i == 0 ? 0 : hashes_[i - 1].tick));
    }
    root.setValues(toData(hashValues_));
  });
  hashShapes_.clear();
  shapeNumbers_.clear();
  channelBytes_ = 0;
  hashes_.clear();
  hashValues_.clear();
}

}  // namespace replay
