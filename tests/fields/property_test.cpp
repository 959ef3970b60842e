// Random types, laid out with random padding and filled with random values.

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

#include "container/history.h"
#include "core/compare.h"
#include "core/json_writer.h"
#include "replay/described.h"

namespace replay::test {
namespace {

using Address = std::uint8_t*;

/// Memory for the objects of one test, which loads allocate from too.
std::vector<Buffer>& heap() {
  static std::vector<Buffer> blocks;
  return blocks;
}
void* allocateZeros(std::size_t count, std::size_t size) {
  return heap().emplace_back(count * size + 1).data();
}

template <typename Value>
void put(Address at, Value value) {
  std::memcpy(at, &value, sizeof value);
}

/// Makes one state, and beside it the JSON that it should stand for.
struct Filler {
  Filler(unsigned seed, unsigned noiseSeed) : values(seed), noise(noiseSeed) {}

  std::size_t below(std::size_t limit) { return values() % limit; }
  /// The bits of the next value. One of them is flipped in the value that is to be changed.
  std::uint64_t leaf(std::size_t width) {
    const std::uint64_t bits = values() & UINT64_MAX >> (64 - width);
    return leaves++ == changedLeaf ? bits ^ std::uint64_t{1} << noise() % width : bits;
  }
  Address allocate(std::size_t size) {
    Buffer& block = heap().emplace_back(size + 1);
    for (std::uint8_t& byte : block) byte = noise();
    return block.data();
  }

  std::mt19937_64 values;
  std::mt19937_64 noise;  ///< For all that must not count.
  std::size_t leaves = 0;
  std::size_t changedLeaf = SIZE_MAX;
  std::vector<Address> items;  ///< What references point to. The id of each is its index.
  JsonWriter json;
};

struct Piece {
  replay_line line{};
  std::function<void(Address, Filler&)> fill;
};

class RandomType {
 public:
  explicit RandomType(unsigned seed) : random_(seed) {
    item_ = &keepType({{.name = "id", .kind = REPLAY_KIND_SIGNED, .extent = 4, .size = 4}}, 4);
    const Piece content = structOf(0);
    const std::size_t size = content.line.size;
    replay_line first = content.line;
    first.name = "content";
    type = &keepType({first,
                      {.name = "items",
                       .shape = REPLAY_SHAPE_ARRAY,
                       .kind = REPLAY_KIND_OBJECT,
                       .offset = static_cast<std::ptrdiff_t>(size),
                       .extent = 12,
                       .size = 4,
                       .type = item_,
                       .length = 3}},
                     size + 12);
    fill_ = content.fill;
  }

  Address make(Filler& filler) const {
    const Address object = filler.allocate(type->size);
    for (std::int32_t id = 0; id < 3; ++id) {
      put(filler.items.emplace_back(object + type->size - 12 + id * 4), id);
    }
    filler.json.beginObject().key("content");
    fill_(object, filler);
    filler.json.key("items").raw(R"([{"id":0},{"id":1},{"id":2}])").endObject();
    return object;
  }

  const replay_type* type = nullptr;

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  replay_type& keepType(std::vector<replay_line> lines, std::size_t size) {
    lines.emplace_back();
    return types_.emplace_back(
        replay_type{REPLAY_ABI_VERSION, nullptr, size, lines_.emplace_back(lines).data(), 0});
  }
  const replay_line* keepLine(const replay_line& line) {
    return lines_.emplace_back(1, line).data();
  }

  static replay_line valueLine(int kind, std::size_t size) {
    return {.name = "", .kind = kind, .extent = size, .size = size};
  }

  Piece integer() {
    const std::size_t size = std::size_t{1} << below(4);
    const bool isSigned = below(2) == 0;
    return {valueLine(isSigned ? REPLAY_KIND_SIGNED : REPLAY_KIND_UNSIGNED, size),
            [=](Address at, Filler& filler) {
              const std::uint64_t bits = filler.leaf(size * 8);
              std::memcpy(at, &bits, size);
              const std::size_t spare = 64 - size * 8;
              filler.json.raw(isSigned ? std::to_string(std::int64_t(bits << spare) >> spare)
                                       : std::to_string(bits));
            }};
  }

  template <typename Real, typename Bits>
  static Piece real() {
    return {valueLine(REPLAY_KIND_REAL, sizeof(Real)), [](Address at, Filler& filler) {
              constexpr Real infinity = std::numeric_limits<Real>::infinity();
              const std::size_t choice = filler.below(12);
              if (choice == 0) {
                put<Bits>(at, std::bit_cast<Bits>(infinity) | filler.noise() | 1);
                return void(filler.json.raw("NaN"));
              }
              // With the exponent's top bit clear, the number is finite.
              const Real number =
                  choice == 1 ? -infinity
                              : std::bit_cast<Real>(Bits(filler.leaf(sizeof(Real) * 8 - 2)));
              put(at, number);
              choice == 1 ? filler.json.raw("-Infinity") : filler.json.real(number);
            }};
  }

  static std::string word(Filler& filler, std::size_t longest) {
    std::string text(filler.below(longest + 1), ' ');
    for (char& letter : text) letter = static_cast<char>('a' + filler.leaf(4));
    filler.json.value(text);
    return text;
  }

  Piece value(int depth) {
    switch (below(depth < 3 ? 13 : 9)) {
      case 0:
        return {valueLine(REPLAY_KIND_BOOL, 1), [](Address at, Filler& filler) {
                  const bool isSet = filler.leaf(1) != 0;
                  *at = isSet ? 1 + filler.noise() % 255 : 0;
                  filler.json.value(isSet);
                }};
      case 1:
      case 2:
        return real<float, std::uint32_t>();
      case 3:
        return real<double, std::uint64_t>();
      case 4:
        return below(2) == 0 ? text() : reference();
      case 9:
      case 10:
        return structOf(depth + 1);
      case 11:
        return pointerTo(structOf(depth + 1));
      case 12:
        return variant(depth + 1);
      default:
        return integer();
    }
  }

  Piece text() {
    if (below(2) == 0) {
      return {valueLine(REPLAY_KIND_CHARS, 7), [](Address at, Filler& filler) {
                const std::string text = word(filler, 6);
                std::memcpy(at, text.c_str(), text.size() + 1);
              }};
    }
    Piece piece{valueLine(REPLAY_KIND_C_STRING, sizeof(void*)), [](Address at, Filler& filler) {
                  const std::string text = word(filler, 9);
                  put(at, std::memcpy(filler.allocate(12), text.c_str(), text.size() + 1));
                }};
    piece.line.allocate = allocateZeros;
    return piece;
  }

  Piece reference() {
    Piece piece{valueLine(REPLAY_KIND_OTHER, sizeof(void*)), [](Address at, Filler& filler) {
                  const std::uint64_t id = filler.leaf(2);
                  put(at, id < 3 ? filler.items[id] : nullptr);
                  id < 3 ? filler.json.value(id) : filler.json.null();
                }};
    piece.line.target = item_;
    return piece;
  }

  static Piece pointerTo(const Piece& object) {
    Piece piece{valueLine(REPLAY_KIND_POINTER, sizeof(void*)), [=](Address at, Filler& filler) {
                  const Address target =
                      filler.below(5) == 0 ? nullptr : filler.allocate(object.line.size);
                  put(at, target);
                  target != nullptr ? object.fill(target, filler) : void(filler.json.null());
                }};
    piece.line.type = object.line.type;
    piece.line.allocate = allocateZeros;
    return piece;
  }

  /// Each of these fills its struct's memory from `offset` on, and sets its line's extent.
  Piece field(int depth, std::ptrdiff_t offset) {
    const std::size_t shape = below(10);
    if (shape == 0 && depth < 3) return list(structOf(depth + 1, sizeof(void*)), offset);
    const Piece element = value(depth);
    Piece piece = shape >= 1 && shape <= 3 ? array(element, shape, depth, offset) : element;
    piece.line.offset = offset;
    return piece;
  }

  /// A fixed array, one with a count before it, or a span with a count before it.
  Piece array(const Piece& element, std::size_t shape, int depth, std::ptrdiff_t& offset) {
    const std::size_t length = 1 + below(depth == 0 && below(3) == 0 ? 300 : 4);
    Piece piece{element.line, [=](Address at, Filler& filler) {
                  const std::size_t count = shape == 1 ? length : filler.below(length + 1);
                  if (shape != 1) put<std::int16_t>(at - 2, static_cast<std::int16_t>(count));
                  const Address first =
                      shape == 3 ? filler.allocate(count * element.line.size) : at;
                  if (shape == 3) put(at, first);
                  filler.json.beginArray();
                  for (std::size_t index = 0; index < count; ++index)
                    element.fill(first + index * element.line.size, filler);
                  filler.json.endArray();
                }};
    replay_line& line = piece.line;
    line.shape = shape == 3 ? REPLAY_SHAPE_SPAN : REPLAY_SHAPE_ARRAY;
    line.length = shape == 3 ? 0 : length;
    line.extent = shape == 3 ? sizeof(void*) : length * line.size;
    line.allocate = allocateZeros;
    if (shape == 1) return piece;
    replay_line count = valueLine(REPLAY_KIND_SIGNED, 2);
    count.offset = std::exchange(offset, offset + 2);
    line.count = keepLine(count);
    return piece;
  }

  /// Each element begins with its link.
  Piece list(const Piece& element, std::ptrdiff_t offset) {
    Piece piece{element.line, [=](Address link, Filler& filler) {
                  filler.json.beginArray();
                  for (std::size_t left = filler.below(4); left > 0; --left) {
                    const Address next = filler.allocate(element.line.size);
                    put(std::exchange(link, next), next);
                    element.fill(next, filler);
                  }
                  put(link, Address());
                  filler.json.endArray();
                }};
    piece.line.shape = REPLAY_SHAPE_LIST;
    piece.line.offset = offset;
    piece.line.extent = sizeof(void*);
    piece.line.next = keepLine(valueLine(REPLAY_KIND_POINTER, sizeof(void*)));
    piece.line.allocate = allocateZeros;
    return piece;
  }

  Piece objectOf(std::vector<replay_line> lines, std::size_t size,
                 std::function<void(Address, Filler&)> fill) {
    Piece piece{valueLine(REPLAY_KIND_OBJECT, size), std::move(fill)};
    piece.line.type = &keepType(std::move(lines), size);
    return piece;
  }

  /// With `isBare`, it writes its members and no braces.
  Piece structOf(int depth, std::size_t size = 0, bool isBare = false) {
    static constexpr const char* names[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    std::vector<Piece> fields;
    std::vector<replay_line> lines;
    for (std::size_t count = 1 + below(depth == 0 ? 8 : 5); fields.size() < count;) {
      if (below(3) == 0) size += below(4);
      Piece piece = field(depth, static_cast<std::ptrdiff_t>(size));
      piece.line.name = names[fields.size()];
      size = piece.line.offset + piece.line.extent;
      lines.push_back(fields.emplace_back(piece).line);
    }
    return objectOf(lines, size + below(3), [=](Address at, Filler& filler) {
      if (!isBare) filler.json.beginObject();
      for (const Piece& each : fields) {
        filler.json.key(each.line.name);
        each.fill(at + each.line.offset, filler);
      }
      if (!isBare) filler.json.endObject();
    });
  }

  Piece variant(int depth) {
    static constexpr const char* names[] = {"one", "other"};
    const std::array cases{structOf(depth, 0, true), structOf(depth, 0, true)};
    std::vector lines{valueLine(REPLAY_KIND_UNSIGNED, 1), cases[0].line, cases[1].line};
    lines[0].name = "type";
    lines[0].role = REPLAY_ROLE_TAG;
    for (int tag = 0; tag < 2; ++tag) {
      replay_line& line = lines[tag + 1];
      line.name = names[tag];
      line.role = REPLAY_ROLE_CASE;
      line.offset = 1;
      line.tag = tag;
    }
    return objectOf(lines, 1 + std::max(lines[1].size, lines[2].size),
                    [=](Address at, Filler& filler) {
                      *at = filler.below(2);
                      filler.json.beginObject().member("type", std::string_view(names[*at]));
                      cases.at(*at).fill(at + 1, filler);
                      filler.json.endObject();
                    });
  }

  std::mt19937 random_;
  std::deque<std::vector<replay_line>> lines_;
  std::deque<replay_type> types_;
  const replay_type* item_ = nullptr;
  std::function<void(Address, Filler&)> fill_;
};

class RandomTypes : public testing::Test {
 protected:
  static void forEachType(
      const std::function<void(const RandomType&, FieldCodec&, unsigned)>& test) {
    for (unsigned seed = 0; seed < 200 && !HasFailure(); ++seed) {
      SCOPED_TRACE(seed);
      const RandomType random(seed);
      FieldCodec codec(random.type);
      test(random, codec, seed);
      heap().clear();
    }
  }
  static Buffer packed(FieldCodec& codec, const RandomType& random, Filler filler) {
    Buffer state;
    codec.pack(random.make(filler), state);
    return state;
  }
};

TEST_F(RandomTypes, TheViewHoldsEveryValueExactly) {
  forEachType([](const RandomType& random, FieldCodec& codec, unsigned seed) {
    Filler filler(seed, 0);
    const std::string view = codec.toJson(random.make(filler));
    EXPECT_TRUE(equalAsJson(view, filler.json.text())) << view << '\n' << filler.json.text();
  });
}

TEST_F(RandomTypes, NoPaddingOrAddressReachesTheBytes) {
  forEachType([](const RandomType& random, FieldCodec& codec, unsigned seed) {
    FieldCodec fresh(random.type);
    packed(codec, random, {seed + 1, 0});
    EXPECT_EQ(packed(codec, random, {seed, 1}), packed(fresh, random, {seed, 2}));
  });
}

TEST_F(RandomTypes, AnyOneChangeChangesTheHash) {
  forEachType([](const RandomType& random, FieldCodec& codec, unsigned seed) {
    Filler first(seed, 0);
    random.make(first);
    const std::uint64_t hash = codec.hash(Schema::packed(), packed(codec, random, {seed, 0}));
    for (std::size_t leaf = 0; leaf < first.leaves; leaf += 1 + first.leaves / 12) {
      Filler changed(seed, 0);
      changed.changedLeaf = leaf;
      EXPECT_NE(codec.hash(Schema::packed(), packed(codec, random, changed)), hash) << leaf;
    }
  });
}

TEST_F(RandomTypes, ALoadGivesTheStateBackOverZerosOrOverAnother) {
  forEachType([](const RandomType& random, FieldCodec& codec, unsigned seed) {
    const Buffer save = packed(codec, random, {seed, 0});
    Filler other(seed + 1, 1);
    for (void* object :
         {allocateZeros(1, random.type->size), static_cast<void*>(random.make(other))}) {
      codec.read(save, object);
      Buffer loaded;
      codec.pack(object, loaded);
      EXPECT_EQ(loaded, save);
    }
  });
}

TEST_F(RandomTypes, HistoryGivesEveryTickBack) {
  forEachType([](const RandomType& random, FieldCodec& codec, unsigned seed) {
    HistoryEncoder encoder(Schema::packed());
    ViewTracker tracker;
    for (unsigned tick = 0; tick < 6; ++tick) {
      Filler filler(seed + tick / 3, tick);
      filler.changedLeaf = tick;
      const Buffer view = packed(codec, random, filler);
      const Buffer entry = toBuffer(encoder.add(view));
      tracker.add({.tick = {tick}, .history = entry});
      EXPECT_EQ(toBuffer(tracker.view().value_or(Bytes())), view);
    }
  });
}

}  // namespace
}  // namespace replay::test
