#include "container/record_checks.h"

#include <fmt/format.h>

#include "replay/error.h"

namespace replay {
namespace {

/// Upper bounds on the bytes that a block needs for one item's pointers, lengths and padding.
constexpr std::size_t commandOverhead = 16;
constexpr std::size_t recordOverhead = 96;
/// An upper bound on the block's own overhead.
constexpr std::size_t blockOverhead = 1024;

constexpr std::string_view notes = "markers, attachments and reasons for rejections";

[[noreturn]] void refuse(const std::string& problem) { throw Error(ErrorCode::BadInput, problem); }

}  // namespace

void checkTickLength(std::optional<std::uint32_t> microseconds) {
  if (microseconds == UINT32_MAX) refuse("it lasts over 71 minutes; split it");
}

void checkCommandCount(std::size_t count) {
  if (count <= limits::commandsPerTick) return;
  throw Error(ErrorCode::Limit, fmt::format("it has more commands than the limit of {}; spread "
                                            "them over several ticks",
                                            limits::commandsPerTick));
}

void checkSource(SourceId source, std::size_t sourceCount) {
  if (source >= sourceCount) refuse(fmt::format("source {} has not joined; add it first", source));
}

void checkRecordCount(std::size_t count, std::string_view what) {
  if (count <= limits::recordsPerTick) return;
  throw Error(ErrorCode::Limit, fmt::format("it has more {} than the limit of {}; merge some", what,
                                            limits::recordsPerTick));
}

void checkHash(const Hash& hash) {
  if (hash.value.empty()) refuse("a hash is empty; give it a value or leave it out");
  if (hash.channel.empty() && hash.value.size() > sizeof(std::uint64_t)) {
    refuse("a hash of the default channel is longer than 64 bits; give it a channel");
  }
  if (hash.span != 0 && hash.value.size() > sizeof(std::uint64_t)) {
    refuse("a hash with a span is longer than 64 bits; leave the span out");
  }
}

void refuseHashChannels() {
  throw Error(ErrorCode::Limit, "it has more hash channels than the limit of 65536; merge some");
}

void checkRejections(const TickRecord& record) {
  std::size_t least = 0;
  for (const Rejection& rejection : record.rejections) {
    if (rejection.command < least || rejection.command >= record.commands.size()) {
      refuse(
          fmt::format("the rejection of command {} is out of order or names no command; reject "
                      "each at most once, in order",
                      rejection.command));
    }
    least = rejection.command + 1;
  }
}

void checkStateSize(std::size_t bytes) {
  if (bytes <= limits::blockBytes - blockOverhead) return;
  throw Error(ErrorCode::Limit,
              fmt::format("the game's state takes {} MiB, and a replay has a limit of 256 MiB for "
                          "a save and its view together; compress the save, leave out what can be "
                          "rebuilt, or record with no saves",
                          (bytes + limits::mebibyte - 1) / limits::mebibyte));
}

void checkKeyframe(const Keyframe& keyframe) {
  if (!keyframe.canResume && (!keyframe.view || !keyframe.save.empty())) {
    refuse("a keyframe that cannot be resumed from has to have a view, and no save");
  }
  checkStateSize(keyframe.save.size() + (keyframe.view ? keyframe.view->size() : 0));
}

void TickBudget::Block::take(std::size_t bytes, std::string_view content) {
  if (used + bytes > limits::blockBytes - blockOverhead) {
    throw Error(ErrorCode::Limit,
                fmt::format("its {} are past the limit of 256 MiB; spread them over several ticks",
                            content));
  }
  used += bytes;
}

void TickBudget::addCommand(Bytes payload) {
  checkCommandCount(commandCount_ + 1);
  commands_.take(payload.size() + commandOverhead, "commands");
  ++commandCount_;
}

void TickBudget::add(const Hash& hash) {
  checkHash(hash);
  // Leave room for the default channel's two hashes, which the Recorder adds last.
  checkRecordCount(hashCount_ + 3, "hashes");
  HashShape shape = HashShape::of(hash);
  if (hashShapes_.size() + 2 >= limits::hashChannels && !hashShapes_.contains(shape)) {
    refuseHashChannels();
  }
  hashes_.take(hash.channel.size() + hash.value.size() + recordOverhead, "hashes");
  hashShapes_.insert(std::move(shape));
  ++hashCount_;
}

void TickBudget::add(const Rejection& rejection) {
  notes_.take(rejection.reason.size() + recordOverhead, notes);
}

void TickBudget::add(const Marker& marker) {
  checkRecordCount(markerCount_ + 1, "markers");
  notes_.take(marker.name.size() + recordOverhead, notes);
  ++markerCount_;
}

void TickBudget::add(const Attachment& attachment) {
  checkRecordCount(attachmentCount_ + 1, "attachments");
  notes_.take(attachment.name.size() + attachment.data.size() + recordOverhead, notes);
  ++attachmentCount_;
}

}  // namespace replay
