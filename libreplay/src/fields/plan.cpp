#include "fields/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "replay/error.h"

namespace replay::fields {
namespace {

using Kind = Node::Kind;

template <typename Entry>
std::span<const Entry> untilNullName(const Entry* first) {
  std::size_t count = 0;
  while (first != nullptr && first[count].name != nullptr) ++count;
  return {first, count};
}

bool isCase(const replay_line& line) {
  return line.role == REPLAY_ROLE_CASE || line.role == REPLAY_ROLE_SUBTYPE;
}

bool addsFields(const replay_line& line) { return line.type != nullptr || line.element != nullptr; }

bool isInteger(const Node& node) {
  if (node.kind == Kind::Accessor) return isInteger(*node.element);
  return node.kind == Kind::Integer || node.kind == Kind::Bool || node.kind == Kind::Bits;
}

/// A member such as `position.x` becomes `position_x`, since a dot would end its name in a path.
std::string shownNameOf(const replay_line& line) {
  if (line.as != nullptr) return line.as;
  std::string name = line.name;
  if (line.owner != nullptr || line.global != nullptr) std::ranges::replace(name, '.', '_');
  return name;
}

Place placeOf(const replay_line& line) {
  return {line.offset, static_cast<Address>(const_cast<void*>(line.global))};
}

bool hasBase(const replay_type& type, const replay_type* base, int depth = 0) {
  return depth < mostRowLevels &&
         std::ranges::any_of(untilNullName(type.lines), [&](const replay_line& line) {
           return line.role == REPLAY_ROLE_BASE && line.type != nullptr &&
                  (line.type == base || hasBase(*line.type, base, depth + 1));
         });
}

class PlanCompiler {
 public:
  explicit PlanCompiler(Plan& plan) : plan_(plan) {}

  void compile(const replay_type* type) {
    root_ = type;
    plan_.root = typeNode(type, Use::Whole);
    for (Node& node : plan_.nodes) {
      if (node.kind == Kind::Struct) finishStruct(node);
    }
    for (Node& node : plan_.nodes) {
      if (node.kind == Kind::Reference)
        node.packedSize = plan_.targets[node.target].hasId() ? 8 : 4;
      if (node.kind == Kind::Sequence) listPositioned(*node.element, node.positioned, 0);
    }
  }

 private:
  /// A type's cases apply only where it is the whole object.
  enum class Use : std::uint8_t { Whole, AsBase, InCase };

  [[noreturn]] void refuse(std::string_view problem) const {
    throw Error(ErrorCode::BadInput, fmt::format("the description{}{} is wrong: {}",
                                                 where_.empty() ? "" : " of ", where_, problem));
  }
  void require(bool isRight, std::string_view problem) const {
    if (!isRight) refuse(problem);
  }

  Node& add(Kind kind, const replay_line* line) {
    Node& node = plan_.nodes.emplace_back();
    node.kind = kind;
    node.line = line;
    node.name = where_;
    if (line != nullptr) node.size = line->size;
    return node;
  }

  /// Runs `work` with the line named in any error. A C++ type has no name, so its path serves.
  template <typename Work>
  void within(const replay_type& type, const replay_line& line, Work work) {
    const std::string outer = where_;
    if (type.name != nullptr) where_ = type.name;
    if (line.name[0] != '\0') where_ += (where_.empty() ? "" : ".") + std::string(line.name);
    work();
    where_ = outer;
  }

  const Node* typeNode(const replay_type* type, Use use) {
    require(type != nullptr, "it is null, or points to a type that is not described");
    require(type->lines != nullptr, "it has a type that is declared but never described");
    require(type->abi_version == REPLAY_ABI_VERSION,
            "it was built with another version of <replay/fields.h>; build it again");
    const std::span lines = untilNullName(type->lines);
    const auto tag = std::ranges::find(lines, REPLAY_ROLE_TAG, &replay_line::role);
    if (tag == lines.end() && use == Use::InCase) use = Use::AsBase;
    if (const auto known = types_.find({type, use}); known != types_.end()) return known->second;

    if (lines.size() == 1 && lines[0].role == REPLAY_ROLE_WHOLE) return lineNode(lines[0], *type);
    const bool hasCases = std::ranges::any_of(lines, isCase);
    Node& node = add(use == Use::Whole && hasCases ? Kind::Variant : Kind::Struct, nullptr);
    types_[{type, use}] = &node;
    node.type = type;
    node.size = type->size;
    node.hasConstructor = type->has_constructor != 0;
    if (type->name != nullptr) node.name = type->name;
    for (const replay_line& line : lines) {
      within(*type, line, [&] {
        checkPlace(line, *type, lines);
        require(line.role != REPLAY_ROLE_TAG || &line == &*tag, "a struct has one tag at most");
        require(!isCase(line) || tag != lines.end(), "a case needs a tag");
        if (node.kind == Kind::Struct) addMember(node, line, use);
      });
    }
    if (node.kind == Kind::Variant) addCases(node, *tag, lines);
    return &node;
  }

  void addMember(Node& node, const replay_line& line, Use use) {
    if (isCase(line)) {
      require(use == Use::InCase || line.role == REPLAY_ROLE_SUBTYPE || !addsFields(line),
              "a struct with a union cannot be a base or a case; make it a field");
      return;
    }
    const bool isTag = line.role == REPLAY_ROLE_TAG;
    if (isTag && use == Use::InCase) return;
    if (isTag && line.is_derived != 0) {
      if (use != Use::Whole) return;
      Node& check = add(Kind::ClassCheck, &line);
      check.tagMember = memberFor(line, *node.type);
      node.members.push_back({"", {}, &check, true});
      return;
    }
    node.members.push_back(memberFor(line, *node.type));
    require(line.role == REPLAY_ROLE_BASE || !node.members.back().name.empty(),
            "a field needs a name");
  }

  void addCases(Node& node, const replay_line& tag, std::span<const replay_line> lines) {
    const replay_type& type = *node.type;
    within(type, tag, [&] { node.tagMember = integerFor(&tag, type, "a tag"); });
    for (const replay_line& line : lines) {
      if (!isCase(line)) continue;
      within(type, line, [&] {
        Case added{line.as != nullptr ? line.as : line.name, line.tag, &line};
        for (const Case& other : node.cases) {
          require(other.name != added.name && other.value != added.value,
                  "another case has the same name or value");
        }
        Node& name = add(Kind::Constant, &line);
        name.name = added.name;
        Node& row = add(Kind::Struct, nullptr);
        row.members.push_back({node.tagMember.name, {}, &name, true});
        const bool includesBase = added.isSubtype() && hasBase(*line.type, &type);
        if (!includesBase) row.members.push_back({"", {}, typeNode(&type, Use::InCase)});
        if (addsFields(line)) {
          added.own = added.isSubtype() ? subtypeNode(line, type) : lineNode(line, type);
          row.members.push_back({"", placeOf(line), added.own});
        }
        row.name = where_;
        added.row = &row;
        node.cases.push_back(std::move(added));
      });
    }
  }

  /// A subtype's copy of its base must not show the tag, which the case's name stands for.
  const Node* subtypeNode(const replay_line& line, const replay_type& base) {
    require(line.size >= base.size, "a subtype must begin with the struct that has the tag");
    for (const replay_line& inner : untilNullName(line.type->lines)) {
      require(inner.role != REPLAY_ROLE_TAG || inner.is_derived != 0,
              "a subtype cannot have a tag of its own; list every subtype in the base");
    }
    return withoutTagOf(base, *typeNode(line.type, Use::AsBase), line.type);
  }
  const Node* withoutTagOf(const replay_type& base, const Node& node, const replay_type* type) {
    if (type == &base) return typeNode(&base, Use::InCase);
    if (!hasBase(*type, &base)) return &node;
    // `node` may still be under construction, so its members are made again.
    Node& copy = add(Kind::Struct, nullptr);
    copy.type = type;
    copy.size = node.size;
    copy.name = node.name;
    copy.hasConstructor = node.hasConstructor;
    for (const replay_line& line : untilNullName(type->lines)) {
      within(*type, line, [&] {
        addMember(copy, line, Use::AsBase);
        if (line.role == REPLAY_ROLE_BASE && line.shape == REPLAY_SHAPE_VALUE)
          copy.members.back().node = withoutTagOf(base, *copy.members.back().node, line.type);
      });
    }
    return &copy;
  }

  void checkOwner(const replay_line& line, const replay_type& type) const {
    if (line.owner != nullptr && type.name != nullptr && std::string_view(line.owner) != type.name)
      refuse(fmt::format("a line names the struct {}, where {} is needed", line.owner, type.name));
    if (line.global != nullptr || line.role == REPLAY_ROLE_SUBTYPE) return;
    const auto offset = static_cast<std::size_t>(line.offset);
    require(offset <= type.size && line.extent <= type.size - offset,
            "the field lies outside its struct");
  }

  void checkPlace(const replay_line& line, const replay_type& type,
                  std::span<const replay_line> lines) const {
    checkOwner(line, type);
    // A load could turn an integer into a pointer that shares its bytes.
    const auto isStored = [](const replay_line& each) {
      return each.global == nullptr && each.is_derived == 0 && each.extent != 0;
    };
    const auto isInUnion = [](const replay_line& each) {
      return isCase(each) || each.role == REPLAY_ROLE_TAG;
    };
    for (const replay_line& other : lines.first(&line - lines.data())) {
      if (!isStored(line) || !isStored(other) || (isInUnion(line) && isInUnion(other))) continue;
      if (std::cmp_less(line.offset - other.offset, other.extent) &&
          std::cmp_less(other.offset - line.offset, line.extent)) {
        refuse(fmt::format("it shares bytes with \"{}\"; keep one, or mark one as derived",
                           other.name));
      }
    }
  }

  Member memberFor(const replay_line& line, const replay_type& owner) {
    Member member{line.role == REPLAY_ROLE_BASE ? "" : shownNameOf(line), placeOf(line),
                  lineNode(line, owner), line.is_derived != 0};
    if (findsItsOwnPlace(line)) member.place = {};
    return member;
  }
  static bool findsItsOwnPlace(const replay_line& line) {
    return line.shape == REPLAY_SHAPE_ARRAY || line.shape == REPLAY_SHAPE_SPAN ||
           line.shape == REPLAY_SHAPE_LIST;
  }

  Member integerFor(const replay_line* line, const replay_type& owner, std::string_view purpose) {
    if (line == nullptr) return {};
    checkOwner(*line, owner);
    Member member = memberFor(*line, owner);
    if (!isInteger(*member.node)) refuse(fmt::format("{} must be an integer", purpose));
    return member;
  }

  const Node* lineNode(const replay_line& line, const replay_type& owner) {
    const bool isSequence = findsItsOwnPlace(line) || line.shape == REPLAY_SHAPE_EACH ||
                            line.shape == REPLAY_SHAPE_SEQUENCE || line.shape == REPLAY_SHAPE_MAP;
    if (isSequence) return sequenceNode(line, owner);
    require(line.count == nullptr && line.capacity == nullptr && line.live == nullptr,
            "only an array, a span or a list can have a count or dead elements");
    switch (line.shape) {
      case REPLAY_SHAPE_VALUE:
        return valueNode(line);
      case REPLAY_SHAPE_BITS:
        return bitsNode(line);
      case REPLAY_SHAPE_STRING: {
        Node& node = add(Kind::String, &line);
        node.hasConstructor = true;
        return &node;
      }
      case REPLAY_SHAPE_GETTER:
      case REPLAY_SHAPE_COPY:
      case REPLAY_SHAPE_ACCESSOR:
      case REPLAY_SHAPE_OPTIONAL: {
        require(line.get != nullptr || line.container != nullptr, "its getter is null");
        Node& node =
            add(line.shape == REPLAY_SHAPE_OPTIONAL ? Kind::Optional : Kind::Accessor, &line);
        node.hasConstructor = line.shape == REPLAY_SHAPE_OPTIONAL;
        node.element = elementNode(line, owner);
        return &node;
      }
      default:
        refuse("its shape is not known");
    }
  }

  const Node* elementNode(const replay_line& line, const replay_type& owner) {
    if (line.element == nullptr) return valueNode(line);
    // A std::variant's alternative adds its fields to those of the case.
    if (isCase(line)) return typeNode(line.element->type, Use::AsBase);
    return lineNode(*line.element, owner);
  }

  const Node* sequenceNode(const replay_line& line, const replay_type& owner) {
    Node& node = add(Kind::Sequence, &line);
    node.size = line.extent;
    node.length = line.length;
    if (findsItsOwnPlace(line)) node.place = placeOf(line);
    node.element =
        line.shape == REPLAY_SHAPE_MAP ? entryNode(node, owner) : elementNode(line, owner);
    node.hasConstructor = line.container != nullptr || node.element->hasConstructor;
    if (line.columns != 0) {
      require(line.count == nullptr && line.live == nullptr, "a grid has no count or dead slots");
      Node& inner = add(Kind::Sequence, &line);
      inner.length = line.columns;
      inner.element = std::exchange(node.element, &inner);
      inner.size = line.columns * line.size;
    }
    node.count = integerFor(line.count, owner, "a count");
    node.capacity = integerFor(line.capacity, owner, "a capacity");
    for (const Member& each : {node.count, node.capacity}) {
      if (!each) continue;
      require(each.node->kind == Kind::Integer, "a count must be a plain integer member");
      require(line.shape == REPLAY_SHAPE_ARRAY || line.shape == REPLAY_SHAPE_SPAN,
              "only an array or a span can have a count");
      if (each.place.global != nullptr && &owner != root_) plan_.fixedCounts.push_back(each);
    }
    if (line.live != nullptr) {
      const Node& object =
          node.element->kind == Kind::Optional ? *node.element->element : *node.element;
      require(object.type != nullptr, "only a struct can be live or dead");
      node.live = integerFor(line.live, *object.type, "what tells a live element");
    }
    checkSequence(node);
    return &node;
  }

  void checkSequence(const Node& node) const {
    const replay_line& line = *node.line;
    if (line.shape == REPLAY_SHAPE_ARRAY) {
      require(node.element->size != 0 && node.length <= line.extent / node.element->size,
              "the array lies outside its field");
    }
    if (line.shape == REPLAY_SHAPE_SPAN)
      require(node.count || node.length != 0, "a span needs a count or a length");
    if (line.shape == REPLAY_SHAPE_LIST) {
      require(line.next != nullptr && line.next->kind == REPLAY_KIND_POINTER,
              "a list's link must be a pointer");
    }
    if (line.shape == REPLAY_SHAPE_EACH)
      require(line.each != nullptr || line.container != nullptr, "its function is null");
    if (node.isContiguous() || line.shape == REPLAY_SHAPE_SEQUENCE)
      refuseSubtypesByValue(*node.element);
  }

  /// Reading a subtype where only its base has room would pass the end of that.
  void refuseSubtypesByValue(const Node& node) const {
    if (node.kind != Kind::Variant) return;
    const std::span lines = untilNullName(node.type->lines);
    // An object of a C++ class knows that it is no subclass.
    if (std::ranges::find(lines, REPLAY_ROLE_TAG, &replay_line::role)->is_derived != 0) return;
    for (const replay_line& line : lines) {
      require(line.role != REPLAY_ROLE_SUBTYPE || line.size <= node.size,
              "a struct that has subtypes must be reached through a pointer");
    }
  }

  const Node* entryNode(Node& map, const replay_type& owner) {
    const replay_line& line = *map.line;
    if (line.element == nullptr) return lineNode(*line.key, owner);
    Node& entry = add(Kind::Struct, nullptr);
    entry.members = {memberFor(*line.key, owner), memberFor(*line.element, owner)};
    entry.members[0].name = "key";
    entry.members[1].name = "value";
    entry.size = line.element->offset + line.element->extent;
    const Kind key = entry.members[0].node->kind;
    map.isMap = key == Kind::Integer || key == Kind::Bool || key == Kind::String;
    return &entry;
  }

  const Node* bitsNode(const replay_line& line) {
    Node& node = add(Kind::Bits, &line);
    const auto* mask = static_cast<const std::uint8_t*>(line.mask);
    for (std::size_t bit = 0; mask != nullptr && bit < line.size * 8; ++bit) {
      if ((mask[bit / 8] >> bit % 8 & 1) == 0) continue;
      if (node.bitCount++ == 0) node.firstBit = bit;
      require(bit == node.firstBit + node.bitCount - 1, "it is no bit-field");
    }
    require(node.bitCount >= 1 && node.bitCount <= 64, "it is no bit-field");
    node.packedSize = std::bit_ceil((node.bitCount + 7) / 8);
    node.isSigned = line.is_signed != 0;
    checkNames(line, false);
    return &node;
  }

  void checkNames(const replay_line& line, bool areFunctions) const {
    std::set<std::string_view> names;
    std::set<std::uint32_t> numbers;
    for (const replay_name& each : untilNullName(line.names)) {
      require((each.function != nullptr) == areFunctions,
              "its names must be of functions for a pointer, and of values for an integer");
      const bool isNew = names.insert(each.name).second &&
                         (!areFunctions || numbers.insert(numberFor(each.name)).second);
      if (!isNew) refuse(fmt::format("the name \"{}\" is repeated", each.name));
    }
  }

  const Node* valueNode(const replay_line& line) {
    const bool pointsElsewhere = line.table != nullptr || line.target != nullptr;
    if (line.kind == REPLAY_KIND_OTHER ||
        (line.kind == REPLAY_KIND_C_STRING && line.table != nullptr))
      return pointerNode(line);
    require(!pointsElsewhere, "only a plain pointer can have a target or a table");
    switch (line.kind) {
      case REPLAY_KIND_CHARS:
        return &add(Kind::Chars, &line);
      case REPLAY_KIND_C_STRING:
        require(line.size == sizeof(void*), "it is no pointer");
        return &add(Kind::CString, &line);
      case REPLAY_KIND_OBJECT:
        return objectNode(line);
      case REPLAY_KIND_POINTER: {
        require(line.size == sizeof(void*), "it is no pointer");
        Node& node = add(Kind::Optional, &line);
        node.element = typeNode(line.type, Use::Whole);
        return &node;
      }
      default:
        return numberNode(line);
    }
  }

  const Node* objectNode(const replay_line& line) {
    const bool isInline = line.role == REPLAY_ROLE_BASE || line.role == REPLAY_ROLE_CASE;
    const Node* node = typeNode(line.type, isInline ? Use::AsBase : Use::Whole);
    require(line.shape == REPLAY_SHAPE_EACH || line.type->size == 0 || line.type->size == line.size,
            "its size is not that of its type");
    if (line.shape == REPLAY_SHAPE_COPY || (line.shape == REPLAY_SHAPE_VALUE && line.name[0] != 0))
      refuseSubtypesByValue(*node);
    return node;
  }

  const Node* numberNode(const replay_line& line) {
    const int kind = line.kind;
    require(kind >= REPLAY_KIND_BOOL && kind <= REPLAY_KIND_REAL, "its kind is not known");
    Node& node = add(kind == REPLAY_KIND_BOOL   ? Kind::Bool
                     : kind == REPLAY_KIND_REAL ? Kind::Real
                                                : Kind::Integer,
                     &line);
    require(std::has_single_bit(line.size) && line.size <= (node.kind == Kind::Bool ? 1 : 8) &&
                (node.kind != Kind::Real || line.size >= 4),
            "no number of its kind has this width");
    require(line.shape != REPLAY_SHAPE_VALUE || line.size <= line.extent,
            "the number lies outside its field");
    require(line.names == nullptr || node.kind == Kind::Integer, "only an integer can have names");
    checkNames(line, false);
    node.isSigned = kind == REPLAY_KIND_SIGNED || kind == REPLAY_KIND_LONG;
    node.packedSize = kind == REPLAY_KIND_LONG || kind == REPLAY_KIND_UNSIGNED_LONG ? 8 : line.size;
    return &node;
  }

  const Node* pointerNode(const replay_line& line) {
    require(line.size == sizeof(void*) &&
                (line.table != nullptr || line.target != nullptr || line.names != nullptr),
            root_->name == nullptr
                ? "it points to a type that has no describeFields; write one, or use span or table"
                : "it is no number or text; describe a struct with an _OF line, an array with "
                  "REPLAY_ARRAY, and a pointer with REPLAY_TARGET, REPLAY_SPAN or an _OF line");
    Node& node = add(line.table != nullptr    ? Kind::TableIndex
                     : line.target != nullptr ? Kind::Reference
                                              : Kind::Function,
                     &line);
    node.packedSize = 4;
    node.isSigned = node.kind != Kind::Function;
    if (node.kind == Kind::Function) checkNames(line, true);
    if (node.kind == Kind::TableIndex)
      require(line.table_stride != 0 && line.table_length != 0, "its table must be an array");
    if (node.kind == Kind::Reference) {
      const auto known = std::ranges::find(plan_.targets, line.target, &Target::type);
      node.target = known - plan_.targets.begin();
      if (known == plan_.targets.end())
        plan_.targets.push_back(
            {line.target, line.target->name != nullptr ? line.target->name : ""});
    }
    return &node;
  }

  void finishStruct(Node& node) {
    where_ = node.name;
    requireNoLoop(node, 0);
    std::vector<std::string_view> names;
    listNames(node, names);
    std::ranges::sort(names);
    if (const auto twice = std::ranges::adjacent_find(names); twice != names.end())
      refuse(fmt::format("the name \"{}\" is repeated; give one of them another", *twice));

    const auto target = std::ranges::find(plan_.targets, node.type, &Target::type);
    if (target == plan_.targets.end()) return;
    node.target = target - plan_.targets.begin();
    if (target->name.empty()) target->name = node.name;
    if (target->hasId() || !findId(node, target->pathToId)) return;
    const Node* id = target->pathToId.back().node;
    if (id->kind == Kind::Accessor) id = id->element;
    target->hasUnsignedId = !id->isSigned && id->packedSize == 8;
  }

  /// Only a wrong description has a struct inside itself, with no pointer or list between.
  void requireNoLoop(const Node& node, int depth) const {
    require(depth < mostRowLevels, "it contains itself, or its structs nest too deep");
    for (const Member& member : node.members) requireNoLoop(*member.node, depth + 1);
    for (const Case& each : node.cases) requireNoLoop(*each.row, depth + 1);
    if (node.kind == Kind::Accessor || (node.kind == Kind::Sequence && node.isFixedArray()))
      requireNoLoop(*node.element, depth + 1);
  }

  static bool findId(const Node& node, std::vector<Member>& path) {
    if (node.kind == Kind::Accessor) return findId(*node.element, path);
    for (const Member& member : node.members) {
      path.push_back(member);
      if (member.name.empty() ? findId(*member.node, path)
                              : member.name == "id" && isInteger(*member.node))
        return true;
      path.pop_back();
    }
    return false;
  }

  void listPositioned(const Node& node, std::vector<std::size_t>& targets, int depth) const {
    if (depth > mostRowLevels) return;
    if (node.kind == Kind::Optional) listPositioned(*node.element, targets, depth + 1);
    for (const Case& each : node.cases) listPositioned(*each.row, targets, depth + 1);
    for (const Member& member : node.members) {
      if (member.name.empty()) listPositioned(*member.node, targets, depth + 1);
    }
    if (node.kind == Kind::Struct && node.target != Node::noTarget &&
        !plan_.targets[node.target].hasId() &&
        std::ranges::find(targets, node.target) == targets.end())
      targets.push_back(node.target);
  }

  Plan& plan_;
  const replay_type* root_ = nullptr;
  std::map<std::pair<const replay_type*, Use>, const Node*> types_;
  std::string where_;
};

}  // namespace

void listNames(const Node& node, std::vector<std::string_view>& names) {
  if (node.kind == Node::Kind::Accessor) listNames(*node.element, names);
  for (const Member& member : node.members) {
    member.name.empty() ? listNames(*member.node, names) : names.push_back(member.name);
  }
}

Plan::Plan(const replay_type* type) {
  PlanCompiler(*this).compile(type);
  layOut(*this);
  types = assignTags(*this);
}

}  // namespace replay::fields
