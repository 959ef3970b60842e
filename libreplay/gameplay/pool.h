#pragma once

#include <algorithm>
#include <compare>
#include <functional>
#include <span>
#include <tuple>
#include <vector>

#include "gameplay/column.h"

namespace replay::gameplay {

/// Ids are decimal so that people can read them: 2000017 is the third object in slot 17.
constexpr std::uint32_t generationStep = 1'000'000;
constexpr std::uint32_t generations = 2000;

/// Names an object in the pool whose first component is `Tag`. Zero is no object.
template <typename Tag>
struct Id {
  std::uint32_t value = 0;

  [[nodiscard]] constexpr std::uint32_t slot() const { return value % generationStep; }
  constexpr explicit operator bool() const { return value != 0; }
  friend constexpr bool operator==(Id, Id) = default;
  friend constexpr std::strong_ordering operator<=>(Id a, Id b) { return a.value <=> b.value; }
};

/// Objects of one type, with a Column for each component. Objects never move, so any may be
/// created or destroyed while the others are visited. The lowest free slot is used first, under
/// a new id. Only the constructor and the functions for saving and loading allocate.
template <Plain First, Plain... Others>
class Pool {
 public:
  using Key = Id<First>;

  /// `capacity` must be below generationStep.
  explicit Pool(std::uint32_t capacity)
      : capacity_(capacity), columns_(capacity + 1, (void(sizeof(Others)), capacity + 1)...) {
    ids_.reserve(capacity + 1);
    free_.reserve(capacity);
    destroyed_.reserve(capacity);
    addSlot();  // Slot 0 stays empty.
  }

  [[nodiscard]] std::uint32_t size() const { return slots() - 1 - free_.size(); }
  [[nodiscard]] std::uint32_t room() const { return capacity_ - size(); }
  /// One past the last slot that was ever used.
  [[nodiscard]] std::uint32_t slots() const { return static_cast<std::uint32_t>(ids_.size()); }
  /// No id if the slot is empty.
  [[nodiscard]] Key idAt(std::uint32_t slot) const {
    return {ids_[slot] < vacant ? ids_[slot] : 0};
  }
  /// False for no id, and for the id of an object that is gone.
  [[nodiscard]] bool contains(Key id) const {
    return id && id.slot() < slots() && idAt(id.slot()) == id;
  }

  /// Empty slots hold default values.
  template <typename Component = First>
  [[nodiscard]] const Column<Component>& column() const {
    return std::get<Column<Component>>(columns_);
  }
  template <typename Component = First>
  Column<Component>& column() {
    return std::get<Column<Component>>(columns_);
  }
  /// Null unless contains(id), which get() and edit() take for granted.
  template <typename Component = First>
  [[nodiscard]] const Component* find(Key id) const {
    return contains(id) ? &get<Component>(id) : nullptr;
  }
  template <typename Component = First>
  [[nodiscard]] const Component& get(Key id) const {
    return column<Component>()[id.slot()];
  }
  template <typename Component = First>
  Component& edit(Key id) {
    return column<Component>().edit(id.slot());
  }

  /// Calls `visit(id)` in slot order.
  template <typename Visit>
  void forEach(Visit visit) const {
    for (std::uint32_t slot = 1; slot < slots(); ++slot) {
      if (const Key id = idAt(slot)) visit(id);
    }
  }

  /// There must be room().
  Key create(const First& first, const Others&... others) {
    std::uint32_t slot = slots();
    if (free_.empty()) {
      addSlot();
    } else {
      std::ranges::pop_heap(free_, std::greater{});
      slot = free_.back();
      free_.pop_back();
    }
    ids_[slot] -= vacant;
    assign(slot, first, others...);
    return idAt(slot);
  }

  void destroy(Key id) {
    ids_[id.slot()] = vacant + (id.value + generationStep) % (generationStep * generations);
    assign(id.slot(), First{}, Others{}...);
    free_.push_back(id.slot());
    std::ranges::push_heap(free_, std::greater{});
    destroyed_.push_back(id);
  }

  /// Forgets the last tick's changes.
  void beginTick() {
    destroyed_.clear();
    column().beginTick();
    (column<Others>().beginTick(), ...);
  }
  /// Whether it was created or edited in this tick.
  [[nodiscard]] bool changed(Key id) const {
    return (column().changed(id.slot()) || ... || column<Others>().changed(id.slot()));
  }
  /// Calls `visit(slot)` for each slot whose object was created, edited or destroyed in this tick.
  template <typename Visit>
  void forEachChangedSlot(Visit visit) const {
    for (std::uint32_t first = 0; first < slots(); first += 64) {
      auto bits = (column().changedFrom(first) | ... | column<Others>().changedFrom(first));
      for (; bits != 0; bits &= bits - 1) visit(first + std::countr_zero(bits));
    }
  }
  [[nodiscard]] std::span<const Key> destroyed() const { return destroyed_; }

  /// Covers every object, its id, and the free ids.
  std::uint64_t hash() {
    const auto nameOf = [ids = ids_.data()](std::uint32_t slot) { return ids[slot]; };
    return combine(column().hash(nameOf), column<Others>().hash(nameOf)...);
  }

  [[nodiscard]] std::vector<Key> sortedIds() const {
    std::vector<Key> ids;
    ids.reserve(size());
    forEach([&](Key id) { ids.push_back(id); });
    std::ranges::sort(ids);
    return ids;
  }
  /// The ids that create() will reuse, in that order.
  [[nodiscard]] std::vector<Key> freeIds() const {
    std::vector<Key> ids;
    listFreeIds(ids);
    return ids;
  }
  /// The same, in memory that the caller keeps.
  void listFreeIds(std::vector<Key>& ids) const {
    ids.clear();
    for (const std::uint32_t slot : free_) ids.push_back({ids_[slot] - vacant});
    std::ranges::sort(ids, {}, [](Key id) { return id.slot(); });
  }

  /// Gives a new pool these ids, with default components. Returns false, leaving the pool unfit
  /// for use, unless they fill the first slots once each.
  [[nodiscard]] bool restore(std::span<const Key> live, std::span<const Key> free) {
    const std::size_t count = live.size() + free.size();
    if (count > capacity_) return false;
    std::vector<bool> taken(count + 1);
    taken[0] = true;
    while (slots() <= count) addSlot();
    const auto claim = [&](Key id, std::uint32_t mark) {
      if (id.value >= generationStep * generations) return false;
      if (id.slot() > count || taken[id.slot()]) return false;
      taken[id.slot()] = true;
      ids_[id.slot()] = id.value + mark;
      return true;
    };
    for (const Key id : free) free_.push_back(id.slot());
    std::ranges::make_heap(free_, std::greater{});
    return std::ranges::all_of(live, [&](Key id) { return claim(id, 0); }) &&
           std::ranges::all_of(free, [&](Key id) { return claim(id, vacant); });
  }

 private:
  /// Added to the id that an empty slot will have next.
  static constexpr std::uint32_t vacant = 1U << 31;

  void addSlot() {
    ids_.push_back(vacant + slots());
    column().append();
    (column<Others>().append(), ...);
  }

  void assign(std::uint32_t slot, const First& first, const Others&... others) {
    column().edit(slot) = first;
    ((column<Others>().edit(slot) = others), ...);
  }

  std::uint32_t capacity_;
  std::tuple<Column<First>, Column<Others>...> columns_;
  std::vector<std::uint32_t> ids_;
  std::vector<std::uint32_t> free_;  // A heap of slots.
  std::vector<Key> destroyed_;
};

}  // namespace replay::gameplay
