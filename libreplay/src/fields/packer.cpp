#include "fields/packer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/intrinsics.h"
#include "core/limits.h"
#include "core/packed.h"
#include "core/text.h"
#include "fields/access.h"
#include "replay/error.h"

namespace replay::fields {

namespace {

/// Gives every NaN the same bits, and makes every bool 0 or 1.
void mendRows(const Row& row, Address rows, std::size_t count) {
  for (const Spot& spot : row.mendable) {
    Address at = rows + spot.to;
    for (std::size_t index = 0; index < count; ++index, at += row.size) {
      if (spot.node->kind == Node::Kind::Bool) {
        *at = *at != 0 ? 1 : 0;
      } else if (spot.size == 4) {
        if (std::isnan(loadLittle<float>(at))) storeLittle<std::uint32_t>(at, 0x7fc00000);
      } else if (std::isnan(loadLittle<double>(at))) {
        storeLittle<std::uint64_t>(at, 0x7ff8000000000000);
      }
    }
  }
}

/// Fills in all of the rows but their converted values.
void copyToRows(const Row& row, Objects objects, std::size_t count, Address rows) {
  bool needsMending = false;
  for (const MoveGroup& group : row.groups)
    needsMending |= group.copy(objects, count, rows, row.size);
  if (needsMending) mendRows(row, rows, count);
  for (const Spot& run : row.longRuns) {
    for (std::size_t index = 0; index < count; ++index)
      std::memcpy(rows + index * row.size + run.to, objects[index] + run.from, run.size);
  }
}

}  // namespace

/// One walk through an object.
class Packer::Pass {
 public:
  enum class Mode : std::uint8_t {
    Quick,
    /// It goes field by field, so that a Misfit gets its path.
    Tracing,
    /// The same, and the targets are known, so a reference is checked where it stands.
    Checking,
    /// The same, but a reference that has no target is set to null.
    Sweeping,
  };

  Pass(Packer& packer, Buffer& out, Mode mode,
       const std::function<void(const Visit&)>* observe = nullptr)
      : packer_(packer), out_(out), mode_(mode), observe_(observe) {}

  void run(const void* object) {
    const Plan& plan = packer_.plan_;
    if (object == nullptr && plan.root->size != 0) throw Misfit{"the object is null"};
    if (!knowsTargets()) {
      for (TargetIndex& index : packer_.targets_) index.clear();
    }
    packer_.pending_.clear();
    packer_.positions_.clear();
    packer_.batches_.resize(plan.rowCount);
    for (const auto& batch : packer_.batches_) {
      if (batch) batch->count = 0;
    }
    std::ranges::copy(packed::magic, take(packed::magic.size()));
    const std::size_t dataSize = putCount(0);
    putCount(rootTag);
    const std::size_t blockSize = putCount(0);
    put(*plan.root, static_cast<Address>(const_cast<void*>(object)));
    for (const auto& batch : packer_.batches_) {
      if (batch) fillIn(*batch);
    }
    setCount(dataSize, size_ - dataSize - 4);
    setCount(blockSize, size_ - blockSize - 4);
    std::memcpy(take(plan.types.size()), plan.types.data(), plan.types.size());
    out_.resize(size_);
  }

 private:
  using Kind = Node::Kind;

  [[nodiscard]] bool knowsTargets() const { return mode_ >= Mode::Checking; }

  Address take(std::size_t count) {
    if (count > out_.size() - size_) grow(count);
    size_ += count;
    return out_.data() + size_ - count;
  }
  void grow(std::size_t count) {
    if (count > limits::blockBytes - size_) throw Misfit{"the state is past the limit of 256 MiB"};
    out_.resize(std::min(size_ + count + 4096, limits::blockBytes));
  }
  /// Returns its offset.
  std::size_t putCount(std::size_t count) {
    storeLittle<std::uint32_t>(take(4), count);
    return size_ - 4;
  }
  void setCount(std::size_t offset, std::size_t count) {
    storeLittle<std::uint32_t>(out_.data() + offset, count);
  }
  void putText(std::string_view text) {
    putCount(text.size());
    std::ranges::copy(text, take(text.size()));
  }
  bool putFlag(bool isSet) {
    *take(1) = isSet ? 1 : 0;
    return isSet;
  }

  void tellObserver(const Node& node, Address at, Address element = nullptr) const {
    if (observe_ != nullptr) (*observe_)({size_, node, isInCopy_ ? nullptr : at, element});
  }

  void put(const Node& node, Address at) {
    if (mode_ != Mode::Quick) tellObserver(node, at);
    if (node.isRow && (mode_ == Mode::Quick || node.kind < Kind::Struct))
      return putRow(node.row, at);
    switch (node.kind) {
      case Kind::CString:
        if (!putFlag(pointerAt(at) != nullptr)) return;
        [[fallthrough]];
      case Kind::Chars:
      case Kind::String:
        return putText(textAt(node, at));
      case Kind::Accessor: {
        const bool wasInCopy = std::exchange(isInCopy_, isInCopy_ || node.givesCopy());
        withValue(node, at, false, [&](Address value) { put(*node.element, value); });
        isInCopy_ = wasInCopy;
        return;
      }
      case Kind::Optional:
        at = objectOf(node, at);
        if (putFlag(at != nullptr)) putElement(node, at);
        return;
      case Kind::Variant:
        return putVariant(node, at);
      default:
        if (++depth_ > mostWalkedLevels && !node.isRow) {
          throw Misfit{
              "it nests too deep, or contains itself; describe a chain as a list, and a "
              "pointer that leads back as a reference"};
        }
        node.kind == Kind::Struct ? putStruct(node, at) : putSequence(node, at);
        --depth_;
    }
  }

  void putStruct(const Node& node, Address at) {
    if (mode_ == Mode::Quick) {
      for (const Step& step : node.steps) {
        putRow(step.row, at);
        if (step.rest) put(*step.rest.node, step.rest.place.in(at));
      }
      return;
    }
    if (node.target != Node::noTarget) addTarget(node, at);
    for (const Member& member : node.members) {
      try {
        put(*member.node, member.place.in(at));
      } catch (Misfit& misfit) {
        if (!member.name.empty()) misfit.path.insert(0, '.' + member.name);
        throw;
      }
    }
  }

  [[noreturn]] static void refuseClass() {
    throw Misfit{"the object's class is not described; list it as a subclass of its base"};
  }

  void putVariant(const Node& node, Address at) {
    const Case* chosen = caseOf(node, at);
    if (chosen == nullptr && node.tagMember.isDerived) refuseClass();
    if (chosen == nullptr) {
      throw Misfit{fmt::format("its {} is {}, which has no case; describe one", node.tagMember.name,
                               integerIn(node.tagMember, at))};
    }
    putCount(chosen->tag);
    put(*chosen->row, at);
  }

  /// The key becomes the name of a member, and JSON has no name for other bytes.
  static void requireTextKey(const Member& key, Address entry) {
    if (key.node->kind == Kind::String && !isUtf8(textAt(*key.node, key.place.in(entry))))
      throw Misfit{"its key is not UTF-8; convert it, or make the keys vectors of bytes"};
  }

  void putElement(const Node& holder, Address element) {
    if (holder.isMap) requireTextKey(holder.element->members[0], element);
    if (!holder.isRecursive) return put(*holder.element, element);
    if (!holder.isMap) {
      putCount(holder.tag);
      return put(*holder.element, element);
    }
    const std::vector<Member>& entry = holder.element->members;
    put(*entry[0].node, entry[0].place.in(element));
    putCount(holder.tag);
    put(*entry[1].node, entry[1].place.in(element));
  }

  void putSequence(const Node& node, Address at) {
    const bool isQuick = mode_ == Mode::Quick && node.element->isRow && !node.live;
    if (node.isContiguous() && (isQuick || node.hasDenseForm)) {
      const Extent extent = extentOf(node, at);
      const Objects objects{extent.first, node.element->size, node.hasDenseForm};
      if (node.hasDenseForm) {
        const bool isDense = mode_ == Mode::Quick && hasNoNull(extent);
        putCount(isDense ? node.denseTag : node.tag);
        if (!isDense) return putOneByOne(node, at);
      }
      if (!node.isFixedArray()) putCount(extent.count);
      const Node& object = node.hasDenseForm ? *node.element->element : *node.element;
      return putTable(object.row, objects, extent.count);
    }
    const bool isEach = node.line->shape == REPLAY_SHAPE_EACH;
    const bool wasInEach = std::exchange(isInEach_, isInEach_ || isEach);
    isQuick && !isEach ? putInBatches(node, at) : putOneByOne(node, at);
    isInEach_ = wasInEach;
  }

  static bool hasNoNull(Extent pointers) {
    REPLAY_UNROLL
    for (std::size_t index = 0; index < pointers.count; ++index) {
      if (pointerAt(pointers.first + index * sizeof(void*)) == nullptr) return false;
    }
    return true;
  }

  void putInBatches(const Node& node, Address at) {
    const std::size_t countOffset = putCount(0);
    std::array<Address, batchObjects> batch;
    const Objects objects{reinterpret_cast<Address>(batch.data()), sizeof(Address), true};
    std::size_t count = 0;
    forEachElement(node, at, [&](Address element) {
      batch[count % batchObjects] = element;
      if (++count % batchObjects == 0) putRows(node.element->row, objects, batchObjects);
    });
    putRows(node.element->row, objects, count % batchObjects);
    setCount(countOffset, count);
  }

  void putOneByOne(const Node& node, Address at) {
    const std::size_t countOffset = node.isFixedArray() ? 0 : putCount(0);
    const bool hasSlots = node.live && node.isContiguous();
    std::size_t slot = 0;
    std::size_t count = 0;
    forEachElement(node, at, [&](Address element) {
      const bool isShown = isLive(node, element);
      if (!isShown && !hasSlots) return;
      notePositions(node);
      try {
        if (isShown && hasSlots) putCount(slot);
        if (isShown) {
          tellObserver(node, at, element);
          putElement(node, element);
        }
      } catch (Misfit& misfit) {
        misfit.path.insert(0, fmt::format("[{}]", slot));
        throw;
      }
      passPositions(node);
      ++slot;
      count += isShown ? 1 : 0;
    });
    if (!node.isFixedArray()) setCount(countOffset, count);
  }

  /// An element that is dead, null or of another type takes a position too. So a position is the
  /// index that a person sees in the list.
  void notePositions(const Node& sequence) {
    for (const std::size_t target : sequence.positioned)
      packer_.positions_.push_back(packer_.targets_[target].nextPosition);
  }
  void passPositions(const Node& sequence) {
    for (std::size_t index = sequence.positioned.size(); index-- > 0;) {
      std::int64_t& next = packer_.targets_[sequence.positioned[index]].nextPosition;
      next = std::max(next, packer_.positions_.back() + 1);
      packer_.positions_.pop_back();
    }
  }

  void addTarget(const Node& node, Address at) {
    if (!knowsTargets() && !isInCopy_) packer_.targets_[node.target].add(at);
  }

  void putTable(const Row& row, Objects objects, std::size_t count) {
    if (row.isPlainCopy && !objects.arePointers && row.size == objects.stride && count != 0)
      return void(std::memcpy(take(count * row.size), objects.first, count * row.size));
    for (std::size_t done = 0; done < count; done += batchObjects)
      putRows(row, objects.from(done), std::min(batchObjects, count - done));
  }

  void putRows(const Row& row, Objects objects, std::size_t count) {
    const Address rows = take(row.size * count);
    copyToRows(row, objects, count, rows);
    convertAll(row, objects, count, [&](std::size_t index) { return rows + index * row.size; });
    if (row.targets.empty()) return;
    for (std::size_t index = 0; index < count; ++index) addTargets(row, objects[index]);
  }

  void putRow(const Row& row, Address at) {
    if (mode_ != Mode::Quick || isInCopy_ || isInEach_) return putRows(row, {at}, 1);
    addTargets(row, at);
    if (row.size == 0 && row.converted.empty()) return;
    std::unique_ptr<Batch>& batch = packer_.batches_[row.index];
    if (!batch) batch = std::make_unique<Batch>(Batch{&row});
    batch->objects[batch->count] = at;
    batch->offsets[batch->count] = size_;
    take(row.size);
    if (++batch->count == batchObjects) fillIn(*batch);
  }

  void fillIn(Batch& batch) {
    const Row& row = *batch.row;
    const std::size_t count = std::exchange(batch.count, 0);
    const Objects objects{reinterpret_cast<Address>(batch.objects.data()), sizeof(Address), true};
    const Address out = out_.data();
    if (count != 0 && (!row.groups.empty() || !row.longRuns.empty())) {
      Buffer& rows = packer_.batchRows_;
      if (rows.size() < count * row.size) rows.resize(count * row.size);
      copyToRows(row, objects, count, rows.data());
      for (std::size_t index = 0; index < count; ++index)
        std::memcpy(out + batch.offsets[index], &rows[index * row.size], row.size);
    }
    convertAll(row, objects, count, [&](std::size_t index) { return out + batch.offsets[index]; });
  }

  void addTargets(const Row& row, Address at) {
    for (const Spot& spot : row.targets) addTarget(*spot.node, at + spot.from);
  }

  template <typename RowAt>
  void convertAll(const Row& row, Objects objects, std::size_t count, RowAt rowAt) {
    for (const Spot& spot : row.converted) {
      const Node& node = *spot.node;
      const auto convertBy = [&, spot = spot](auto numberOf) {
        for (std::size_t index = 0; index < count; ++index) {
          const Address to = rowAt(index) + spot.to;
          const std::int64_t number = numberOf(objects[index] + spot.from, to);
          spot.size == 4   ? storeLittle<std::uint32_t>(to, number)
          : spot.size == 8 ? storeLittle(to, number)
                           : void(std::memcpy(to, &number, spot.size));
        }
      };
      if (node.kind == Kind::Reference) {
        const std::int64_t null = packer_.plan_.targets[node.target].null();
        convertBy([&](Address from, Address to) {
          if (pointerAt(from) != nullptr) noteReference(node, from, to);
          return null;
        });
      } else if (node.kind == Kind::TableIndex) {
        convertBy([&](Address from, Address) { return indexInTable(*node.line, pointerAt(from)); });
      } else {
        convertBy([&](Address from, Address) { return numberAt(node, from); });
      }
    }
  }

  static std::int64_t numberAt(const Node& node, Address at) {
    if (node.kind == Kind::Function) return numberOfFunction(node, loadLittle<replay_function>(at));
    if (node.kind != Kind::ClassCheck) return integerAt(node, at);
    if (integerIn(node.tagMember, at) != 0) refuseClass();
    return 0;
  }

  /// A reference is stored as null until all targets are known.
  void noteReference(const Node& node, Address from, Address to) {
    if (knowsTargets()) return checkReference(node, from);
    packer_.pending_.push_back(
        {pointerAt(from), &node, static_cast<std::size_t>(to - out_.data())});
  }
  void checkReference(const Node& node, Address at) const {
    if (packer_.targets_[node.target].find(pointerAt(at))) return;
    if (mode_ == Mode::Sweeping && !isInCopy_) storeLittle<Address>(at, nullptr);
    if (mode_ == Mode::Sweeping || node.line->is_weak != 0) return;
    const char* name = node.line->target->name;
    throw Misfit{
        fmt::format("it points to no {} that the state shows; clear it when its target "
                    "goes, or describe it as weak",
                    name != nullptr ? name : "object")};
  }

  static std::int64_t indexInTable(const replay_line& line, Address pointer) {
    if (pointer == nullptr) return -1;
    const std::size_t offset =
        reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(line.table);
    const std::size_t index = offset / line.table_stride;
    if (index >= line.table_length || offset % line.table_stride != 0)
      throw Misfit{"it points to no element of its table"};
    return static_cast<std::int64_t>(index);
  }

  static std::int64_t numberOfFunction(const Node& node, replay_function function) {
    if (function == nullptr) return 0;
    for (const replay_name* each = node.line->names; each->name != nullptr; ++each) {
      if (each->function == function) return numberFor(each->name);
    }
    throw Misfit{"it points to a function that has no name; add it to the names"};
  }

  Packer& packer_;
  Buffer& out_;
  Mode mode_;
  const std::function<void(const Visit&)>* observe_;
  std::size_t size_ = 0;
  int depth_ = 0;
  bool isInCopy_ = false;
  /// An object that a function of the game gives may be gone when that gives the next.
  bool isInEach_ = false;
};

namespace {

[[noreturn]] void report(const Misfit& misfit) {
  const Error error(ErrorCode::BadInput, misfit.problem);
  std::string_view path = misfit.path;
  if (path.starts_with('.')) path.remove_prefix(1);
  constexpr std::size_t longestPath = 120;
  if (path.empty()) throw Error(error);
  throw error.at(
      fmt::format("{}{}", path.substr(0, longestPath), path.size() > longestPath ? "..." : ""));
}

}  // namespace

Packer::Packer(const replay_type* type) : plan_(type) {
  for (const Target& target : plan_.targets) targets_.emplace_back(target);
}

void Packer::pack(const void* object, Buffer& out) {
  Pass::Mode retry = Pass::Mode::Tracing;
  try {
    Pass(*this, out, Pass::Mode::Quick).run(object);
    if (pending_.empty()) return;
    for (TargetIndex& index : targets_) {
      index.requireDistinctIds();
      index.finish();
    }
    retry = Pass::Mode::Checking;
    for (const Pending& each : pending_) {
      const std::optional<std::int64_t> number = targets_[each.node->target].find(each.target);
      if (!number && each.node->line->is_weak == 0) throw Misfit{"a reference has no target"};
      if (!number) continue;
      each.node->packedSize == 4 ? storeLittle<std::int32_t>(&out[each.offset], *number)
                                 : storeLittle(&out[each.offset], *number);
    }
  } catch (const Misfit& pathless) {
    try {
      Pass(*this, out, retry).run(object);
    } catch (const Misfit& misfit) {
      report(misfit);
    }
    report(pathless);
  }
}

void Packer::walk(const void* object, Buffer& out,
                  const std::function<void(const Visit&)>& observe) try {
  Pass(*this, out, Pass::Mode::Tracing, &observe).run(object);
} catch (const Misfit& misfit) {
  report(misfit);
}

const std::vector<TargetIndex>& Packer::findTargets(void* object) try {
  Buffer unused;
  Pass(*this, unused, Pass::Mode::Tracing).run(object);
  for (TargetIndex& index : targets_) index.finish();
  Pass(*this, unused, Pass::Mode::Sweeping).run(object);
  return targets_;
} catch (const Misfit& misfit) {
  report(misfit);
}

}  // namespace replay::fields
