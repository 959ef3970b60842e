// The JSON may come from anyone. So it never decides alone how much memory is written: counts and
// tags change only together with what they describe.

#include "fields/loader.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "core/packed.h"
#include "core/text.h"
#include "fields/access.h"
#include "fields/ownership.h"
#include "fields/scalars.h"
#include "replay/error.h"

namespace replay::fields {
namespace {

using ObjectsByNumber = std::unordered_map<std::int64_t, Address>;

/// One walk through the JSON and the object together.
class Loader {
 public:
  enum class Pass : std::uint8_t {
    Check,  ///< It finds faults, and writes nothing.
    Write,  ///< It writes all but references, which it sets to null.
    Link,   ///< It sets the references.
  };

  Loader(const Plan& plan, Pass pass, std::vector<ObjectsByNumber> targets = {})
      : plan_(plan), pass_(pass), targets_(std::move(targets)) {}

  void run(const Json& json, Address object) {
    for (const Member& count : plan_.fixedCounts)
      guard(json, count, nullptr, integerIn(count, nullptr));
    read(*plan_.root, json, object);
  }

 private:
  using Kind = Node::Kind;

  /// Bytes that say how other memory is laid out. A field that shows them cannot change them.
  struct Guard {
    Address first;
    std::size_t size;
    std::int64_t value;
  };

  /// How an array or a span with a count changes.
  struct Resizing {
    const Node* sequence;
    std::size_t before;
    std::size_t after;
    bool isMoved;  ///< A span gets new memory.
  };

  [[nodiscard]] bool isWriting() const { return pass_ == Pass::Write; }

  [[noreturn]] static void refuse(const Json& json, std::string_view reason) {
    json.fail(fmt::format("it cannot be loaded, since {}", reason));
  }
  [[noreturn]] static void refuseToAllocate(const Json& json) {
    refuse(json,
           "that needs other memory than it has, and its description gives no way to "
           "allocate any");
  }

  void read(const Node& node, const Json& json, Address at) {
    switch (node.kind) {
      case Kind::Struct:
        requireKnownKeys(node, json);
        return readMembers(node, json, at);
      case Kind::Variant:
        return readVariant(node, json, at);
      case Kind::Accessor:
        return throughAccessor(node, json, at,
                               [&](Address value) { read(*node.element, json, value); });
      case Kind::Optional:
        return readOptional(node, json, at);
      case Kind::Sequence:
        return readSequence(node, json, at, nullptr);
      case Kind::Reference:
        return storePointer(at, targetFrom(json, node));
      default:
        if (pass_ != Pass::Link) readLeaf(node, json, at);
    }
  }

  void readLeaf(const Node& node, const Json& json, Address at) {
    if (node.kind == Kind::Function) return storePointer(at, functionFrom(json, node));
    if (node.kind == Kind::TableIndex) return storePointer(at, tableElementFrom(json, node));
    if (node.kind >= Kind::Chars) return readText(node, json, at);
    const std::int64_t bits = bitsFrom(json, node);
    const bool isBits = node.kind == Kind::Bits;
    const Address first = isBits ? at + node.firstBit / 8 : at;
    const std::size_t size = isBits ? (node.firstBit % 8 + node.bitCount + 7) / 8 : node.size;
    if (!isGuarded(json, first, size, bits) && isWriting()) storeInteger(node, at, bits);
  }

  /// Fails if the bytes are guarded, unless `value` is what they will have anyway.
  bool isGuarded(const Json& json, Address first, std::size_t size, std::int64_t value) const {
    const auto found = guardOver(first, size);
    if (found == guards_.end()) return false;
    if (found->first == first && found->size == size && found->value == value) return true;
    json.fail(fmt::format("it disagrees with another field, by which a count or a tag is {}",
                          found->value));
  }
  [[nodiscard]] std::vector<Guard>::const_iterator guardOver(Address first,
                                                             std::size_t size) const {
    return std::ranges::find_if(guards_, [&](const Guard& each) {
      return std::less()(first, each.first + each.size) && std::less()(each.first, first + size);
    });
  }
  void guard(const Json& json, const Member& member, Address object, std::int64_t value) {
    const Address at = member.place.in(object);
    isGuarded(json, at, member.node->size, value);
    guards_.push_back({at, member.node->size, value});
  }

  /// A list's links are left as they are, even if a field shows one.
  template <typename Pointer>
  void storePointer(Address at, Pointer pointer) {
    if (pass_ != Pass::Check && guardOver(at, sizeof pointer) == guards_.end())
      storeLittle(at, pointer);
  }

  Address targetFrom(const Json& json, const Node& node) const {
    if (json.is(Json::Type::Null)) return nullptr;
    const Target& target = plan_.targets[node.target];
    const std::int64_t number = target.hasUnsignedId
                                    ? static_cast<std::int64_t>(json.asInteger<std::uint64_t>())
                                    : json.asInteger<std::int64_t>();
    if (pass_ != Pass::Link) return nullptr;
    const auto found = targets_[node.target].find(number);
    if (found != targets_[node.target].end()) return found->second;
    json.fail(fmt::format("no object that it may refer to has the {} {}",
                          target.hasId() ? "id" : "position", json.raw()));
  }

  void readText(const Node& node, const Json& json, Address at) {
    const replay_line& line = *node.line;
    const bool isNull = node.kind == Kind::CString && json.is(Json::Type::Null);
    const bool wasNull = node.kind == Kind::CString && pointerAt(at) == nullptr;
    const std::string text = isNull ? "" : json.asExactText();
    if (node.kind == Kind::String) {
      if (line.container->reset == nullptr) refuse(json, "it does not own its characters");
      if (!isWriting()) return;
      line.container->reset(at, text.size());
      return void(text.copy(const_cast<char*>(textAt(node, at).data()), text.size()));
    }
    if (isNull == wasNull && (isNull || textAt(node, at) == text)) return;
    if (text.find('\0') != std::string::npos) json.fail("a C string cannot hold a zero byte");
    if (node.kind == Kind::Chars) {
      // A game is likely to read its text up to a zero.
      const std::size_t room = line.takes_any_value != 0 ? node.size : node.size - 1;
      if (text.size() > room) {
        json.fail(fmt::format(
            "it has {} bytes, and there is room for {}{}", text.size(), room,
            text.size() == node.size ? "; if it needs no zero, describe it as unterminated" : ""));
      }
      if (guardOver(at, node.size) != guards_.end()) refuse(json, "it overlaps a count or a tag");
      if (isWriting()) std::strncpy(reinterpret_cast<char*>(at), text.c_str(), node.size);
      return;
    }
    if (line.allocate == nullptr) refuseToAllocate(json);
    if (!isWriting()) return;
    const Address copy = allocate(line, isNull ? 0 : text.size() + 1, 1);
    std::ranges::copy(text, copy);
    release(node, at);
    storeLittle(at, copy);
  }

  template <typename Work>
  void throughAccessor(const Node& node, const Json& json, Address at, Work work) {
    const replay_line& line = *node.line;
    if (line.container != nullptr ? line.container->edit == nullptr : line.set == nullptr)
      refuse(json, "it has a getter and no setter; give it one, or mark it as derived");
    if (isImagined_) return imagine(*node.element, work);
    withValue(node, at, pass_ != Pass::Check, work);
  }

  /// The check has no new object yet, so it looks at zeros, and calls no function of the game.
  template <typename Work>
  void imagine(const Node& node, Work work) {
    if (pass_ != Pass::Check) return;
    std::size_t reach = std::max<std::size_t>(node.size, 1);
    for (const Case& each : node.cases) reach = std::max(reach, each.line->size);
    // A C++ subclass may begin before its base.
    Buffer zeros(2 * reach);
    const bool wasImagined = std::exchange(isImagined_, true);
    work(zeros.data() + reach);
    isImagined_ = wasImagined;
  }
  void checkNew(const Node& node, const Json& json) {
    imagine(node, [&](Address zeros) { read(node, json, zeros); });
  }

  void requireKnownKeys(const Node& node, const Json& json) {
    if (pass_ != Pass::Check) return;
    std::vector<std::string_view>& names = names_[&node];
    if (names.empty()) listNames(node, names);
    json.expectKeys(names);
  }

  void readMembers(const Node& node, const Json& json, Address at) {
    const std::size_t outerGuards = guards_.size();
    const std::vector<Resizing> resizings = planResizings(node, json, at);
    // If a later step fails, no count may be left above what its array holds.
    for (const Resizing& each : resizings) setCount(each, at, std::min(each.before, each.after));
    for (const Member& member : node.members) {
      if (member.isDerived) continue;
      if (member.name.empty()) {
        readInline(*member.node, json, member.place.in(at));
      } else if (const Json* value = json.find(member.name)) {
        const auto resizing = std::ranges::find(resizings, member.node, &Resizing::sequence);
        resizing != resizings.end() ? readSequence(*member.node, *value, at, &*resizing)
                                    : read(*member.node, *value, member.place.in(at));
      }
    }
    for (const Resizing& each : resizings) setCount(each, at, each.after);
    guards_.resize(outerGuards);
  }

  void readInline(const Node& node, const Json& json, Address at) {
    if (node.kind != Kind::Accessor) return readMembers(node, json, at);
    std::vector<std::string_view> names;
    listNames(node, names);
    const auto given = std::ranges::find_if(names, [&](auto name) { return json.find(name); });
    if (given == names.end()) return;
    throughAccessor(node, json.get(*given), at,
                    [&](Address value) { readInline(*node.element, json, value); });
  }

  /// Arrays may share a count, so all of a struct's are settled before any of them changes.
  std::vector<Resizing> planResizings(const Node& node, const Json& json, Address at) {
    std::vector<Resizing> resizings;
    for (const Member& member : node.members) {
      const Node& sequence = *member.node;
      if (sequence.kind != Kind::Sequence || !sequence.count) continue;
      const Json* given = member.isDerived || sequence.live ? nullptr : json.find(member.name);
      const Json& place = given != nullptr ? *given : json;
      const std::size_t before = lengthOf(sequence, at);
      Resizing resizing{&sequence, before, given != nullptr ? given->asArray().size() : before};
      const std::size_t most = std::min<std::uint64_t>(
          {highestOf(*sequence.count.node),
           sequence.capacity ? highestOf(*sequence.capacity.node) : SIZE_MAX,
           sequence.length != 0 ? sequence.length : SIZE_MAX});
      if (resizing.after > most)
        place.fail(
            fmt::format("it has {} elements, and there is room for {}", resizing.after, most));
      resizing.isMoved = resizing.after > roomOf(sequence, at, before);
      if (resizing.isMoved && sequence.line->allocate == nullptr) refuseToAllocate(place);
      guard(place, sequence.count, at, static_cast<std::int64_t>(resizing.after));
      if (sequence.capacity) {
        guard(place, sequence.capacity, at,
              resizing.isMoved ? static_cast<std::int64_t>(resizing.after)
                               : integerIn(sequence.capacity, at));
      }
      resizings.push_back(resizing);
    }
    return resizings;
  }

  static std::size_t lengthOf(const Node& sequence, Address at) {
    try {
      return extentOf(sequence, at).count;
    } catch (const Misfit&) {
      return 0;  // A load mends a count that is wrong.
    }
  }
  static std::size_t roomOf(const Node& sequence, Address at, std::size_t count) {
    if (sequence.line->shape == REPLAY_SHAPE_ARRAY) return sequence.length;
    if (pointerAt(sequence.place.in(at)) == nullptr) return 0;
    if (sequence.capacity) return std::max<std::int64_t>(0, integerIn(sequence.capacity, at));
    return sequence.length != 0 ? sequence.length : count;
  }
  void setCount(const Resizing& resizing, Address at, std::size_t count) const {
    if (!isWriting()) return;
    const Node& node = *resizing.sequence;
    const auto value = static_cast<std::int64_t>(count);
    storeInteger(*node.count.node, node.count.place.in(at), value);
    if (node.capacity && resizing.isMoved)
      storeInteger(*node.capacity.node, node.capacity.place.in(at), value);
  }

  const Case& caseFrom(const Node& node, const Json& json, const Case* current) const {
    const Member& tag = node.tagMember;
    if (!tag.isDerived && !isSettable(tag))
      refuse(json, "only a function of the game knows its type; make its tag a member");
    if (current != nullptr && json.asObject().find(tag.name) == nullptr) return *current;
    const Json& name = json.get(tag.name);
    std::vector<std::string_view> choices;
    for (const Case& each : node.cases) {
      if (each.name == name.asString()) return each;
      choices.push_back(each.name);
    }
    name.fail(
        fmt::format("unknown name {}; {}", name.raw(), suggestName(name.asString(), choices)));
  }
  static bool isSettable(const Member& tag) {
    const Node& node = *tag.node;
    if (node.kind != Kind::Accessor) return node.kind != Kind::Bits;
    return node.line->container != nullptr && node.line->container->edit != nullptr;
  }
  static void setTag(const Node& variant, Address at, const Case& chosen) {
    const Node& tag = *variant.tagMember.node;
    at = variant.tagMember.place.in(at);
    if (variant.tagMember.isDerived) return;
    if (tag.kind != Kind::Accessor) return storeInteger(tag, at, chosen.value);
    withValue(tag, at, true,
              [&](Address value) { storeInteger(*tag.element, value, chosen.value); });
  }
  [[nodiscard]] const Case* currentCase(const Node& node, Address at) const {
    return isImagined_ || node.kind != Kind::Variant || at == nullptr ? nullptr : caseOf(node, at);
  }

  void readVariant(const Node& node, const Json& json, Address at) {
    const Case* current = currentCase(node, at);
    const Case& chosen = caseFrom(node, json, current);
    if (&chosen == current) return readCase(node, chosen, json, at);
    if (chosen.isSubtype() || (current != nullptr && current->isSubtype())) refuseToAllocate(json);
    if (!isWriting())
      return imagine(node, [&](Address zeros) { readCase(node, chosen, json, zeros); });
    for (const Case* each : {current, &chosen}) {
      if (each == nullptr || each->own == nullptr || each->own->kind != Kind::Struct) continue;
      if (each == current) release(*each->own, at + each->line->offset);
      std::memset(at + each->line->offset, 0, each->line->size);
    }
    setTag(node, at, chosen);
    readCase(node, chosen, json, at);
  }

  void readCase(const Node& variant, const Case& chosen, const Json& json, Address at) {
    const std::size_t outerGuards = guards_.size();
    if (variant.tagMember.node->kind != Kind::Accessor)
      guard(json, variant.tagMember, at, chosen.value);
    read(*chosen.row, json, at);
    guards_.resize(outerGuards);
  }

  /// Checks or makes an object on the heap, and returns it before it is filled in.
  Address createObject(const replay_line& owner, const Node& node, const Json& json) {
    const Case* chosen = node.kind == Kind::Variant ? &caseFrom(node, json, nullptr) : nullptr;
    const auto create =
        chosen != nullptr && (chosen->isSubtype() || chosen->line->create != nullptr)
            ? chosen->line->create
            : owner.create;
    const std::size_t size =
        chosen != nullptr && chosen->isSubtype() ? chosen->line->size : node.size;
    const bool isAdopted = owner.container != nullptr && owner.container->adopt != nullptr;
    if (isAdopted ? create == nullptr : owner.allocate == nullptr || size == 0)
      refuseToAllocate(json);
    if (!isWriting()) {
      imagine(node, [&](Address zeros) {
        chosen != nullptr ? readCase(node, *chosen, json, zeros) : read(node, json, zeros);
      });
      return nullptr;
    }
    const Address object = isAdopted ? static_cast<Address>(create()) : allocate(owner, 1, size);
    if (chosen != nullptr) setTag(node, object, *chosen);
    return object;
  }

  void readOptional(const Node& node, const Json& json, Address at) {
    const replay_line& line = *node.line;
    const Node& element = *node.element;
    Address object = isImagined_ ? nullptr : objectOf(node, at);
    const bool isNull = json.is(Json::Type::Null);
    if (isNull && object == nullptr) return;
    const Case* current = currentCase(element, object);
    const bool staysAsItIs =
        !isNull && object != nullptr &&
        (element.kind != Kind::Variant || &caseFrom(element, json, current) == current);
    const bool canReset = line.container != nullptr && line.container->reset != nullptr;
    const bool canAdopt = line.container != nullptr && line.container->adopt != nullptr;
    const bool canReplace = canReset || canAdopt || line.allocate != nullptr;
    if (staysAsItIs || (!canReplace && !isNull && object != nullptr))
      return read(element, json, object);
    if (!canReplace || pass_ == Pass::Link) refuseToAllocate(json);

    if (canReset) {
      if (!isWriting()) return isNull ? void() : checkNew(element, json);
      line.container->reset(at, isNull ? 0 : 1);
      object = objectOf(node, at);
    } else {
      object = isNull ? nullptr : createObject(line, element, json);
      if (!isWriting()) return;
      release(node, at);
      canAdopt ? line.container->adopt(at, object) : storeLittle(at, object);
    }
    if (!isNull) read(element, json, object);
  }

  void readSequence(const Node& node, const Json& json, Address at, const Resizing* resizing) {
    const replay_line& line = *node.line;
    if (node.live && node.isContiguous()) return readPool(node, json, at);
    if (line.shape == REPLAY_SHAPE_MAP) return readMap(node, json, at);
    const std::size_t length = json.asArray().size();
    if (resizing != nullptr) return readCounted(*resizing, json, at);
    if (node.isFixedArray() && length != node.length)
      json.fail(fmt::format("it has {} elements, and needs {}", length, node.length));

    const bool canReset = line.container != nullptr && line.container->reset != nullptr;
    const bool isAllocatedList = line.shape == REPLAY_SHAPE_LIST && line.allocate != nullptr;
    if (pass_ != Pass::Link && isAllocatedList) {
      rebuildList(node, json, at);
      if (!isWriting()) return;
    } else if (pass_ == Pass::Check && canReset) {
      for (const Json& each : json) checkNew(*node.element, each);
      return;
    } else if (isWriting() && canReset) {
      line.container->reset(at, length);
    } else if (line.shape == REPLAY_SHAPE_SPAN && pointerAt(node.place.in(at)) == nullptr &&
               length == node.length && line.allocate != nullptr) {
      return readCounted({&node, 0, length, true}, json, at);
    }
    readInPlace(node, json, at, isAllocatedList && isWriting());
  }

  /// A new element may look dead until it has been filled in.
  void readInPlace(const Node& node, const Json& json, Address at, bool areAllNew) {
    Json::Iterator next = json.begin();
    const auto readElement = [&](Address element) {
      if (!areAllNew && !isLive(node, element)) return;
      if (next == json.end()) refuseToAllocate(json);
      const std::size_t outerGuards = guards_.size();
      for (const replay_line* link : {node.line->next, node.line->previous}) {
        if (link != nullptr)
          guards_.push_back({element + node.line->link + link->offset, sizeof(void*), 0});
      }
      read(*node.element, *next, element);
      guards_.resize(outerGuards);
      ++next;
    };
    if (!isImagined_ || node.line->shape == REPLAY_SHAPE_ARRAY)
      forEachElement(node, at, readElement);
    if (next != json.end()) refuseToAllocate(json);
  }

  void rebuildList(const Node& node, const Json& json, Address at) {
    if (node.live && !isSettable(node.live)) refuse(json, "only a function knows what is live");
    if (isWriting()) release(node, at);
    std::vector<Address> elements;
    try {
      for (const Json& each : json)
        elements.push_back(createObject(*node.line, *node.element, each));
    } catch (const Error&) {
      if (isWriting()) link(node, at, elements);
      throw;
    }
    if (!isWriting()) return;
    link(node, at, elements);
    for (const Address element : elements) {
      if (node.live && !isLive(node, element))
        storeInteger(*node.live.node, node.live.place.in(element), 1);
    }
  }

  void readCounted(const Resizing& resizing, const Json& json, Address at) {
    const Node& node = *resizing.sequence;
    const Node& element = *node.element;
    const Address place = node.place.in(at);
    Address first = node.line->shape == REPLAY_SHAPE_SPAN ? pointerAt(place) : place;
    // An element may point to itself, so none is moved to new memory.
    const std::size_t kept = resizing.isMoved ? 0 : std::min(resizing.before, resizing.after);
    for (std::size_t index = kept; isWriting() && index < resizing.before; ++index)
      release(element, first + index * element.size);
    if (isWriting() && resizing.isMoved) {
      const std::size_t room = std::max(resizing.after, node.length);
      const Address old = std::exchange(first, allocate(*node.line, room, element.size));
      storeLittle(place, first);
      if (old != nullptr && node.line->release != nullptr) node.line->release(old);
    }
    std::size_t index = 0;
    for (const Json& each : json) {
      index < kept  ? read(element, each, first + index * element.size)
      : isWriting() ? readUnused(element, each, first + index * element.size)
                    : checkNew(element, each);
      ++index;
    }
  }

  /// A slot that was not in use may hold pointers that are no longer valid.
  static void clearUnused(const Node& node, Address at) {
    if (!node.hasConstructor) std::memset(at, 0, node.size);
  }
  void readUnused(const Node& node, const Json& json, Address at) {
    clearUnused(node, at);
    read(node, json, at);
  }

  void readPool(const Node& node, const Json& json, Address at) {
    const Node& element = *node.element;
    if (node.live.node->kind == Kind::Accessor || element.kind == Kind::Optional)
      refuse(json, "a load cannot make its slots live; let a member of each slot say that");
    const bool hasSlots = !isImagined_ || node.line->shape == REPLAY_SHAPE_ARRAY;
    const Extent slots = hasSlots ? extentOf(node, at) : Extent();
    std::vector<const Json*> rows(slots.count);
    for (const Json& row : json.asObject()) {
      std::size_t slot = 0;
      const std::string_view key = row.key();
      const auto [end, fault] = std::from_chars(key.data(), key.data() + key.size(), slot);
      if (fault != std::errc() || end != key.data() + key.size() || slot >= slots.count)
        row.fail(fmt::format("it is none of the {} slots", slots.count));
      if (std::exchange(rows[slot], &row) != nullptr) row.fail("given twice; keep one");
    }
    for (std::size_t slot = 0; slot < slots.count; ++slot) {
      const Address object = slots.first + slot * element.size;
      const bool wasLive = isLive(node, object);
      if (isWriting() && wasLive != (rows[slot] != nullptr)) {
        if (wasLive) release(element, object);
        clearUnused(element, object);
        storeInteger(*node.live.node, node.live.place.in(object), wasLive ? 0 : 1);
      }
      if (rows[slot] == nullptr) continue;
      wasLive || isWriting() ? read(element, *rows[slot], object) : checkNew(element, *rows[slot]);
    }
  }

  void readMap(const Node& node, const Json& json, Address at) {
    const replay_container& map = *node.line->container;
    if (map.entry == nullptr) refuse(json, "its entries have no default constructor");
    if (isWriting()) map.reset(at, 0);
    const bool isSet = node.line->element == nullptr;
    const Node& keyNode = isSet ? *node.element : *node.element->members[0].node;
    std::set<Address> entries;
    for (const Json& each : node.isMap ? json.asObject() : json.asArray()) {
      if (!isSet && !node.isMap) each.expectKeys({"key", "value"});
      const auto readKey = [&](Address key) {
        node.isMap ? readName(keyNode, each, key)
                   : readWhole(keyNode, isSet ? each : each.get("key"), key);
      };
      Address entry = nullptr;
      if (pass_ == Pass::Check) {
        imagine(keyNode, readKey);
      } else {
        visitThrough(
            [&](replay_visit visit, void* context) {
              entry = static_cast<Address>(map.entry(at, visit, context));
            },
            readKey);
        if (!entries.insert(entry).second) each.fail("its key is given twice; keep one");
      }
      if (isSet) continue;
      const Member& value = node.element->members[1];
      const Json& content = node.isMap ? each : each.get("value");
      entry != nullptr ? read(*value.node, content, value.place.in(entry))
                       : checkNew(*value.node, content);
    }
  }

  /// A key is written in the last pass too, so that its entry is found.
  void readWhole(const Node& node, const Json& json, Address at) {
    const Pass pass = std::exchange(pass_, pass_ == Pass::Link ? Pass::Write : pass_);
    read(node, json, at);
    pass_ = pass;
  }
  void readName(const Node& key, const Json& member, Address at) {
    const bool isText = key.kind == Kind::String;
    const Json* name = isText ? nullptr : keyDocument_.tryParse(member.key());
    if (name == nullptr) name = &keyDocument_.parse(JsonWriter().value(member.key()).text());
    try {
      readWhole(key, *name, at);
    } catch (const Error& error) {
      member.fail(Message("its key: ") + error.message());
    }
  }

  const Plan& plan_;
  Pass pass_;
  std::vector<ObjectsByNumber> targets_;
  std::vector<Guard> guards_;
  bool isImagined_ = false;
  std::unordered_map<const Node*, std::vector<std::string_view>> names_;
  JsonDocument keyDocument_;
};

std::vector<ObjectsByNumber> targetsIn(Packer& packer, void* object) {
  std::vector<ObjectsByNumber> targets;
  for (const TargetIndex& index : packer.findTargets(object)) {
    ObjectsByNumber& objects = targets.emplace_back();
    for (const TargetIndex::Entry& entry : index.entries())
      objects.emplace(entry.number, entry.object);
  }
  return targets;
}

}  // namespace

void load(Packer& packer, Bytes json, void* object) try {
  if (json.empty()) return;
  const Plan& plan = packer.plan();
  if (object == nullptr && plan.root->size != 0) throw Misfit{"the object is null"};
  JsonWriter scratch;
  JsonDocument document;
  const Json& root = document.parse(packed::textOf(json, scratch));
  const auto at = static_cast<Address>(object);
  Loader(plan, Loader::Pass::Check).run(root, at);
  try {
    Loader(plan, Loader::Pass::Write).run(root, at);
  } catch (const Error&) {
    if (!plan.targets.empty()) packer.findTargets(object);  // It clears what now dangles.
    throw;
  }
  if (!plan.targets.empty())
    Loader(plan, Loader::Pass::Link, targetsIn(packer, object)).run(root, at);
} catch (const Misfit& misfit) {
  throw Error(ErrorCode::BadInput, misfit.problem).at("the object to load into");
}

}  // namespace replay::fields
