#include "container/packed_parts.h"

#include <algorithm>
#include <array>
#include <utility>

#include "container/block.h"
#include "container/packed_layout.h"

namespace replay {

/// Offsets are checked only when something is read at them, or a part is made of them.
class PackedDivider::Walker {
 public:
  Walker() { addLayoutOf(packed::any(), any_); }

  void divide(Bytes value, std::vector<PackedPart>& parts) {
    end_ = packed::headerBytes + reader_.open(value).left();
    if (types_ != reader_.types()) {
      types_ = reader_.types();
      layouts_.clear();
      recent_ = {};
    }
    data_ = value.data();
    parts_ = &parts;
    used_ = 0;
    depth_ = 0;
    const auto size = static_cast<std::uint32_t>(value.size());
    const std::size_t root = reserve(2);
    const std::size_t first = reserve(3);
    parts[root] = {0, 1, static_cast<std::uint32_t>(first), 2};
    parts[root + 1] = parts[first + 2] = {size};
    parts[first] = {packed::headerBytes, 1};
    parts[first + 1] = {checked(end_), 3};
    checked(divide(any_, packed::headerBytes, first));
  }

 private:
  using Kind = packed::Kind;

  struct RecentTag {
    std::uint32_t tag = 0;
    PlainRow plain;
  };

  class Nesting {
   public:
    explicit Nesting(int& depth) : depth_(depth) {
      if (++depth_ > 4 * packed::mostLevels) packed::malformed("it is nested too deep");
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

   private:
    int& depth_;
  };

  std::uint32_t checked(std::size_t offset) const {
    if (offset > end_) packed::malformed("its data ends too soon");
    return static_cast<std::uint32_t>(offset);
  }
  template <typename Number>
  Number read(std::size_t& at) const {
    return loadLittle<Number>(data_ + checked(at += sizeof(Number)) - sizeof(Number));
  }

  std::size_t reserve(std::size_t count) {
    if (used_ + count > 2 * end_) packed::malformed("it has more elements than bytes");
    if (used_ + count > parts_->size()) parts_->resize(used_ + count);
    return std::exchange(used_, used_ + count);
  }

  const ValueLayout& tagged(std::uint32_t tag) {
    RecentTag& recent = recent_[tag % recent_.size()];
    if (recent.tag != tag || recent.plain.layout == nullptr) recent = {tag, layoutOfTag(tag).plain};
    return *recent.plain.layout;
  }

  const ValueLayout& layoutOfTag(std::uint32_t tag) {
    const packed::Type& type = types_->tagged(tag);
    const auto [entry, isNew] = layouts_.try_emplace(tag);
    if (isNew) addLayoutOf(type, entry->second);
    return entry->second;
  }

  /// Moves into any, optional and block. Returns null for an optional that has no value.
  const ValueLayout* enter(const ValueLayout* layout, std::size_t& at) {
    while (true) {
      if (layout->kind == Kind::Any) {
        layout = &tagged(read<std::uint32_t>(at));
        continue;
      }
      if (layout->kind != Kind::Optional && layout->kind != Kind::Block) return layout;
      if (layout->kind == Kind::Block) {
        at += sizeof(std::uint32_t);
      } else if (read<std::uint8_t>(at) == 0) {
        return nullptr;
      }
      layout = &layout->inner.front();
    }
  }

  std::size_t lengthOf(const ValueLayout& list, std::size_t& at) const {
    return list.kind == Kind::Array ? list.count : read<std::uint32_t>(at);
  }

  // Each of these returns the end of the value that starts at `at`.

  std::size_t pass(std::span<const ValueLayout::Step> steps, std::size_t at) {
    for (const auto& [before, itemBytes, layout, isFlag] : steps) {
      at += before;
      if (layout != nullptr) {
        at = skipNested(*layout, at);
      } else {
        const std::size_t count = isFlag ? read<std::uint8_t>(at) : read<std::uint32_t>(at);
        at += count * itemBytes;
      }
    }
    return at;
  }

  std::size_t skip(const ValueLayout& layout, std::size_t at) {
    return pass(layout.steps, at) + layout.tail;
  }

  std::size_t skipNested(const ValueLayout& layout, std::size_t at) {
    const Nesting nesting(depth_);
    if (layout.kind == Kind::Any || layout.kind == Kind::Optional) {
      const ValueLayout* inner = enter(&layout, at);
      return inner != nullptr ? skip(*inner, at) : at;
    }
    for (std::size_t count = lengthOf(layout, at); count > 0; --count) {
      const std::size_t start = std::exchange(at, skip(layout.inner.front(), at));
      if (checked(at) == start) break;
    }
    return at;
  }

  /// Gives the part with that index its children.
  std::size_t divide(const ValueLayout& outer, std::size_t at, std::size_t part) {
    const Nesting nesting(depth_);
    const ValueLayout* layout = enter(&outer, at);
    if (layout == nullptr) return at;
    const bool isList =
        layout->kind == Kind::List || layout->kind == Kind::Array || layout->kind == Kind::Map;
    const bool hasRows = isList && isRow(layout->inner.front());
    const bool isSmall = layout->steps.empty() && layout->tail < largePartBytes;
    if (isSmall || (!hasRows && layout->kind != Kind::Struct)) return skip(*layout, at);

    const std::size_t start = at;
    const std::size_t count = hasRows ? lengthOf(*layout, at) : layout->inner.size();
    const std::size_t first = reserve(count + 1);
    at = hasRows ? addRows(layout->inner.front(), at, first, count) : addFields(*layout, at, first);
    (*parts_)[first + count] = {checked(at)};
    if (at - start < largePartBytes) {
      used_ = first;
    } else {
      (*parts_)[part].firstChild = static_cast<std::uint32_t>(first);
      (*parts_)[part].children = static_cast<std::uint32_t>(count);
    }
    return at;
  }

  /// A list of numbers has too many elements to pair one by one.
  static bool isRow(const ValueLayout& element) {
    return !element.steps.empty() || element.tail > sizeof(std::uint64_t) ||
           (element.id != nullptr && element.tail > 0);
  }

  std::size_t addFields(const ValueLayout& layout, std::size_t at, std::size_t part) {
    for (const ValueLayout& field : layout.inner) {
      (*parts_)[part] = {checked(at), field.name};
      at = divide(field, at, part++);
    }
    return at;
  }

  std::size_t addRows(const ValueLayout& element, std::size_t at, std::size_t first,
                      std::size_t count) {
    // Most rows are small, and passing over them is much quicker than dividing them.
    bool expectsLarge = count < 16;
    for (std::size_t part = first, last = first + count; part < last; ++part) {
      if (!expectsLarge) {
        PackedPart* const parts = parts_->data();
        part = addPlainRows(element, at, parts + part, parts + last) - parts;
        if (part == last) break;
      }
      const std::uint32_t start = checked(at);
      const ValueLayout* row = enter(&element, at);
      (*parts_)[part] = {start, row != nullptr ? keyOf(*row, at) : 0};
      if (row == nullptr) continue;
      std::size_t end = expectsLarge ? 0 : skip(*row, at);
      if (expectsLarge || end - at >= largePartBytes) end = divide(*row, at, part);
      expectsLarge = end - at >= largePartBytes;
      at = end;
    }
    return at;
  }

  /// Does what addRows() does, more quickly, until a row is large or not plain. Returns that row.
  PackedPart* addPlainRows(const ValueLayout& element, std::size_t& start, PackedPart* part,
                           const PackedPart* last) {
    const std::uint8_t* const data = data_;
    const std::size_t end = end_;
    std::size_t at = start;
    const bool isOptional = element.kind == Kind::Optional;
    const ValueLayout& held = isOptional ? element.inner.front() : element;
    const bool isTagged = held.kind == Kind::Any;
    PlainRow row = held.plain;
    for (; part != last && at + 2 * largePartBytes <= end; ++part) {
      std::size_t next = at;
      if (isOptional && data[next++] == 0) {
        *part = {static_cast<std::uint32_t>(at++)};
        continue;
      }
      if (isTagged) {
        const auto tag = loadLittle<std::uint32_t>(data + next);
        const RecentTag& recent = recent_[tag % recent_.size()];
        if (recent.tag != tag) break;
        row = recent.plain;
        next += sizeof tag;
      }
      if (row.size == 0) break;
      const auto id = loadLittle<std::uint64_t>(data + next + row.idOffset) & row.idMask;
      next += sizeOfPlain(row, data + next);
      if (next - at >= largePartBytes) break;
      *part = {static_cast<std::uint32_t>(at), row.idMask != 0 ? keyOfBits(id) : 0};
      at = next;
    }
    start = at;
    return part;
  }

  /// It reads only the bytes of a small row. For a large one it gives some size that is large.
  static std::size_t sizeOfPlain(const PlainRow& row, const std::uint8_t* data) {
    using Count = std::uint32_t;
    if (row.countEnd != 0)
      return std::size_t{row.size} + loadLittle<Count>(data + row.countEnd - sizeof(Count));
    if (!row.hasSteps) return row.size;
    std::size_t size = 0;
    for (const ValueLayout::Step& step : row.layout->steps) {
      size += step.before;
      if (size >= largePartBytes) break;
      size += step.isFlag ? 1 + step.itemBytes * data[size]
                          : sizeof(Count) + step.itemBytes * loadLittle<Count>(data + size);
    }
    return size + row.layout->tail;
  }

  std::uint32_t keyOf(const ValueLayout& row, std::size_t at) {
    if (row.id == nullptr) return 0;
    at = pass({row.steps.data(), row.stepsBeforeId}, at) + row.bytesBeforeId;
    return keyOfBytes(at, skip(*row.id, at) - at);
  }

  std::uint32_t keyOfBytes(std::size_t at, std::size_t size) const {
    checked(at + size);
    std::uint64_t bits = 0;
    if (size > sizeof bits) return keyOfBits(checksumOf({data_ + at, size}));
    for (std::size_t index = 0; index < size; ++index)
      bits |= std::uint64_t{data_[at + index]} << 8 * index;
    return keyOfBits(bits);
  }

  packed::Reader reader_;
  std::shared_ptr<const packed::Types> types_;
  ValueLayout any_;
  std::unordered_map<std::uint32_t, ValueLayout> layouts_;  // By tag.
  std::array<RecentTag, 256> recent_{};

  const std::uint8_t* data_ = nullptr;
  std::size_t end_ = 0;  // Of the data, where the types start.
  std::vector<PackedPart>* parts_ = nullptr;
  std::size_t used_ = 0;
  int depth_ = 0;
};

PackedDivider::PackedDivider() = default;
PackedDivider::PackedDivider(PackedDivider&&) noexcept = default;
PackedDivider& PackedDivider::operator=(PackedDivider&&) noexcept = default;
PackedDivider::~PackedDivider() = default;

void PackedDivider::divide(Bytes value, PackedParts& parts) {
  if (!walker_) walker_ = std::make_unique<Walker>();
  walker_->divide(value, parts.parts_);
}

}  // namespace replay
