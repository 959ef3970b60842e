#include "container/group_writer.h"

#include <fmt/format.h>

#include "container/envelope.h"
#include "container/messages.h"

namespace replay {
namespace {

[[noreturn]] void refuse(const std::string& problem) { throw Error(ErrorCode::BadInput, problem); }

}  // namespace

GroupWriter::GroupWriter(BlockWriter& blocks, const Header& header, Compression compression)
    : blocks_(blocks), chunk_(header.model.commandSchema, compression), first_(header.firstTick) {
  try {
    writeHeader(blocks_, header);
  } catch (const Error& error) {
    throw error.at(blocks_.name());
  }
  sources_ = SourceList(header.sources);
}

std::string GroupWriter::placeOf(Tick tick) const {
  return fmt::format("{}: tick {}", blocks_.name(), tick.value);
}

void GroupWriter::addInput(const TickRecord& record) try {
  for (const std::string& name : record.joined) {
    sources_.add(name);
    lateSources_.push_back({name, record.tick});
  }
  if (record.commands.size() > limits::commandsPerTick) {
    throw Error(ErrorCode::Limit, fmt::format("it has more commands than the limit of {}; spread "
                                              "them over several ticks",
                                              limits::commandsPerTick));
  }
  for (const Command& command : record.commands) {
    if (command.source >= sources_.size()) {
      refuse(fmt::format("source {} has not joined; add it first", command.source));
    }
  }
  const std::size_t before = chunk_.payloadBytes();
  chunk_.add(record.tick - first_, record.commands);
  // Constant columns take no room in a block, so its limit would let through what no reader takes.
  if (chunk_.payloadBytes() - before > limits::blockBytes) {
    throw Error(ErrorCode::Limit,
                "its commands are past the limit of 256 MiB; spread them over several ticks");
  }
} catch (const Error& error) {
  throw error.at(placeOf(record.tick));
}

void GroupWriter::addOutcome(const TickRecord& record) try {
  const auto tick = static_cast<std::uint32_t>(record.tick - first_);
  if (!record.rejections.empty()) addRejections(tick, record);
  for (const Hash& hash : record.hashes) addHash(tick, hash);
  for (const Marker& marker : record.markers) {
    markers_.push_back({tick, marker});
    outcomeBytes_ += sizeof marker + marker.name.size();
  }
  for (const Attachment& attachment : record.attachments) {
    attachments_.push_back({tick, attachment});
    outcomeBytes_ += sizeof attachment + attachment.name.size() + attachment.data.size();
  }
  if (record.microseconds) {
    if (*record.microseconds == UINT32_MAX) refuse("it lasts over 71 minutes; split it");
    tickLengths_.resize(tick + 1);
    tickLengths_.back() = *record.microseconds + 1;
  }
} catch (const Error& error) {
  throw error.at(placeOf(record.tick));
}

void GroupWriter::addRejections(std::uint32_t tick, const TickRecord& record) {
  std::size_t least = 0;
  for (const Rejection& rejection : record.rejections) {
    if (rejection.command < least || rejection.command >= record.commands.size()) {
      refuse(
          fmt::format("the rejection of command {} is out of order or names no command; reject "
                      "each at most once, in order",
                      rejection.command));
    }
    least = rejection.command + 1;
    rejections_.push_back({tick, rejection});
    outcomeBytes_ += sizeof rejection + rejection.reason.size();
  }
}

void GroupWriter::addHash(std::uint32_t tick, const Hash& hash) {
  if (hash.value.empty()) refuse("a hash is empty; give it a value or leave it out");
  if (hash.channel.empty() && hash.value.size() > sizeof(std::uint64_t)) {
    refuse("a hash of the default channel is longer than 64 bits; give it a channel");
  }
  const std::size_t shape = std::ranges::find_if(hashShapes_,
                                                 [&](const HashShape& known) {
                                                   return known.bytes == hash.value.size() &&
                                                          known.channel == hash.channel;
                                                 }) -
                            hashShapes_.begin();
  if (shape > UINT16_MAX) throw Error(ErrorCode::Limit, "there are over 65536 hash channels");
  if (shape == hashShapes_.size())
    hashShapes_.push_back({std::string(hash.channel), hash.value.size()});
  hashes_.push_back({tick, static_cast<std::uint16_t>(shape)});
  hashValues_.insert(hashValues_.end(), hash.value.begin(), hash.value.end());
  outcomeBytes_ += sizeof hashes_.back() + hash.value.size();
}

void GroupWriter::writeInput(Tick last) {
  last_ = last;
  const auto joined = std::span(lateSources_).subspan(lateSourcesWritten_);
  if (!joined.empty()) {
    addMessage<format::Sources>(blocks_, BlockType::Sources, [&](auto root) {
      root.setFirstId(sources_.size() - joined.size());
      fillList(root.initSources(joined.size()), joined, encodeSource);
    });
    lateSourcesWritten_ = lateSources_.size();
  }
  const auto chunk = chunk_.finish(first_, last_ - first_ + 1);
  blocks_.add(BlockType::Commands, chunk.body, chunk.seams);
}

void GroupWriter::writeOutcome(const Keyframe* keyframe) {
  // In this order, a cut never leaves hashes whose rejections are lost, which would not verify.
  writeNotes();
  writeHashes();
  if (keyframe != nullptr) {
    addMessage<format::Keyframe>(blocks_, BlockType::Keyframe, [&](auto root) {
      root.setTick(last_.value);
      root.setSave(toData(keyframe->save));
      if (keyframe->view) root.setView(toData(*keyframe->view));
    });
  }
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

void GroupWriter::writeHashes() {
  if (hashes_.empty()) return;
  addMessage<format::Hashes>(blocks_, BlockType::Hashes, [&](format::Hashes::Builder root) {
    root.setFirstTick(first_.value);
    fillList(root.initShapes(hashShapes_.size()), hashShapes_, [](auto out, const HashShape& in) {
      if (!in.channel.empty()) out.setChannel(toText(in.channel));
      out.setBytes(in.bytes);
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
  hashes_.clear();
  hashValues_.clear();
}

}  // namespace replay
