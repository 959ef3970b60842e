// In canonical form, a list of structs is its rows and then each row's *tail*: the texts and lists
// that the row points to. Tails seldom change, and many rows have the same one. So Cap'n Proto
// builds each tail once, and a state is put together from copies.

#include "colony/state_writer.h"

#include <capnp/any.h>

#include <functional>
#include <map>

#include "colony/transfer.h"
#include "core/wire.h"
#include "replay/capnp.h"

namespace replay::colony {
// In a unity build, a member of StateWriter may not have a type from an anonymous namespace.
inline namespace saving {

using Word = std::uint64_t;

/// A message that is written from its start to its end. Positions count words.
class Output {
 public:
  /// This many words may be written past the end, so that most copies have a fixed size.
  static constexpr std::size_t slack = 10;

  void clear() { size_ = 0; }
  /// Room for `count` more words, whose content is undefined. It lasts until the next call.
  Word* extend(std::size_t count) {
    size_ += count;
    if (size_ + slack > words_.size()) words_.resize(size_ + size_ / 2 + slack);
    return &words_[size_ - count];
  }
  /// Points the word at `pointer` to a list that is about to be added.
  void beginList(std::size_t pointer, wire::ElementSize size, Word length) {
    words_[pointer] = (size_ - pointer - 1) << 2 | 1 | static_cast<Word>(size) << 32 | length << 35;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Bytes bytes() const {
    return {reinterpret_cast<const std::uint8_t*>(words_.data()), size_ * sizeof(Word)};
  }

 private:
  std::vector<Word> words_;
  std::size_t size_ = 0;
};

/// How many words are left without the zeros at the end.
std::size_t usedWords(std::span<const Word> words) {
  std::size_t count = words.size();
  while (count > 0 && words[count - 1] == 0) --count;
  return count;
}

/// The encodings of some objects of one type, each under a number of the caller's choice.
template <typename Struct>
class Rows {
 public:
  /// `transfer(to, builder)` saves the object with the Transfer `to`.
  void set(std::uint32_t number, const World& world, auto transfer) {
    Transfer<const World, Pointers::Keyed> keyed(world);
    transfer(keyed, scratch_);
    Row& row = setTail(number, keyed.key(), [&](typename Struct::Builder out) {
      Transfer<const World> whole(world);
      transfer(whole, out);
    });
    std::memcpy(row.data.data(), scratchData_, sizeof row.data);
  }

  /// `build` is called only for a key that is new.
  auto& setTail(std::uint32_t number, std::uint64_t key, auto build) {
    if (number >= rows_.size()) rows_.resize(number + 1);
    Row& row = rows_[number];
    const Tail*& recent = recentTails_[key % recentTails_.size()];
    if (recent == nullptr || recent->key != key) recent = &findTail(key, build);
    row.tail = recent;
    return row;
  }

  /// Adds the list of the rows with these numbers, unless it is empty.
  void write(std::span<const std::uint32_t> numbers, std::size_t pointer, Output& out) const {
    if (numbers.empty()) return;
    std::size_t dataWords = 0;
    std::size_t pointers = 0;
    std::size_t tailWords = 0;
    for (const std::uint32_t number : numbers) {
      const Row& row = rows_[number];
      if (dataWords < mostDataWords) dataWords = std::max(dataWords, usedWords(row.data));
      pointers = std::max(pointers, row.tail->pointerCount);
      tailWords += row.tail->size;
    }
    const std::size_t rowWords = numbers.size() * (dataWords + pointers);
    out.beginList(pointer, wire::ElementSize::Struct, rowWords);
    Word* next = out.extend(1 + rowWords + tailWords);
    *next++ = numbers.size() << 2 | Word{dataWords} << 32 | Word{pointers} << 48;
    const Word* tailStart = next + rowWords;
    for (const std::uint32_t number : numbers) {
      const Row& row = rows_[number];
      const Tail& tail = *row.tail;
      std::memcpy(next, row.data.data(), sizeof row.data);
      next += dataWords;
      const Word shift = static_cast<Word>(tailStart - next - tail.pointerCount) << 2;
      tailStart += tail.size;
      REPLAY_UNROLL
      for (std::size_t index = 0; index < mostPointers; ++index)
        next[index] = tail.pointers[index] + (tail.isSet[index] & shift);
      next += pointers;
    }
    for (const std::uint32_t number : numbers) {
      const Tail& tail = *rows_[number].tail;
      const std::size_t size = tail.size;
      std::memcpy(next, tail.words.data(), Output::slack * sizeof(Word));
      if (size > Output::slack) std::memcpy(next, tail.words.data(), size * sizeof(Word));
      next += size;
    }
  }

  /// The size of all the tails that it has ever built.
  [[nodiscard]] std::size_t tailWords() const { return tailWords_; }

 private:
  static constexpr std::size_t mostDataWords = Struct::_capnpPrivate::dataWordSize;
  static constexpr std::size_t mostPointers = Struct::_capnpPrivate::pointerCount;
  static_assert(mostDataWords <= Output::slack && mostPointers <= Output::slack);

  struct Tail {
    std::uint64_t key = 0;
    std::size_t size = 0;
    std::size_t pointerCount = 0;
    std::array<Word, mostPointers> pointers{};  // As they are when the tail follows at once.
    std::array<Word, mostPointers> isSet{};     // All ones for a pointer that is not null.
    std::vector<Word> words;                    // At least Output::slack of them.
  };
  struct Row {
    std::array<Word, std::max<std::size_t>(mostDataWords, 1)> data{};
    const Tail* tail = nullptr;
  };

  const Tail& findTail(std::uint64_t key,
                       const std::function<void(typename Struct::Builder)>& build) {
    if (const auto found = tails_.find(key); found != tails_.end()) return found->second;
    capnp::MallocMessageBuilder message;
    build(message.initRoot<Struct>());
    const Tail& tail = tails_[key] = tailOf(key, encodeCanonical(message));
    tailWords_ += tail.words.size();
    return tail;
  }

  static Tail tailOf(std::uint64_t key, Bytes message) {
    wire::Reader reader(message);
    const wire::Struct row = reader.readStruct(reader.root());
    const Bytes rest = message.subspan((1 + row.words()) * sizeof(Word));
    Tail tail{key, rest.size() / sizeof(Word), row.pointers};
    for (std::size_t index = 0; index < row.pointers; ++index) {
      tail.pointers[index] = loadLittle<Word>(row.pointer(index));
      tail.isSet[index] = tail.pointers[index] != 0 ? ~Word{0} : 0;
    }
    tail.words.resize(std::max(tail.size, Output::slack));
    std::ranges::copy(rest, reinterpret_cast<std::uint8_t*>(tail.words.data()));
    return tail;
  }

  capnp::MallocMessageBuilder scratchMessage_{1 + mostDataWords + mostPointers};
  typename Struct::Builder scratch_ = scratchMessage_.initRoot<Struct>();
  const void* scratchData_ = capnp::AnyStruct::Builder(kj::cp(scratch_)).getDataSection().begin();
  std::vector<Row> rows_;
  std::map<std::uint64_t, Tail> tails_;
  std::array<const Tail*, 512> recentTails_{};  // By the low bits of their keys.
  std::size_t tailWords_ = 0;
};

/// The slots of some of a pool's objects, in the order of their ids.
class SlotsById {
 public:
  /// An id of 0 takes the slot off the list.
  void set(std::uint32_t slot, std::uint32_t id) {
    if (slot >= ids_.size() || ids_[slot] != id) move(slot, id);
  }
  [[nodiscard]] std::span<const std::uint32_t> slots() const { return slots_; }

 private:
  void move(std::uint32_t slot, std::uint32_t id) {
    if (slot >= ids_.size()) ids_.resize(slot + 1);
    const auto place = [&] {
      return std::ranges::lower_bound(slots_, ids_[slot], {}, [&](auto at) { return ids_[at]; });
    };
    if (ids_[slot] != 0) slots_.erase(place());
    ids_[slot] = id;
    if (id != 0) slots_.insert(place(), slot);
  }

  std::vector<std::uint32_t> ids_;
  std::vector<std::uint32_t> slots_;
};

/// The objects of a pool, and its free ids.
template <typename Struct, typename Key>
struct PoolRows : Rows<Struct> {
  void writeFreeIds(const auto& pool, std::size_t pointer, Output& out) {
    pool.listFreeIds(freeIds);
    out.beginList(pointer, wire::ElementSize::Four, freeIds.size());
    if (freeIds.empty()) return;
    Word* words = out.extend((freeIds.size() + 1) / 2);
    words[(freeIds.size() - 1) / 2] = 0;
    std::memcpy(words, freeIds.data(), freeIds.size() * sizeof(Key));
  }

  SlotsById listed;
  std::vector<Key> freeIds;
};

}  // namespace saving

class StateWriter::Impl {
 public:
  Bytes write(const World& world, const Slots& slots) {
    renewPools(world);
    accounts_.clear();
    for (Goods goods = 0; goods < world.rules.goods.size(); ++goods) {
      if (isTraded(world.ledger[goods])) accounts_.push_back(goods);
    }
    std::size_t pointer = beginRoot(world, slots);
    writePlayers(world, pointer++);
    units_.write(units_.listed.slots(), pointer++, out_);
    units_.write(raiders_.slots(), pointer++, out_);
    buildings_.write(buildings_.listed.slots(), pointer++, out_);
    orders_.write(orders_.listed.slots(), pointer++, out_);
    units_.writeFreeIds(world.units, pointer++, out_);
    buildings_.writeFreeIds(world.buildings, pointer++, out_);
    orders_.writeFreeIds(world.orders, pointer++, out_);
    writeMessages(world, pointer++);
    writeLedger(world, pointer++);
    writeSlots(slots, pointer);
    return out_.bytes();
  }

  /// Whether it holds many more tails than a state needs.
  [[nodiscard]] bool isBloated() const {
    const std::size_t words =
        units_.tailWords() + buildings_.tailWords() + players_.tailWords() + saves_.tailWords();
    return words > 4 * out_.size() + (1 << 17);
  }

 private:
  void renewPools(const World& world) {
    const bool followsOn = age_ && (world.stage.now == *age_ || world.stage.now == *age_ + 1);
    age_ = world.stage.now;
    const auto forEachStale = [&](const auto& pool, auto renew) {
      if (followsOn) return pool.forEachChangedSlot(renew);
      for (std::uint32_t slot = 1; slot < pool.slots(); ++slot) renew(slot);
    };
    forEachStale(world.units, [&](std::uint32_t slot) {
      const UnitId id = world.units.idAt(slot);
      const bool isRaider = world.units.column()[slot].owner == raiders;
      units_.listed.set(slot, isRaider ? 0 : id.value);
      raiders_.set(slot, isRaider ? id.value : 0);
      if (id) units_.set(slot, world, [&](auto& to, auto out) { to.unit(out, id); });
    });
    forEachStale(world.buildings, [&](std::uint32_t slot) {
      const BuildingId id = world.buildings.idAt(slot);
      buildings_.listed.set(slot, id.value);
      if (id) buildings_.set(slot, world, [&](auto& to, auto out) { to.building(out, id); });
    });
    forEachStale(world.orders, [&](std::uint32_t slot) {
      const OrderId id = world.orders.idAt(slot);
      orders_.listed.set(slot, id.value);
      if (id) orders_.set(slot, world, [&](auto& to, auto out) { to.order(out, id); });
    });
  }

  /// Returns the position of the root's first pointer.
  std::size_t beginRoot(const World& world, const Slots& slots) {
    Transfer(world).numbers(root_);
    std::array<Word, schema::State::_capnpPrivate::dataWordSize> data{};
    std::memcpy(data.data(), capnp::AnyStruct::Builder(kj::cp(root_)).getDataSection().begin(),
                sizeof data);
    const Word dataWords = usedWords(data);
    // Only the last three lists can be null at the end: the messages, the ledger and the slots.
    const Word nulls = !slots.saves().empty()          ? 0
                       : !accounts_.empty()            ? 1
                       : !world.stage.unread().empty() ? 2
                                                       : 3;
    const Word pointers = schema::State::_capnpPrivate::pointerCount - nulls;
    out_.clear();
    Word* words = out_.extend(1 + dataWords + pointers);
    *words++ = dataWords << 32 | pointers << 48;
    std::fill_n(std::copy_n(data.data(), dataWords, words), pointers, 0);
    return 1 + dataWords;
  }

  void writePlayers(const World& world, std::size_t pointer) {
    for (Seat seat = 1; seat <= world.seats(); ++seat)
      players_.set(seat - 1, world, [&](auto& to, auto out) { to.player(out, seat); });
    players_.write(firstNumbers(world.seats()), pointer, out_);
  }

  void writeMessages(const World& world, std::size_t pointer) {
    std::uint32_t count = 0;
    for (const Message& message : world.stage.unread())
      messages_.set(count++, world, [&](auto& to, auto out) { to.message(out, message); });
    messages_.write(firstNumbers(count), pointer, out_);
  }

  void writeLedger(const World& world, std::size_t pointer) {
    for (const Goods goods : accounts_)
      ledger_.set(goods, world, [&](auto& to, auto out) { to.account(out, goods); });
    ledger_.write(accounts_, pointer, out_);
  }

  void writeSlots(const Slots& slots, std::size_t pointer) {
    std::uint32_t count = 0;
    for (const auto& slot : slots.saves()) {
      saves_.setTail(count, gameplay::mix(slots.hash(), count),
                     [&](auto out) { writeSlot(out, slot.first, slot.second); });
      ++count;
    }
    saves_.write(firstNumbers(count), pointer, out_);
  }

  std::span<const std::uint32_t> firstNumbers(std::size_t count) {
    while (numbers_.size() < count) numbers_.push_back(numbers_.size());
    return std::span(numbers_).first(count);
  }

  std::optional<Time> age_;  // Of the state that was written last.
  capnp::MallocMessageBuilder rootMessage_{32};
  schema::State::Builder root_ = rootMessage_.initRoot<schema::State>();
  PoolRows<schema::Unit, UnitId> units_;  // It lists the workers.
  SlotsById raiders_;
  PoolRows<schema::Building, BuildingId> buildings_;
  PoolRows<schema::Order, OrderId> orders_;
  Rows<schema::Player> players_;
  Rows<schema::Message> messages_;
  Rows<schema::Account> ledger_;
  Rows<schema::Slot> saves_;
  std::vector<std::uint32_t> accounts_;
  std::vector<std::uint32_t> numbers_;
  Output out_;
};

StateWriter::StateWriter() = default;
StateWriter::~StateWriter() = default;

Bytes StateWriter::write(const World& world, const Slots& slots) {
  if (!impl_ || impl_->isBloated()) impl_ = std::make_unique<Impl>();
  return impl_->write(world, slots);
}

void StateWriter::forget() { impl_.reset(); }

}  // namespace replay::colony
