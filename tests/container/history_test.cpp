#include "container/history.h"

#include <capnp/any.h>
#include <capnp/serialize.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "container/byte_patch.h"
#include "core/error_from.h"
#include "core/value_json.h"
#include "fixtures/random_replay.h"
#include "support/errors.h"

namespace replay::test {
namespace {

/// Stores the views as history in a file, and gives what a reader of that file finds.
std::vector<Buffer> throughAFile(const Schema& schema, const std::vector<Buffer>& views,
                                 std::size_t* patchBytes = nullptr) {
  WholeReplay replay{{.model = {.stateSchema = schema}}};
  HistoryEncoder encoder(schema);
  for (const Buffer& view : views) {
    const Buffer entry = toBuffer(encoder.add(view));
    if (patchBytes != nullptr && !replay.ticks.empty()) *patchBytes += entry.size();
    TickBuffer& tick = replay.addTick();
    tick.history = entry;
    if (tick.tick.value % 17 == 16) tick.keyframe = {view};
  }
  const Buffer file = replay.toRply();
  Reader reader = readerOf(file);
  ViewTracker tracker;
  std::vector<Buffer> found;
  while (const TickRecord* record = reader.next()) {
    tracker.add(*record);
    const Bytes view = tracker.view().value_or(asBytes("none"));
    // The tracker's own message keeps its gaps from one patch to the next.
    PatchedMessage compact;
    const bool isMessage =
        TypeTable::of(schema) != nullptr && !errorFrom([&] { compact.assign(view); });
    found.push_back(toBuffer(isMessage ? compact.bytes() : view));
  }
  return found;
}

/// A value of any shape, which can be changed a little at a time and written as JSON or as a
/// message.
struct Tree {
  enum Kind { Null, Number, Text, Numbers, Struct, StructList, PointerList, KindCount };

  static Tree make(Random& random, int depth, std::optional<Kind> wanted = {}) {
    Tree tree{wanted.value_or(static_cast<Kind>(random() % (depth > 3 ? Struct : KindCount))),
              random() >> random() % 64};
    if (tree.kind == Text || tree.kind == Numbers)
      tree.bytes = randomBytes(random, 0, random() % 8 == 0 ? 900 : 12);
    for (auto count = tree.kind == Struct  ? 3
                      : tree.kind > Struct ? random() % 5
                                           : 0;
         count > 0; --count) {
      tree.children.push_back(tree.newChild(random, depth));
    }
    return tree;
  }
  Tree newChild(Random& random, int depth) const {
    return make(random, depth + 1, kind == StructList ? std::optional(Struct) : std::nullopt);
  }

  void change(Random& random, int depth) {
    if (!children.empty() && random() % 4 != 0) {
      Tree& child = children[random() % children.size()];
      random() % 8 == 0 ? void(child = newChild(random, depth)) : child.change(random, depth + 1);
    } else if (kind > Struct) {
      const auto place =
          children.begin() + static_cast<std::ptrdiff_t>(random() % (children.size() + 1));
      if (random() % 5 == 0) return std::ranges::reverse(children), void();
      place != children.end() && random() % 2 == 0
          ? children.erase(place)
          : children.insert(place, newChild(random, depth));
    } else if (!bytes.empty()) {
      const auto place = bytes.begin() + static_cast<std::ptrdiff_t>(random() % bytes.size());
      random() % 2 == 0 ? void(*place ^= 4) : void(bytes.insert(place, random() % 9, 7));
    } else {
      number += random() % 3;
    }
  }

  [[nodiscard]] std::string json() const {
    std::vector<std::string> parts;
    parts.reserve(children.size());
    for (const Tree& child : children) parts.push_back(child.json());
    if (kind == Struct)
      return fmt::format(R"({{"id": {}, "a":{},  "b":{}, "c" : {}}})", number % 50, parts[0],
                         parts[1], parts[2]);
    if (kind > Struct) return fmt::format("[{}]", fmt::join(parts, ", "));
    if (kind == Text) return fmt::format(R"("{:x}")", fmt::join(bytes, ""));
    return kind == Numbers ? fmt::format("[{}]", fmt::join(bytes, ","))
           : kind == Null  ? "null"
                           : fmt::format("{}.50", number);
  }

  void build(capnp::AnyPointer::Builder out) const {
    if (kind == Number) out.initAs<capnp::List<bool>>(number % 70 + 1).set(number % 70, true);
    if (kind == Text) out.setAs<capnp::Data>({bytes.data(), bytes.size()});
    if (kind == Numbers) {
      auto list = out.initAs<capnp::List<std::uint16_t>>(bytes.size());
      for (unsigned index = 0; index < list.size(); ++index) list.set(index, bytes[index]);
    }
    if (kind == Struct) buildStruct(out.initAsAnyStruct(1 + number % 2, 3));
    if (kind == StructList) {
      auto list = out.initAsListOfAnyStruct(2, 3, children.size());
      for (unsigned index = 0; index < list.size(); ++index)
        children[index].buildStruct(list[index]);
    }
    if (kind == PointerList) {
      auto list = out.initAsAnyList(capnp::ElementSize::POINTER, children.size())
                      .as<capnp::List<capnp::AnyPointer>>();
      for (unsigned index = 0; index < list.size(); ++index) children[index].build(list[index]);
    }
  }
  void buildStruct(capnp::AnyStruct::Builder out) const {
    std::memcpy(out.getDataSection().end() - sizeof number, &number, sizeof number);
    for (unsigned index = 0; index < 3; ++index)
      children[index].build(out.getPointerSection()[index]);
  }
  [[nodiscard]] Buffer message() const {
    capnp::MallocMessageBuilder builder(1 << 16);
    build(builder.getRoot<capnp::AnyPointer>());
    const auto segment = builder.getSegmentsForOutput()[0].asBytes();
    return {segment.begin(), segment.end()};
  }

  Kind kind = Null;
  std::uint64_t number = 0;
  Buffer bytes;
  std::vector<Tree> children;
};

std::vector<Buffer> viewsOfAChangingTree(std::uint64_t seed, bool asJson) {
  Random random(seed);
  Tree tree = Tree::make(random, 0, Tree::Struct);
  std::vector<Buffer> views;
  for (int tick = 0; tick < 60; ++tick) {
    for (auto count = random() % 4; count > 0; --count) tree.change(random, 0);
    views.push_back(asJson ? toBuffer(asBytes(" " + tree.json() + "\n")) : tree.message());
  }
  return views;
}

TEST(History, GivesBackMessagesOfRandomShapesAtEveryTick) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    // These are built in the order in which a patch rebuilds them, so even the bytes are the same.
    const std::vector<Buffer> views = viewsOfAChangingTree(seed, false);
    ASSERT_TRUE(throughAFile(everythingSchema(), views) == views) << "seed " << seed;
  }
}

TEST(History, KeepsEarlierValuesOutOfAWholeEntry) {
  const Schema schema = everythingSchema();
  const auto viewWith = [&](std::string_view text) {
    return schema.fromJson(fmt::format(R"({{"lists":{{"texts":["{}"]}}}})", text));
  };
  HistoryEncoder encoder(schema);
  ViewTracker tracker;
  tracker.add({.history = encoder.add(viewWith("secret"))});
  tracker.add({.tick = {1}, .history = encoder.add(viewWith("plain"))});
  const Buffer entry = tracker.wholeEntry().value();
  EXPECT_EQ(toBuffer(Bytes(entry).subspan(1)), viewWith("plain"));
}

TEST(History, GivesBackTheValuesOfEveryType) {
  Random random(1);
  std::vector<Buffer> views(200);
  std::ranges::generate(views, [&] { return randomEverything(random); });
  const std::vector<Buffer> found = throughAFile(everythingSchema(), views);
  for (std::size_t tick = 0; tick < views.size(); ++tick)
    ASSERT_EQ(everythingAsText(found.at(tick)), everythingAsText(views[tick]));
}

TEST(History, GivesBackTheExactTextOfRandomJsonAndRawBytes) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const std::vector<Buffer> views = viewsOfAChangingTree(seed, true);
    for (const Schema& schema : {Schema::json(), Schema()})
      ASSERT_TRUE(throughAFile(schema, views) == views) << "seed " << seed;
  }
}

TEST(History, KeepsViewsThatDoNotFitTheirSchema) {
  const std::vector<Buffer> views = {
      toBuffer(asBytes("{}")), toBuffer(asBytes("{no json")), {}, Buffer(16, 0xfe), Buffer(8, 0),
      toBuffer(asBytes("[1]"))};
  for (const Schema& schema : {Schema::json(), everythingSchema()})
    EXPECT_EQ(throughAFile(schema, views), views);
}

TEST(History, PaysOnlyForTheElementThatAJsonListGains) {
  const auto listFrom = [](int first) {
    std::string text = "[";
    for (int id = first; id < 500; ++id) text += fmt::format(R"({{"id":{},"x":{}}},)", id, id * 7);
    return toBuffer(asBytes(text + "0]"));
  };
  std::size_t patchBytes = 0;
  throughAFile(Schema::json(), {listFrom(1), listFrom(0), listFrom(2)}, &patchBytes);
  EXPECT_LT(patchBytes, 60);
}

TEST(History, ThatIsDamagedGivesAnErrorOrAViewWithinTheLimit) {
  Random random(5);
  int refused = 0;
  for (const bool asJson : {false, true}) {
    const std::vector<Buffer> views = viewsOfAChangingTree(3, asJson);
    HistoryEncoder encoder(asJson ? Schema::json() : everythingSchema());
    encoder.add(views.front());
    const Buffer entry = toBuffer(encoder.add(views.back()));
    const Keyframe start{views.front()};
    for (int round = 0; round < 1500; ++round) {
      Buffer damaged = entry;
      damaged[1 + random() % (damaged.size() - 1)] = random();
      ViewTracker tracker;
      tracker.add({.keyframe = &start, .history = Bytes()});
      tracker.add({.tick = {1}, .history = damaged});
      const auto error = errorFrom([&] {
        ASSERT_LE(tracker.view().value_or(Bytes()).size(),
                  limits::expansionOf(start.save.size() + entry.size()));
      });
      if (!error) continue;
      ASSERT_THAT(error->what(), testing::HasSubstr("history up to tick 1 is damaged"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 300);
}

TEST(BytePatch, FindsDataThatHasMoved) {
  Random random(2);
  const Buffer before = randomBytes(random, 100'000, 100'000);
  Buffer after = before;
  after.insert(after.begin() + 1000, 37, 1);
  after.erase(after.begin() + 50'000, after.begin() + 50'301);
  for (std::size_t offset = 0; offset < after.size(); offset += 211) ++after[offset];
  ScratchBytes patch;
  MoveSamples samples;
  writeBytePatch(before, after, patch, samples);
  EXPECT_LT(patch.size(), 4000);
  Buffer value = before;
  applyBytePatch(patch.bytes(), value);
  EXPECT_TRUE(value == after);
}

TEST(BytePatch, IsRefusedBeforeItAllocatesMoreThanTheLimit) {
  Buffer value(10);
  EXPECT_THAT(messageOf([&] {
                applyBytePatch(Buffer{0x80, 0x80, 0x80, 0x40, 0}, value);
              }),
              testing::HasSubstr("expands too far"));
  EXPECT_THAT(messageOf([&] {
                applyBytePatch(Buffer{10, 2, 1, 0}, value);
              }),
              testing::HasSubstr("outside"));
}

}  // namespace
}  // namespace replay::test
