#include "state_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <set>

#include "abi/state_hasher.h"
#include "core/limits.h"
#include "core/packed.h"
#include "replay/error.h"

namespace replay::python {
namespace {

using Reading = Class::Reading;
using Size = Interpreter::Size;

/// The form of a value that has still to be read. Its bits are its object.
constexpr FormId unreadForm = UINT32_MAX;
constexpr std::size_t mostValues = limits::blockBytes / 8;
/// A dict with more keys is a map.
constexpr Size mostFieldsOfDict = 64;
/// Dicts with ever new keys would otherwise fill the memory with forms.
constexpr std::size_t mostKeptForms = 20'000;
constexpr std::size_t mostUsualNames = 64;
constexpr int mostConversions = 16;

template <typename Real, typename Bits>
void replaceNans(std::span<char> rows, std::size_t offset, std::size_t rowBytes, Bits nan) {
  for (; offset + sizeof(Real) <= rows.size(); offset += rowBytes) {
    Real number = 0;
    std::memcpy(&number, &rows[offset], sizeof number);
    if (std::isnan(number)) std::memcpy(&rows[offset], &nan, sizeof nan);
  }
}

/// Gives one number of each row the bits that a block requires. A width of 1 is a bool's.
void normalise(std::span<char> rows, std::size_t offset, std::size_t rowBytes, std::size_t width) {
  if (width == 8) return replaceNans<double>(rows, offset, rowBytes, 0x7ff8'0000'0000'0000);
  if (width == 4) return replaceNans<float>(rows, offset, rowBytes, 0x7fc0'0000);
  for (; offset < rows.size(); offset += rowBytes) rows[offset] = rows[offset] != 0 ? 1 : 0;
}

/// What the garbage collector is shown of an object. It is empty if that is too much.
class Referents {
 public:
  Referents(const Class& owner, Object* object) {  // NOLINT(*-member-init)
    if (owner.traverse(object, note, this) != 0) count_ = 0;
  }
  [[nodiscard]] std::span<Object* const> all() const { return {objects_.data(), count_}; }

 private:
  static int note(Object* referent, void* list) {
    Referents& self = *static_cast<Referents*>(list);
    if (self.count_ == self.objects_.size()) return 1;
    self.objects_[self.count_++] = referent;
    return 0;
  }

  std::array<Object*, mostUsualNames + 1> objects_;
  std::size_t count_ = 0;
};

}  // namespace

StateReader::StateReader(const Interpreter& python, Object* binding)
    : python_(python),
      nameOfKey_(borrowedMember(python, binding, "name_of_key")),
      attributeError_(borrowedMember(python, binding, "attribute_error")),
      classes_(python, binding, tree_) {}

const ValueTree& StateReader::read(Object* state, bool isKey) {
  if (tree_.forms.size() > mostKeptForms) {
    tree_.forms.resize(forms::count);
    classes_.clear();
    blockForms_.clear();
  }
  ++readings_;
  isJson_ = true;
  readsKey_ = isKey;
  tree_.values.assign(1, {});
  tree_.bytes.clear();
  visits_.clear();
  putOff_.clear();
  references_.clear();
  homeIndex_.assign(8 * homes_.size(), none);
  homes_.clear();

  now_ = {};
  nowIndex_ = none;
  store(0, valueOf(state));
  for (nowIndex_ = 0; nowIndex_ < visits_.size(); ++nowIndex_) {
    now_ = visits_[nowIndex_];
    visit();
    if (nowIndex_ + 1 == visits_.size()) {
      for (Visit& each : putOff_) each.wave = now_.wave + 1;
      visits_.insert(visits_.end(), putOff_.begin(), putOff_.end());
      putOff_.clear();
    }
  }
  if (!references_.empty()) resolveReferences();
  if (tree_.bytes.size() > limits::blockBytes) refuse(0, "is past the limit of 256 MiB");
  return tree_;
}

void StateReader::releaseObjects() {
  for (Object* object : held_) python_.release(object);
  held_.clear();
}

Object* StateReader::hold(Object* owned) {
  if (owned == nullptr) throw Raised();
  return held_.emplace_back(owned);
}

Value StateReader::unread(Object* object) {
  python_.retain(hold(object));
  return {unreadForm, 0, reinterpret_cast<std::uintptr_t>(object)};
}

// This runs no Python code.
[[gnu::always_inline]] inline Value StateReader::valueOf(Object* object) {
  const Class* owner = classes_.find(object);
  switch (owner != nullptr ? owner->reading : Reading::Converted) {
    case Reading::None:
      return {};
    case Reading::Bool:
      return {forms::boolean, 0, static_cast<std::uint64_t>(python_.isTrue(object))};
    case Reading::Float:
      if (const double real = python_.real(object); !std::isnan(real))
        return {forms::float64, 0, std::bit_cast<std::uint64_t>(real)};
      return {forms::float64, 0, 0x7ff8'0000'0000'0000};
    case Reading::Int: {
      int overflow = 0;
      const std::uint64_t bits = python_.integer(object, &overflow);
      if (overflow == 0) return {forms::int64, 0, bits};
      const std::uint64_t natural = python_.natural(object);
      if (python_.raised() == nullptr) return {forms::uint64, 0, natural};
      python_.clearRaised();
      break;
    }
    case Reading::Text: {
      Size size = 0;
      if (const char* text = python_.utf8(object, &size))
        return tree_.counted(forms::text, {text, static_cast<std::size_t>(size)});
      python_.clearRaised();
      break;
    }
    case Reading::Enum:
      isJson_ = false;
      if (const auto found = owner->members.find(object); found != owner->members.end())
        return {owner->enumForm, 0, found->second};
      break;
    default:
      break;
  }
  return unread(object);
}

// JSON has its own way to print other keys, such as floats, and the binding knows that.
Value StateReader::keyOf(Object* object) {
  const Class* owner = classes_.find(object);
  const bool isDirect =
      owner != nullptr && (owner->reading == Reading::Text || owner->reading == Reading::Int ||
                           owner->reading == Reading::Enum);
  return isDirect ? valueOf(object) : unread(object);
}

inline void StateReader::store(std::uint32_t index, const Value& value, bool isKey) {
  value.form != unreadForm ? void(tree_.values[index] = value) : planVisit(index, value, isKey);
}

void StateReader::planVisit(std::uint32_t index, const Value& value, bool isKey) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  visits_.push_back({reinterpret_cast<Object*>(value.bits), index, nowIndex_, now_.place,
                     now_.wave + 1, static_cast<std::uint16_t>(now_.level + 1), isKey, false});
}

// Returns the index of the first child.
std::uint32_t StateReader::beginChildren(FormId form, std::size_t count) {
  for (std::uint32_t above = now_.parent; above != none; above = visits_[above].parent) {
    if (visits_[above].object != visits_[nowIndex_].object) continue;
    refuse(now_.value,
           "leads back to an object that contains it; give that object a field `id`, "
           "or refer to it by a number");
  }
  if (now_.level > packed::mostLevels)
    refuse(now_.value, "is nested past the limit of 128 levels; keep such objects in a list");
  const std::size_t first = tree_.values.size();
  if (first + count > mostValues) refuse(0, "is past the limit of 256 MiB");
  tree_.values[now_.value] = {form, static_cast<std::uint32_t>(count), first};
  tree_.values.resize(first + count);
  return static_cast<std::uint32_t>(first);
}

void StateReader::visit() {
  for (int conversions = 0; conversions < mostConversions; ++conversions) {
    Class& owner = classes_.of(now_.object);
    isJson_ = isJson_ && owner.isJson;
    if (owner.reading == Reading::Refusal) {
      refuse(now_.isKey ? visits_[now_.parent].value : now_.value, textOf(python_, now_.object));
    }
    if (now_.isKey || owner.reading <= Reading::Enum) {
      const Value value = now_.isKey ? keyOf(now_.object) : valueOf(now_.object);
      if (value.form != unreadForm) return store(now_.value, value);
    }
    if (now_.isKey) return visitKey(owner);
    switch (owner.reading) {
      case Reading::List:
        return visitSequence(forms::list);
      case Reading::Tuple:
        return visitSequence(forms::tuple);
      case Reading::Dict:
        return visitDict(owner);
      case Reading::Record:
        return visitRecord(owner);
      case Reading::Encoded:
        return visitEncoded();
      default:
        now_.object = hold(python_.call(owner.convert, now_.object, nullptr));
    }
  }
  refuse(now_.value,
         "cannot be stored, and nor can what stand_in gives for it; return plain values");
}

void StateReader::visitKey(const Class& owner) {
  if (owner.reading == Reading::Tuple) {
    isJson_ = false;
    // A grid keyed by coordinates is common, and a call of the binding for each would be slow.
    fmt::memory_buffer name;
    const Size count = python_.tupleSize(now_.object);
    Size index = 0;
    for (; index < count; ++index) {
      const Value part = valueOf(python_.tupleItem(now_.object, index));
      if (part.form != forms::int64) break;
      name.push_back(index == 0 ? '[' : ',');
      name.append(std::string_view(fmt::format_int(static_cast<std::int64_t>(part.bits)).c_str()));
    }
    name.push_back(']');
    if (count > 0 && index == count)
      return store(now_.value, tree_.counted(forms::text, {name.data(), name.size()}));
  }
  if (readsKey_) refuse(visits_[now_.parent].value, "has such keys too; use numbers or strings");
  now_.object = hold(python_.call(nameOfKey_, now_.object, nullptr));
  visit();
}

void StateReader::visitSequence(FormId form) {
  const bool isList = form == forms::list;
  const auto sizeOf = isList ? python_.listSize : python_.tupleSize;
  const auto itemOf = isList ? python_.listItem : python_.tupleItem;
  const Size count = sizeOf(now_.object);
  if (count < 0) throw Raised();
  const std::uint32_t first = beginChildren(form, count);
  for (Size index = 0; index < count; ++index) {
    Object* item = itemOf(now_.object, index);
    if (item == nullptr) throw Raised();
    store(first + index, valueOf(item));
  }
}

void StateReader::visitDict(Class& owner) {
  Object* key = nullptr;
  Object* value = nullptr;
  Size position = 0;
  if (python_.dictSize(now_.object) <= mostFieldsOfDict &&
      (python_.nextItem(now_.object, &position, &key, &value) == 0 || classes_.isString(key))) {
    gatheredNames_.clear();
    gatheredValues_.clear();
    gatherItems(now_.object);
    if (const Layout* layout = layoutOfGathered(owner)) return storeGathered(owner, *layout);
  }
  std::uint32_t index = beginChildren(forms::map, 2 * python_.dictSize(now_.object));
  for (position = 0; python_.nextItem(now_.object, &position, &key, &value) != 0; index += 2) {
    if (index == tree_.values.size()) break;
    store(index, keyOf(key), true);
    store(index + 1, valueOf(value));
  }
}

void StateReader::gatherItems(Object* dict) {
  Object* key = nullptr;
  Object* value = nullptr;
  for (Size position = 0; python_.nextItem(dict, &position, &key, &value) != 0;) {
    gatheredNames_.push_back(key);
    gatheredValues_.push_back(valueOf(value));
  }
}

const Layout* StateReader::layoutOfGathered(Class& owner) {
  auto mixed = reinterpret_cast<std::uintptr_t>(&owner);
  for (Object* name : gatheredNames_) mixed += reinterpret_cast<std::uintptr_t>(name);
  RecentLayout& recent = recentLayouts_[mixed % recentLayouts_.size()];
  if (recent.reading != readings_ || recent.owner != &owner || recent.names != gatheredNames_) {
    for (Object* name : gatheredNames_) python_.retain(hold(name));
    recent.layout = classes_.layoutOf(owner, gatheredNames_);
    recent.reading = readings_;
    recent.owner = &owner;
    recent.names = gatheredNames_;
  }
  return recent.layout;
}

void StateReader::storeGathered(const Class& owner, const Layout& layout) {
  const std::uint32_t first = beginChildren(layout.form, tree_.forms[layout.form].names.size());
  if (owner.isNamed) tree_.values[first] = {owner.nameForm};
  const std::size_t firstVisit = visits_.size();
  for (std::size_t index = 0; index < gatheredValues_.size(); ++index) {
    if (layout.positions[index] != Layout::nowhere)
      store(first + layout.positions[index], gatheredValues_[index]);
  }
  if (owner.reading != Reading::Record && now_.parent != none) return;
  for (Visit& each : std::span(visits_).subspan(firstVisit))
    each.place = std::uint64_t{layout.form} << 32 | (each.value - first);
}

// `fetched` are the attributes that are not in the object's dict. One that is unset is left out.
const Layout& StateReader::gatherAttributes(Class& owner, std::span<Object* const> fetched) {
  gatheredNames_.clear();
  gatheredValues_.clear();
  for (Object* name : fetched) {
    if (Object* value = python_.attribute(now_.object, name)) {
      gatheredNames_.push_back(name);
      gatheredValues_.push_back(valueOf(value));
      python_.release(value);
    } else if (python_.hasRaised(attributeError_) != 0) {
      python_.clearRaised();
    } else {
      throw Raised();
    }
  }
  Object* dict = owner.hasDict ? hold(python_.dictOf(now_.object, nullptr)) : nullptr;
  if (dict != nullptr) gatherItems(dict);
  const Layout* layout = layoutOfGathered(owner);
  if (layout == nullptr) refuse(now_.value, "has an attribute whose name is no string; remove it");
  const std::size_t count = gatheredNames_.size();
  if (owner.traverse != nullptr && fetched.empty() && !owner.usual.contains(count)) {
    const std::vector both = itemsOf(python_, hold(python_.call(owner.defaultsOf, dict, nullptr)));
    const std::vector names = itemsOf(python_, both[0]);
    owner.usual[count] = {names, itemsOf(python_, both[1]),
                          names == gatheredNames_ ? layout : nullptr};
  }
  return *layout;
}

// Since Python 3.11, an object has no dict until that is asked for, and from then on the game takes
// up to four times as long to reach its attributes. So this guesses their names. The guess is right
// if their values are all that the object refers to, besides its class. A wrong one gives null.
const Layout* StateReader::gatherUsualAttributes(const Class& owner) {
  if (owner.traverse == nullptr) return nullptr;
  const Referents referents(owner, now_.object);
  if (referents.all().empty() || referents.all().back() != owner.type) return nullptr;
  const std::size_t count = referents.all().size() - 1;
  const auto found = owner.usual.find(count);
  if (found == owner.usual.end() || found->second.layout == nullptr) return nullptr;
  const UsualNames& usual = found->second;
  bool hasDefault = false;
  gatheredValues_.resize(count);
  for (std::size_t index = 0; index < count; ++index) {
    Object* value = python_.attribute(now_.object, usual.names[index]);
    value != nullptr ? python_.release(value) : python_.clearRaised();
    if (value != referents.all()[index]) return nullptr;
    hasDefault |= value == usual.defaults[index];
    gatheredValues_[index] = valueOf(value);
  }
  // A default may have come from the class, while the object has it under another name. Setting it
  // changes nothing if the guess is right, and otherwise adds an attribute, which is taken back.
  for (std::size_t index = 0; hasDefault && index < count; ++index) {
    Object* value = referents.all()[index];
    if (value == usual.defaults[index] &&
        python_.setAttribute(now_.object, usual.names[index], value) != 0)
      throw Raised();
  }
  if (hasDefault && !std::ranges::equal(Referents(owner, now_.object).all(), referents.all())) {
    Object* dict = hold(python_.dictOf(now_.object, nullptr));
    for (Size size = python_.dictSize(dict); std::cmp_greater(size, count); --size)
      hold(python_.call(hold(python_.member(dict, "popitem")), nullptr));
    return nullptr;
  }
  return usual.layout;
}

void StateReader::visitRecord(Class& owner) {
  if (const Class* other = classes_.lookalikeAt(owner, now_.place)) {
    refuse(now_.value,
           fmt::format("is a {}, which the hash could not tell from a {}; give them a base class, "
                       "and names that differ",
                       owner.fullName, other->fullName));
  }
  const Layout* layout = gatherUsualAttributes(owner);
  if (layout == nullptr) layout = &gatherAttributes(owner, owner.slots);
  if (!layout->absent.empty()) {
    std::vector<Object*> fetched = owner.slots;
    std::ranges::copy_if(layout->absent, std::back_inserter(fetched),
                         [&](Object* name) { return std::ranges::count(owner.slots, name) == 0; });
    layout = &gatherAttributes(owner, fetched);
  }
  if (owner.hasIdentity && layout->idPosition != Layout::nowhere) {
    if (readsKey_) refuse(now_.value, "is an object with an id; use that id in the key");
    std::uint32_t& home = homeOf(now_.object);
    // An object is at home in a list or a map rather than in a field, such as `selected`.
    const bool mustWait = !now_.wasPutOff && now_.parent != none &&
                          tree_.values[visits_[now_.parent].value].form >= forms::count;
    if (home != none) return referTo(home, !mustWait);
    if (mustWait) {
      putOff_.emplace_back(now_).wasPutOff = true;
      return;
    }
    home = static_cast<std::uint32_t>(homes_.size());
    homes_.push_back({now_.object, &owner, nowIndex_,
                      static_cast<std::uint32_t>(tree_.values.size() + layout->idPosition)});
  }
  storeGathered(owner, *layout);
}

// Within a wave, the order of visits follows that of a dict's keys, which must not change the hash.
// So the home may move here.
void StateReader::referTo(std::uint32_t home, bool mayMove) {
  Visit& first = visits_[homes_[home].visit];
  if (mayMove && first.wave == now_.wave && isBetterHome(now_, first)) {
    tree_.values[now_.value] = tree_.values[first.value];
    std::swap(first.value, now_.value);
    first.parent = now_.parent;
  }
  references_.push_back({now_.value, home});
}

// The point where the paths part decides. In a dict the larger member wins, and then the first
// name.
bool StateReader::isBetterHome(const Visit& one, const Visit& other) const {
  if (one.parent != other.parent) {
    const Visit& left = visits_[one.parent];
    const Visit& right = visits_[other.parent];
    return left.wave != right.wave ? left.wave < right.wave : isBetterHome(left, right);
  }
  const Value& parent = tree_.values[visits_[one.parent].value];
  const Form& form = tree_.forms[parent.form];
  if (form.kind != Form::Kind::Map && !form.isDict) return one.value < other.value;
  const std::uint32_t size = tree_.values[one.value].count;
  const std::uint32_t otherSize = tree_.values[other.value].count;
  if (one.wave != now_.wave && size != otherSize) return size > otherSize;
  return tree_.nameIn(parent, one.value) < tree_.nameIn(parent, other.value);
}

// The index of the object's home, which is `none` at first.
std::uint32_t& StateReader::homeOf(Object* object) {
  const auto slotOf = [&](Object* wanted) -> std::uint32_t& {
    std::size_t slot = std::uint64_t{hashOf(wanted)} * homeIndex_.size() >> 32;
    while (homeIndex_[slot] != none && homes_[homeIndex_[slot]].object != wanted)
      slot = slot + 1 < homeIndex_.size() ? slot + 1 : 0;
    return homeIndex_[slot];
  };
  if (4 * homes_.size() >= homeIndex_.size()) {
    homeIndex_.assign(2 * homeIndex_.size() + 16, none);
    for (std::uint32_t home = 0; home < homes_.size(); ++home) slotOf(homes_[home].object) = home;
  }
  return slotOf(object);
}

// A reference is written as {"$ref": its class, "id": its id}, so these two must find one object.
void StateReader::resolveReferences() {
  const auto keyOfHome = [&](const Home& home) {
    const Value& id = tree_.values[home.id];
    const bool isText = tree_.forms[id.form].kind == Form::Kind::Counted;
    return std::tuple(isText ? 0 : id.bits, id.form, isText ? tree_.bytesOf(id) : "",
                      std::string_view(home.owner->name));
  };
  std::vector<std::uint32_t> order(homes_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto keyAt = [&](std::uint32_t home) { return keyOfHome(homes_[home]); };
  if (!std::ranges::is_sorted(order, {}, keyAt)) std::ranges::sort(order, {}, keyAt);
  std::vector<std::uint32_t> twins(homes_.size(), none);
  for (std::size_t index = 1; index < order.size(); ++index) {
    if (keyAt(order[index - 1]) != keyAt(order[index])) continue;
    twins[order[index]] = order[index - 1];
    twins[order[index - 1]] = order[index];
  }

  for (const Reference& reference : references_) {
    const Home& home = homes_[reference.home];
    const Value id = tree_.values[home.id];
    if (tree_.forms[id.form].hasChildren())
      refuse(home.id, "is the id of a shared object, so it must be a number or a string");
    if (twins[reference.home] != none) {
      refuse(reference.value,
             fmt::format("refers to a {} whose id another one has too; give each its own id",
                         home.owner->name));
    }
    tree_.values[reference.value] = {home.owner->referenceForm, 2, tree_.values.size()};
    tree_.values.push_back({home.owner->nameForm});
    tree_.values.push_back(id);
  }
}

// The object is an Encoded of _arrays.py.
void StateReader::visitEncoded() {
  const auto item = [&](Size index) { return python_.tupleItem(now_.object, index); };
  const auto number = [&](Object* object) {
    int overflow = 0;
    return static_cast<std::size_t>(python_.integer(object, &overflow));
  };
  char* data = nullptr;
  Size size = 0;
  if (python_.bytes(item(0), &data, &size) != 0) throw Raised();
  const std::string_view bytes(data, size);
  const std::string type(textOf(python_, item(1)));
  if (type.empty()) return store(now_.value, tree_.counted(forms::json, bytes));

  // Types are not hashed. So a block starts with a tag that depends on its shape and its dtype.
  const auto [known, isNew] = blockForms_.try_emplace(type);
  if (isNew) {
    known->second =
        tree_.add({.kind = Form::Kind::Counted,
                   .type = R"({"block":"any"})",
                   .contentTag = static_cast<std::uint32_t>(hashOfBytes(asBytes(type))) | 1U << 31,
                   .contentType = type});
  }
  const std::array head{tree_.forms[known->second].contentTag,
                        static_cast<std::uint32_t>(number(item(2)))};
  Value block =
      tree_.counted(known->second, {reinterpret_cast<const char*>(head.data()), sizeof head});
  block.count += tree_.counted(known->second, bytes).count;
  const std::span<char> rows = std::span(tree_.bytes).last(bytes.size());
  Object* loose = item(4);
  for (Size index = 0; index + 1 < python_.tupleSize(loose); index += 2) {
    normalise(rows, number(python_.tupleItem(loose, index)), number(item(3)),
              number(python_.tupleItem(loose, index + 1)));
  }
  store(now_.value, block);
}

void StateReader::requireDistinctKeys() const {
  for (std::uint32_t index = 0; index < tree_.values.size(); ++index) {
    if (tree_.values[index].form != forms::map) continue;
    std::set<std::string> names;
    const std::span<const Value> items = tree_.childrenOf(tree_.values[index]);
    for (std::size_t key = 0; key < items.size(); key += 2) {
      const std::string name = tree_.nameOf(items[key]);
      if (names.insert(name).second) continue;
      refuse(index,
             fmt::format("has the key {} also as a string, so one would be lost; keep one", name));
    }
  }
}

std::string StateReader::pathOf(std::uint32_t index) const {
  if (index == 0) return "";
  const auto parent = std::ranges::find_if(tree_.values, [&](const Value& each) {
    return tree_.forms[each.form].hasChildren() && index - each.bits < each.count;
  });
  const std::string above = pathOf(static_cast<std::uint32_t>(parent - tree_.values.begin()));
  if (tree_.forms[parent->form].kind == Form::Kind::List)
    return fmt::format("{}[{}]", above, index - parent->bits);
  return above + '.' + tree_.nameIn(*parent, index);
}

void StateReader::refuse(std::uint32_t index, std::string_view problem) const {
  throw Error(ErrorCode::BadInput, fmt::format("{} {}", pathOf(index), problem));
}

}  // namespace replay::python
