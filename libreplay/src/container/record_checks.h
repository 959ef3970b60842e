#pragma once

// Checks that records obey the format's rules. They are separate from writing so that a Recorder
// can refuse a call before it changes anything. Each throws Error (BadInput or Limit); the caller
// adds the file and the tick to the message.

#include <set>

#include "container/hash_shape.h"
#include "container/record_kinds.h"
#include "core/limits.h"

namespace replay {

void checkTickLength(std::optional<std::uint32_t> microseconds);
void checkCommandCount(std::size_t count);
void checkSource(SourceId source, std::size_t sourceCount);
/// `what` is a plural, such as "markers".
void checkRecordCount(std::size_t count, std::string_view what);
void checkHash(const Hash& hash);
[[noreturn]] void refuseHashChannels();
void checkRejections(const TickRecord& record);
void checkStateSize(std::size_t bytes);
void checkKeyframe(const Keyframe& keyframe);

/// Checks a tick's records, except for its sources, its commands and each hash by itself.
inline void checkRecords(const TickRecord& record) {
  if (!record.rejections.empty()) checkRejections(record);
  forEachKind<kind::Joins, kind::Rejections>([&](auto each) {
    const std::size_t count = each.in(record).size();
    if (count > limits::recordsPerTick) checkRecordCount(count, each.facts.name);
  });
  if (record.keyframe != nullptr) checkKeyframe(*record.keyframe);
  if (record.microseconds) checkTickLength(record.microseconds);
}

/// Adds up one tick's records, and throws Error if they would not fit in their blocks. A call that
/// throws leaves the totals unchanged.
class TickBudget {
 public:
  void addCommand(Bytes payload);
  void add(const Hash& hash);
  void add(const Rejection& rejection);
  void add(const Marker& marker);
  void add(const Attachment& attachment);

 private:
  struct Block {
    /// Throws Error (Limit), naming `content`, if `bytes` more do not fit.
    void take(std::size_t bytes, std::string_view content);
    std::size_t used = 0;
  };

  Block commands_;
  Block notes_;
  Block hashes_;
  std::size_t commandCount_ = 0;
  std::size_t markerCount_ = 0;
  std::size_t attachmentCount_ = 0;
  std::size_t hashCount_ = 0;
  std::set<HashShape> hashShapes_;
};

}  // namespace replay
