#pragma once

#include <functional>
#include <memory>

#include "fields/targets.h"

namespace replay::fields {

/// Gathers objects of one type into the packed form. Once its buffers have grown, it allocates
/// nothing.
class Packer {
 public:
  /// Throws Error (BadInput) for a wrong description.
  explicit Packer(const replay_type* type);

  [[nodiscard]] const Plan& plan() const { return plan_; }

  /// Replaces the content of `out`, which is quickest if it still holds the last result. Throws
  /// Error (BadInput), with the place in the state, if the object does not fit its description.
  void pack(const void* object, Buffer& out);

  /// A value that walk() is about to pack.
  struct Visit {
    std::size_t offset;  ///< In the output.
    const Node& node;
    Address at;  ///< Null if the value is a copy that a getter made.
    /// If it is not null, `node` is a sequence, and this is the element that comes next.
    Address element = nullptr;
  };
  /// Packs field by field, and tells `observe` of each. Every reference is stored as null.
  void walk(const void* object, Buffer& out, const std::function<void(const Visit&)>& observe);
  /// What references may point to, after walk().
  [[nodiscard]] const std::vector<TargetIndex>& targets() const { return targets_; }

  /// Finds what references may point to, and sets those that point to anything else to null. The
  /// result lasts until the next call.
  const std::vector<TargetIndex>& findTargets(void* object);

 private:
  class Pass;

  /// A reference whose target's number is not yet known.
  struct Pending {
    Address target;
    const Node* node;
    std::size_t offset;  ///< In the output.
  };

  /// So many objects and their rows stay in the fastest cache from one group of moves to the next.
  static constexpr std::size_t batchObjects = 128;

  /// Objects whose rows have their room in the output, and are yet to be filled in. Where rows of
  /// several types and sizes alternate, each type is still copied a batch at a time.
  struct Batch {
    const Row* row = nullptr;
    std::size_t count = 0;
    std::array<Address, batchObjects> objects;
    std::array<std::uint32_t, batchObjects> offsets;
  };

  Plan plan_;
  std::vector<std::unique_ptr<Batch>> batches_;  // By the row's index. Null until it is needed.
  Buffer batchRows_;
  std::vector<TargetIndex> targets_;
  std::vector<Pending> pending_;
  std::vector<std::int64_t> positions_;
};

}  // namespace replay::fields
