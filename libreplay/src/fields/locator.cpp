// The paths are followed in the packed state, which gives their offsets in it. A second walk then
// tells which memory is packed at those offsets.

#include "fields/locator.h"

#include "core/field_path.h"
#include "fields/access.h"

namespace replay::fields {
namespace {

class Locator {
 public:
  Locator(Packer& packer, const void* object) : packer_(packer), object_(object) {}

  FieldAddresses locate(const std::vector<std::string>& paths) {
    packer_.walk(object_, state_, [](const Packer::Visit&) {});
    const Schema schema = Schema::packed();
    StateWalker walker;
    const ValueNode root = walker.open({schema, state_});
    for (asked_ = 0; asked_ < paths.size(); ++asked_) want(root, paths[asked_]);

    Buffer unused;
    packer_.walk(object_, unused, [&](const Packer::Visit& visit) { observe(visit); });
    for (const auto& [node, index] : namesByNode_) result_.names[index] = namesOf(*node);
    for (Part& part : parts_) std::ranges::move(part.fields, std::back_inserter(result_.fields));
    return std::move(result_);
  }

 private:
  using Kind = Node::Kind;
  using Type = FieldAddress::Type;

  static constexpr std::size_t mostPartsOfPath = 2048;

  /// A value of the state that is wanted, without the values inside it.
  struct Part {
    std::size_t asked = 0;
    std::string path;
    std::optional<std::size_t> parent;  ///< An index into `parts_`, if that is wanted too.
    const Node* sequence = nullptr;     ///< Set once the value has turned out to be one.
    std::vector<FieldAddress> fields;
  };

  void want(const ValueNode& root, const std::string& path) {
    std::optional<ValueNode> value = FieldPath(path).nodeIn(root);
    const std::string parentPath(parentPathOf(path));
    std::optional<ValueNode> parent = FieldPath(parentPath).nodeIn(root);
    // A case's name takes no bytes, and stands for its object's tag.
    const bool isName = value && value->packedBytes().empty();
    const bool isScalar = value && ValueNode(*value).shape() == ValueNode::Shape::Scalar;
    partsLeft_ = mostPartsOfPath;
    std::optional<std::size_t> parentPart;
    if (parent && (isName || !isScalar))
      parentPart = wantAlone(*parent, isName ? path : parentPath, std::nullopt);
    if (value) wantWhole(*value, path, parentPart);
  }

  void wantWhole(ValueNode value, const std::string& path, std::optional<std::size_t> parent) {
    const std::size_t part = wantAlone(value, path, parent);
    std::size_t index = 0;
    for (ValueNode::Children child = value.children(); partsLeft_ > 0 && child.next(); ++index) {
      --partsLeft_;
      wantWhole(child.value(), childPathOf(path, value, child, index), part);
    }
  }

  /// Returns the index of the new part.
  std::size_t wantAlone(ValueNode value, const std::string& path,
                        std::optional<std::size_t> parent) {
    const std::size_t part = parts_.size();
    parts_.push_back({asked_, path, parent});
    const Bytes bytes = value.packedBytes();
    if (bytes.empty()) return part;
    const std::uint8_t* end = bytes.data() + bytes.size();
    ValueNode::Children child = value.children();
    if (child.next() && child.value().packedBytes().data() != nullptr)
      end = child.value().packedBytes().data();
    const std::size_t start = bytes.data() - state_.data();
    // What a value has before its children is a few flags, tags and counts.
    const auto length = std::min<std::size_t>(end - bytes.data(), 32);
    if (parent) childrenAt_.emplace(start, part);
    for (std::size_t offset = 0; offset < length; ++offset) partsAt_.emplace(start + offset, part);
    return part;
  }

  void observe(const Packer::Visit& visit) {
    const auto& wanted = visit.element != nullptr ? childrenAt_ : partsAt_;
    for (auto [each, end] = wanted.equal_range(visit.offset); each != end; ++each) {
      part_ = &parts_[each->second];
      if (visit.element == nullptr) {
        // After a map's count comes its first key.
        if (part_->sequence == nullptr) addValue(visit.node, visit.at);
      } else if (parts_[*part_->parent].sequence == &visit.node) {
        addHolder(visit.node, visit.at, visit.element);
      }
    }
  }

  FieldAddress& add(const void* address, std::size_t size, Type type) {
    return part_->fields.emplace_back(FieldAddress{
        part_->asked, part_->path, reinterpret_cast<std::uintptr_t>(address), size, type});
  }
  FieldAddress& addPointer(const void* address) {
    return add(address, sizeof(void*), Type::Pointer);
  }

  void addValue(const Node& node, Address at) {
    if (at == nullptr) {
      if (node.kind < Kind::Accessor && node.kind != Kind::ClassCheck &&
          node.kind != Kind::Constant)
        add(nullptr, 0, Type::Unsigned);
      return;
    }
    switch (node.kind) {
      case Kind::Bool:
      case Kind::Integer:
      case Kind::Bits:
        return addInteger(node, at, node);
      case Kind::Real:
        return void(add(at, node.size, Type::Float));
      case Kind::Function:
      case Kind::Reference:
        return void(addPointer(at).names = namesFor(node));
      case Kind::TableIndex:
        return printAsIndex(addPointer(at), node.line->table, node.line->table_stride,
                            node.line->table_length);
      case Kind::Chars:
        return void(add(at, node.size, Type::Text));
      case Kind::CString:
      case Kind::String:
        return addText(node, at);
      case Kind::Optional:
        if (node.size == sizeof(void*) && pointerAt(at) == objectOf(node, at)) addPointer(at);
        return;
      case Kind::Variant:
        return addInteger(*node.tagMember.node, node.tagMember.place.in(at), node);
      case Kind::Sequence:
        if (node.isFixedArray()) return;
        part_->sequence = &node;
        return addCount(node, at);
      default:
        return;
    }
  }

  /// `named` is the node that has the names of its values. An integer behind a getter adds nothing.
  void addInteger(const Node& node, Address at, const Node& named) {
    if (node.kind == Kind::Bool) return void(add(at, 1, Type::Bool));
    if (node.kind == Kind::Integer) {
      add(at, node.size, node.isSigned ? Type::Signed : Type::Unsigned);
    } else if (node.kind == Kind::Bits) {
      const std::size_t shift = node.firstBit % 8;
      FieldAddress& field =
          add(at + node.firstBit / 8, std::min<std::size_t>((shift + node.bitCount + 7) / 8, 8),
              Type::Unsigned);
      field.firstBit = shift;
      field.bitCount = node.bitCount;
      field.hasSignedBits = node.isSigned;
    } else {
      return;
    }
    if (named.kind == Kind::Variant || named.line->names != nullptr)
      part_->fields.back().names = namesFor(named);
  }

  void addText(const Node& node, Address at) {
    if (node.kind == Kind::CString) {
      FieldAddress& pointer = addPointer(at);
      if (pointerAt(at) == nullptr) return;
      pointer.names = result_.names.size();
      result_.names.push_back({{std::to_string(loadLittle<std::uintptr_t>(at)),
                                JsonWriter().exactText(textAt(node, at)).text()}});
    }
    const std::string_view text = textAt(node, at);
    if (text.data() != nullptr) add(text.data(), text.size() + 1, Type::Text);
  }

  static void printAsIndex(FieldAddress& pointer, const void* table, std::size_t stride,
                           std::size_t length) {
    pointer.table = reinterpret_cast<std::uintptr_t>(table);
    pointer.stride = stride;
    pointer.length = length;
  }

  void addCount(const Node& sequence, Address at) {
    const replay_line& line = *sequence.line;
    if (sequence.count)
      return addInteger(*sequence.count.node, sequence.count.place.in(at), *sequence.count.node);
    if (line.shape == REPLAY_SHAPE_LIST) {
      // A list mostly grows at one of its ends.
      addPointer(linkTo(sequence, at, nullptr));
      return void(addPointer(firstLinkOf(sequence, at)));
    }
    if (line.container == nullptr) return;
    // A C++ container keeps either its count or a pointer to its end.
    std::size_t count = 0;
    forEachElement(sequence, at, [&](Address) { ++count; });
    const std::size_t stride = sequence.element->size;
    const Address first = sequence.isContiguous() ? extentOf(sequence, at).first : nullptr;
    if (first == at) return;
    for (std::size_t offset = 0; offset + sizeof count <= line.size; offset += sizeof count) {
      const Address word = at + offset;
      if (sequence.isContiguous() && pointerAt(word) == first + count * stride) {
        constexpr std::size_t mostGrowth = 1024;
        printAsIndex(addPointer(word), first, stride, count + mostGrowth);
      } else if (count != 0 && loadLittle<std::size_t>(word) == count) {
        add(word, sizeof count, Type::Unsigned);
      }
    }
  }

  static Address firstLinkOf(const Node& list, Address at) {
    return list.place.in(at) + (list.line->has_sentinel != 0 ? list.line->next->offset : 0);
  }

  /// The link that points to `element`, or the last one if that is not in the list.
  static Address linkTo(const Node& list, Address at, Address element) {
    Address link = firstLinkOf(list, at);
    bool isFound = false;
    forEachLink(list, at, [&](Address each) {
      isFound = isFound || each == element;
      if (!isFound) link = each + list.line->link + list.line->next->offset;
    });
    return link;
  }

  /// Adds what makes `element` a part of its sequence.
  void addHolder(const Node& sequence, Address at, Address element) {
    if (sequence.line->shape == REPLAY_SHAPE_LIST)
      addPointer(linkTo(sequence, at, element)).path = parts_[*part_->parent].path;
    if (!sequence.live) return;
    if (sequence.element->kind == Kind::Optional) element = objectOf(*sequence.element, element);
    addInteger(*sequence.live.node, sequence.live.place.in(element), *sequence.live.node);
  }

  /// The names are filled in after the walk, when all targets of references are known.
  std::size_t namesFor(const Node& node) {
    const auto [entry, isNew] = namesByNode_.try_emplace(&node, result_.names.size());
    if (isNew) result_.names.emplace_back();
    return entry->second;
  }

  [[nodiscard]] FieldAddresses::Names namesOf(const Node& node) const {
    FieldAddresses::Names names;
    const auto digitsOf = [](auto pointer) {
      return std::to_string(reinterpret_cast<std::uintptr_t>(pointer));
    };
    const auto quoted = [](std::string_view text) { return JsonWriter().value(text).text(); };
    if (node.kind == Kind::Reference) {
      for (const TargetIndex::Entry& target : packer_.targets()[node.target].entries())
        names.emplace(digitsOf(target.object), std::to_string(target.number));
    } else if (node.kind == Kind::Variant) {
      for (const Case& each : node.cases)
        names.emplace(std::to_string(each.value), quoted(each.name));
    } else {
      for (const replay_name* each = node.line->names; each->name != nullptr; ++each) {
        names.emplace(
            node.kind == Kind::Function ? digitsOf(each->function) : std::to_string(each->value),
            quoted(each->name));
      }
    }
    return names;
  }

  Packer& packer_;
  const void* object_;
  Buffer state_;
  std::vector<Part> parts_;
  /// Indices into `parts_`, by the offsets in the packed state that are theirs.
  std::multimap<std::size_t, std::size_t> partsAt_;
  std::multimap<std::size_t, std::size_t> childrenAt_;
  std::map<const Node*, std::size_t> namesByNode_;
  FieldAddresses result_;
  std::size_t asked_ = 0;
  std::size_t partsLeft_ = 0;
  Part* part_ = nullptr;  // The one that is being observed.
};

}  // namespace

FieldAddresses locate(Packer& packer, const void* object, const std::vector<std::string>& paths) {
  return Locator(packer, object).locate(paths);
}

}  // namespace replay::fields
