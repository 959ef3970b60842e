#pragma once

// The rules that a record has to keep, apart from writing it, so that a Recorder can refuse a call
// before it changes anything. Each check throws Error (BadInput or Limit) with no place.

#include <set>

#include "container/hash_shape.h"
#include "core/limits.h"
#include "replay/records.h"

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

/// Counts what one tick holds against the limits of the blocks that it will be written to. A
/// function that throws has counted nothing.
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
