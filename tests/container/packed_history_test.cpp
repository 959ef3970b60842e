#include <fmt/format.h>
#include <gmock/gmock.h>

#include "container/byte_lanes.h"
#include "container/history.h"
#include "core/packed.h"
#include "fixtures/random_replay.h"

namespace replay::test {
namespace {

void put(Buffer& out, std::uint64_t number, std::size_t bytes = 4) {
  for (; bytes > 0; --bytes, number >>= 8) out.push_back(static_cast<std::uint8_t>(number));
}
void put(Buffer& out, Bytes bytes) { out.insert(out.end(), bytes.begin(), bytes.end()); }
void putCounted(Buffer& out, Bytes bytes) {
  put(out, bytes.size());
  put(out, bytes);
}

Buffer packedOf(Bytes data, std::string_view types) {
  Buffer value = toBuffer(asBytes(packed::magic));
  putCounted(value, data);
  put(value, asBytes(types));
  return value;
}

/// Checks that history gives each view back.
class RoundTrip {
 public:
  /// Returns the size of the entry.
  std::size_t add(const Buffer& view) {
    const Bytes entry = encoder_.add(view);
    tracker_.add({.tick = tick_, .history = entry});
    EXPECT_TRUE(std::ranges::equal(tracker_.view().value_or(Bytes()), view)) << tick_.value;
    ++tick_;
    return entry.size();
  }

 private:
  HistoryEncoder encoder_{Schema::json()};
  ViewTracker tracker_;
  Tick tick_;
};

/// A random type, and a value of it.
struct Node {
  enum Kind { Number, Text, Any, Optional, Block, Struct, List, Map, Array, KindCount };

  /// The same `shape` gives the same type.
  Node(std::uint64_t ownShape, int ownDepth, Random& random) : shape(ownShape), depth(ownDepth) {
    kind = kindOf(shape, depth);
    const std::size_t length = depth < 3 ? 40 : 4;
    const std::size_t count = kind == Struct  ? 1 + shape / 16 % 5
                              : kind == Array ? shape / 16 % length
                              : kind >= List  ? random() % length
                              : kind >= Any   ? 1
                                              : 0;
    while (children.size() < count) children.push_back(newChild(children.size(), random));
    number = random() >> random() % 64;
    if (kind == Text) text = randomBytes(random, 0, random() % 50 == 0 ? 3000 : 12);
  }

  [[nodiscard]] static Kind kindOf(std::uint64_t shape, int depth) {
    return depth == 0 ? Struct : static_cast<Kind>(shape % (depth > 3 ? Any : KindCount));
  }
  [[nodiscard]] static std::uint64_t shapeOfChild(std::uint64_t shape, std::size_t field) {
    return (shape + field + 1) * 0x9e3779b97f4a7c15 >> 20;
  }
  Node newChild(std::size_t index, Random& random) const {
    return {kind == Any ? random() % 1000 : shapeOfChild(shape, kind == Struct ? index : 0),
            depth + 1, random};
  }

  void change(Random& random) {
    const auto place = [&](std::size_t more) {
      return children.begin() + static_cast<std::ptrdiff_t>(random() % (children.size() + more));
    };
    const bool isResizable = kind == List || kind == Map;
    if (!children.empty() && random() % 5 != 0) return place(0)->change(random);
    number += random() % 3;
    if (kind == Text) text.insert(text.begin() + std::ssize(text) / 2, random() % 5, 'x');
    if (kind == Text && random() % 2 == 0)
      text.erase(text.begin(), text.begin() + std::ssize(text) / 4);
    if (kind == Any) children = {newChild(0, random)};
    if (kind < List) return;
    const auto choice = random() % 5;
    if (choice == 0) std::ranges::shuffle(children, random);
    if (choice == 1 && !children.empty()) std::iter_swap(place(0), children.end() - 1);
    if (choice <= 2 && choice > 0 && isResizable && !children.empty()) children.erase(place(0));
    if (choice > 2 && isResizable) children.insert(place(1), newChild(0, random));
  }

  [[nodiscard]] static std::string typeOf(std::uint64_t shape, int depth) {
    const auto inner = [&](std::size_t field) {
      return typeOf(shapeOfChild(shape, field), depth + 1);
    };
    switch (kindOf(shape, depth)) {
      case Number:
        return fmt::format(R"("uint{}")", 8 << shape / 16 % 4);
      case Text:
        return R"("text")";
      case Any:
        return R"("any")";
      case Optional:
        return fmt::format(R"({{"optional":{}}})", inner(0));
      case Block:
        return fmt::format(R"({{"block":{}}})", inner(0));
      case List:
        return fmt::format(R"({{"list":{}}})", inner(0));
      case Map:
        return fmt::format(R"({{"map":{},"key":"uint32"}})", inner(0));
      case Array:
        return fmt::format(R"({{"array":{},"count":{}}})", inner(0),
                           shape / 16 % (depth < 3 ? 40 : 4));
      default:
        std::vector<std::string> fields;
        for (std::size_t index = 0; index < 1 + shape / 16 % 5; ++index) {
          fields.push_back(fmt::format(
              R"("{}":{})", index == shape / 128 % 4 ? "id" : std::to_string(index), inner(index)));
        }
        return fmt::format(R"({{"struct":{{{}}}}})", fmt::join(fields, ","));
    }
  }

  /// Tags count in the order in which they are met, so one change may renumber them all.
  void writeTagged(Buffer& out, std::vector<std::string>& types) const {
    put(out, types.size());
    types.push_back(fmt::format(R"("{}":{})", types.size(), typeOf(shape, depth)));
    write(out, types);
  }

  void write(Buffer& out, std::vector<std::string>& types) const {
    if (kind == Number) return put(out, number, 1 << shape / 16 % 4);
    if (kind == Text) return putCounted(out, text);
    if (kind == Any) return children.front().writeTagged(out, types);
    if (kind == Optional) put(out, number % 2, 1);
    if (kind == Optional && number % 2 == 0) return;
    if (kind == List || kind == Map) put(out, children.size());
    Buffer block;
    for (const Node& child : children) {
      if (kind == Map) put(out, child.number);
      child.write(kind == Block ? block : out, types);
    }
    if (kind == Block) putCounted(out, block);
  }

  [[nodiscard]] Buffer packed() const {
    Buffer data;
    std::vector<std::string> types;
    writeTagged(data, types);
    return packedOf(data, fmt::format("{{{}}}", fmt::join(types, ",")));
  }

  std::uint64_t shape;
  int depth;
  Kind kind;
  std::uint64_t number = 0;
  Buffer text;
  std::vector<Node> children;
};

TEST(PackedHistory, GivesBackRandomStatesAtEveryTick) {
  std::size_t viewBytes = 0;
  std::size_t entryBytes = 0;
  for (std::uint64_t seed = 0; seed < 120 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Node state(random(), 0, random);
    RoundTrip history;
    history.add(state.packed());
    for (int tick = 0; tick < 20; ++tick) {
      for (auto count = random() % 6; count > 0; --count) state.change(random);
      const Buffer view = state.packed();
      viewBytes += view.size();
      entryBytes += history.add(view);
    }
  }
  EXPECT_LT(entryBytes, viewBytes / 10);
}

TEST(PackedHistory, GivesBackViewsThatAreTextInSomeTicksOrAreDamaged) {
  for (std::uint64_t seed = 0; seed < 40 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Node state(random(), 0, random);
    RoundTrip history;
    for (int tick = 0; tick < 30; ++tick) {
      state.change(random);
      Buffer view = state.packed();
      const auto choice = random() % 5;
      if (choice == 0)
        view = toBuffer(asBytes(fmt::format(R"({{"some": "text", "n": {}}})", tick)));
      if (choice == 1) view[random() % view.size()] = static_cast<std::uint8_t>(random());
      history.add(view);
    }
  }
}

/// How a game stores its entities.
struct Form {
  const char* name;
  const char* listType;
  bool hasId = true;
  bool hasTag = false;
  bool hasName = false;
  bool isMap = false;
  bool isOptionalBlock = false;
};

struct Entity {
  explicit Entity(Random& random) : id(random()), rest(randomBytes(random, 32, 32)) {}

  std::uint32_t id;
  std::uint32_t x = 0;
  std::string name = "someone";
  Buffer rest;
};

Buffer viewOf(const std::vector<Entity>& entities, const Form& form) {
  Buffer data;
  put(data, 0);
  put(data, entities.size());
  for (const Entity& each : entities) {
    if (form.isMap) put(data, each.id);
    if (form.hasTag) put(data, 1 + each.id % 2);
    Buffer row;
    put(row, each.x);
    if (form.hasName) putCounted(row, asBytes(each.name));
    put(row, each.id);
    put(row, Bytes(each.rest).first(form.hasTag && each.id % 2 == 1 ? 20 : 32));
    if (form.isOptionalBlock) put(data, 1, 1);
    form.isOptionalBlock ? putCounted(data, row) : put(data, row);
  }
  const auto row = [&](int rest) {
    return fmt::format(
        R"({{"struct":{{"x":"int32",{}"{}":"uint32","rest":{{"array":"uint8","count":{}}}}}}})",
        form.hasName ? R"("name":"text",)" : "", form.hasId ? "id" : "serial", rest);
  };
  return packedOf(data,
                  fmt::format(R"({{"0":{},"1":{},"2":{}}})",
                              fmt::format(fmt::runtime(form.listType), row(32)), row(32), row(20)));
}

constexpr std::array forms{
    Form{"a table", R"({{"list":{}}})"},
    Form{"a table with no ids", R"({{"list":{}}})", false},
    Form{"tagged rows", R"({{"list":"any"}})", true, true},
    Form{"rows with texts", R"({{"list":{}}})", true, false, true},
    Form{"tagged rows with texts and no ids", R"({{"list":"any"}})", false, true, true},
    Form{"a map", R"({{"map":{},"key":"uint32"}})", false, false, true, true},
    Form{"optional blocks", R"({{"list":{{"optional":{{"block":{}}}}}}})", true, false, false,
         false, true}};

TEST(PackedHistory, PaysOnlyForWhatChangesWhenObjectsComeAndGo) {
  for (const Form& form : forms) {
    for (const std::size_t oneIn : {4, 1}) {
      Random random(oneIn);
      std::vector<Entity> entities;
      while (entities.size() < 600) entities.emplace_back(random);
      const auto place = [&] { return entities.begin() + static_cast<int>(random() % 590); };
      RoundTrip history;
      history.add(viewOf(entities, form));
      for (int tick = 0; tick < 8; ++tick) {
        for (Entity& each : entities) each.x += random() % oneIn == 0 ? 1 : 0;
        entities.erase(place());
        entities.insert(place(), Entity(random));
        *place() = entities.back();
        entities.back() = Entity(random);
        place()->name += " else";
        // A change of one byte takes 4. A tail that was stored again would take some 10,000.
        EXPECT_LT(history.add(viewOf(entities, form)), 4 * entities.size() / oneIn + 900)
            << form.name << ", of which one in " << oneIn << " changes";
      }
    }
  }
}

TEST(PackedHistory, FollowsRowsByTheirIdsThroughAShuffle) {
  Random random(1);
  std::vector<Entity> entities;
  while (entities.size() < 600) entities.emplace_back(random);
  RoundTrip history;
  history.add(viewOf(entities, forms[3]));
  std::ranges::shuffle(entities, random);
  EXPECT_LT(history.add(viewOf(entities, forms[3])), 6 * entities.size());
}

TEST(PackedHistory, FollowsAQueueThatLosesItsFront) {
  Random random(2);
  std::vector<Entity> entities;
  Buffer numbers = randomBytes(random, 20'000, 20'000);
  RoundTrip ofRows;
  RoundTrip ofNumbers;
  for (int tick = 0; tick < 4; ++tick) {
    while (entities.size() < 600) entities.emplace_back(random);
    Buffer data(4);
    putCounted(data, numbers);
    const std::size_t forRows = ofRows.add(viewOf(entities, forms[1]));
    const std::size_t forNumbers = ofNumbers.add(packedOf(data, R"({"0":{"list":"uint8"}})"));
    EXPECT_TRUE(tick == 0 || (forRows < 1500 && forNumbers < 200)) << forRows << " " << forNumbers;
    entities.erase(entities.begin(), entities.begin() + 20);
    std::ranges::rotate(numbers, numbers.begin() + 7);
  }
}

TEST(ByteLanes, FindTheSameBytesOnAnyProcessor) {
  Random random(3);
  for (int round = 0; round < 200; ++round) {
    const Buffer before = randomBytes(random, lanes::compared, lanes::compared);
    Buffer after = before;
    std::uint64_t mask = random();
    mask &= random();
    for (std::size_t index = 0; index < after.size(); ++index)
      after[index] ^= (mask >> index & 1) << random() % 8;
    ASSERT_EQ(lanes::differingBytes(before.data(), after.data()), mask);
    ASSERT_EQ(lanes::differingBytesByWords(before.data(), after.data()), mask);
  }
}

TEST(BytePatch, GivesBackChangesOfEveryLengthAndSpacing) {
  Random random(4);
  MoveSamples samples;
  Buffer spare;
  for (int round = 0; round < 300; ++round) {
    Buffer value = randomBytes(random, 0, round % 10 == 0 ? 40'000 : 600);
    Buffer after = value;
    const std::size_t longest = std::size_t{2} << random() % 13;
    for (std::size_t at = random() % longest; at < after.size(); at += random() % longest) {
      for (auto count = random() % longest / 2 + 1; count > 0 && at < after.size(); --count)
        ++after[at++];
    }
    if (round % 3 == 0) after.resize(random() % (2 * after.size() + 1), 7);
    ScratchBytes patch;
    writeBytePatch(value, after, patch, samples);
    applyBytePatch(toBuffer(patch.bytes()), value, spare);
    ASSERT_TRUE(value == after) << "round " << round;
  }
}

}  // namespace
}  // namespace replay::test
