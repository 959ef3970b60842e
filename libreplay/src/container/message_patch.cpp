#include "container/message_patch.h"

#include <bit>
#include <utility>

#include "container/byte_patch.h"
#include "core/error_from.h"
#include "core/intrinsics.h"
#include "core/message_equality.h"

namespace replay {
namespace {

using wire::ElementSize;

/// How a pointer's patch starts. A new list adds its ElementSize to NewList.
enum PointerTag : std::uint8_t { Null, SameShape, NewStruct, NewList };

bool holdsStructs(ElementSize size) { return size >= ElementSize::Pointer; }

/// Whether it is null, or leads to a list that holds no pointers.
bool isLeaf(wire::Pointer pointer) {
  return wire::isNull(pointer) ||
         (wire::Reader::isList(pointer) && !holdsStructs(static_cast<ElementSize>(pointer[4] & 7)));
}

/// A list of pointers is patched as a list of structs that hold one pointer each.
wire::List readList(wire::Reader& reader, wire::Pointer pointer) {
  wire::List list = reader.readList(pointer);
  if (list.size == ElementSize::Pointer) list.first.pointers = 1;
  return list;
}

std::size_t bytesIn(ElementSize size, std::size_t count) {
  return (count * wire::bitsOf(size) + 7) / 8;
}
Bytes bytesOf(const wire::List& list) { return {list.first.start, bytesIn(list.size, list.count)}; }

/// Each write function appends a patch, and returns whether that changes anything. If not, its
/// caller takes the patch back. `type` is the struct that is expected there, and may be null.
class PatchWriter {
 public:
  PatchWriter(Bytes before, Bytes after, const TypeTable& types, std::span<KeyMatcher> matchers,
              ScratchBytes& out)
      : before_(before),
        after_(after),
        equality_(before_, before.size(), after_, after.size()),
        types_(types),
        matchers_(matchers),
        out_(out) {}

  bool writeRoot() { return writePointer(before_.root(), after_.root(), &types_.root(), 0); }

 private:
  bool writePointer(wire::Pointer was, wire::Pointer now, const StructType* type, int depth) {
    if (wire::isNull(now)) {
      out_.append(Null);
      return !wire::isNull(was);
    }
    wire::checkDepth(depth);
    const bool isList = wire::Reader::isList(now);
    const bool isSameKind = !wire::isNull(was) && wire::Reader::isList(was) == isList;
    if (isList) {
      return writeList(isSameKind ? std::optional(readList(before_, was)) : std::nullopt,
                       readList(after_, now), type, depth);
    }
    const wire::Struct old = isSameKind ? before_.readStruct(was) : wire::Struct();
    const wire::Struct value = after_.readStruct(now);
    const bool isSameShape = isSameKind && haveSameSizes(old, value);
    out_.append(isSameShape ? SameShape : NewStruct);
    if (!isSameShape) writeSizes(value);
    return writeStruct(isSameShape ? old : wire::Struct(), value, type, depth) || !isSameShape;
  }

  void writeSizes(wire::Struct value) {
    appendVarint(out_, value.dataWords);
    appendVarint(out_, value.pointers);
  }

  bool writeStruct(wire::Struct was, wire::Struct now, const StructType* type, int depth) {
    std::size_t nextSlot = 0;
    for (std::size_t slot = 0; slot < now.dataWords; ++slot) {
      if (was.value(slot, 64) == now.value(slot, 64)) continue;
      appendVarint(out_, slot + 1 - std::exchange(nextSlot, slot + 1));
      writeWord(was.value(slot, 64), now.value(slot, 64));
    }
    for (std::size_t index = 0; index < now.pointers; ++index) {
      // A struct or a list of them is compared as its patch is written, and so only once.
      if (isLeaf(now.pointer(index)) &&
          equality_.isSame(was.pointer(index), now.pointer(index), depth + 1)) {
        continue;
      }
      const std::size_t slot = now.dataWords + index;
      const std::size_t start = out_.size();
      appendVarint(out_, slot + 1 - nextSlot);
      if (writePointer(was.pointer(index), now.pointer(index), typeBehind(type, index),
                       depth + 1)) {
        nextSlot = slot + 1;
      } else {
        out_.shrinkTo(start);
      }
    }
    out_.append(0);
    return nextSlot > 0;
  }

  void writeWord(std::uint64_t was, std::uint64_t now) {
    const std::size_t mask = out_.size();
    out_.append(0);
    for (std::uint64_t differing = was ^ now; differing != 0;) {
      const int shift = std::countr_zero(differing) & ~7;
      out_.append(static_cast<std::uint8_t>((now >> shift) - (was >> shift)));
      out_.data()[mask] |= 1U << shift / 8;
      differing &= ~(std::uint64_t{0xff} << shift);
    }
  }

  bool writeList(std::optional<wire::List> was, const wire::List& now, const StructType* type,
                 int depth) {
    if (was && (was->size != now.size || !haveSameSizes(was->first, now.first))) was.reset();
    if (was && !holdsStructs(now.size)) {
      if (was->count == now.count && asText(bytesOf(*was)) == asText(bytesOf(now))) return false;
      // A short text is written whole, since the same few words tend to come again.
      if (bytesOf(now).size() <= 32) was.reset();
    }
    out_.append(was ? SameShape : NewList + static_cast<std::uint8_t>(now.size));
    if (!was && now.size == ElementSize::Struct) writeSizes(now.first);
    appendVarint(out_, now.count);
    const wire::List old = was.value_or(wire::List());
    if (holdsStructs(now.size))
      return writeElements(old, now, type, depth) || !was || old.count != now.count;
    writeByteEdits(bytesOf(old), bytesOf(now), out_);
    return true;
  }

  bool writeElements(const wire::List& was, const wire::List& now, const StructType* type,
                     int depth) {
    if (now.size != ElementSize::Struct) type = nullptr;
    const FieldType* id = type != nullptr ? type->find("id") : nullptr;
    const bool hasNumberId =
        id != nullptr && !id->type.isPointer() && !id->type.is(TypeKind::Group);
    const auto keyOf = [&](wire::Struct element) -> std::uint64_t {
      if (hasNumberId) return element.value(id->offset, id->type.bits());
      return was.count == now.count
                 ? 0
                 : checksumOf({element.start, element.dataWords * wire::wordBytes});
    };
    KeyMatcher& matcher = matchers_[depth];
    matcher.reset(
        was.count, [&](std::size_t index) { return keyOf(was.structAt(index)); }, now.count,
        [&](std::size_t index) { return keyOf(now.structAt(index)); });

    const std::size_t listStart = out_.size();
    std::size_t keep = 0;
    std::size_t next = 0;
    for (std::size_t index = 0; index < now.count; ++index) {
      const wire::Struct element = now.structAt(index);
      const std::optional<std::size_t> match = matcher.matchNext();
      if (match && *match > next) {
        appendEdit(out_, std::exchange(keep, 0), EditKind::Move);
        appendVarint(out_, *match - next);
      }
      if (match) next = *match + 1;
      if (match && equality_.isSame(was.structAt(*match), element, depth)) {
        ++keep;
        continue;
      }
      const std::size_t start = out_.size();
      appendEdit(out_, keep, match ? EditKind::Change : EditKind::Insert);
      const bool changed =
          writeStruct(match ? was.structAt(*match) : wire::Struct(), element, type, depth) ||
          !match;
      if (!changed) out_.shrinkTo(start);
      keep = changed ? 0 : keep + 1;
    }
    appendEdit(out_, 0, EditKind::End);
    return out_.size() > listStart + 1;
  }

  /// The struct that a pointer of `type` leads to, directly or in a list.
  [[nodiscard]] const StructType* typeBehind(const StructType* type, std::size_t pointer) const {
    if (type == nullptr) return nullptr;
    for (const FieldType& field : type->fields) {
      if (field.type.kind == TypeKind::Struct && field.offset == pointer)
        return &types_.structs()[field.type.index];
    }
    return nullptr;
  }

  wire::Reader before_;
  wire::Reader after_;
  wire::Equality equality_;
  const TypeTable& types_;
  std::span<KeyMatcher> matchers_;
  ScratchBytes& out_;
};

/// Changes a message in which no two pointers share a target. Whatever changes its size is written
/// anew at the end. The message may move then, so places in it are positions in words.
class PatchApplier {
 public:
  PatchApplier(Bytes patch, wire::Builder& message)
      : patch_(patch),
        message_(message),
        mostWords_(std::min(message.bytes().size() + limits::blockBytes,
                            limits::expansionOf(message.bytes().size() + patch.size())) /
                   wire::wordBytes) {}

  void apply() {
    applyPointer(0, 0);
    if (patch_.left() != 0) malformed("more data follows a patch");
  }

 private:
  /// A struct or a list in the message.
  struct Object {
    std::size_t start = 0;
    wire::Struct shape;
    std::size_t count = 0;
    ElementSize size = ElementSize::Void;
  };

  Object objectAt(std::size_t pointer) {
    const Bytes bytes = message_.bytes();
    const wire::Pointer at = &bytes[pointer * wire::wordBytes];
    wire::Reader reader(bytes);
    const wire::List list =
        wire::Reader::isList(at) ? readList(reader, at) : wire::List{reader.readStruct(at)};
    return {static_cast<std::size_t>(list.first.start - bytes.data()) / wire::wordBytes, list.first,
            list.count, list.size};
  }

  void requireRoom(std::size_t words) const {
    if (message_.bytes().size() / wire::wordBytes + words > mostWords_) wire::tooLarge();
  }

  void applyPointer(std::size_t pointer, int depth) {
    const auto tag = patch_.varint(NewList + static_cast<std::uint8_t>(ElementSize::Struct));
    if (tag == Null) return void(message_[pointer] = 0);
    wire::checkDepth(depth);
    if (tag == SameShape) {
      if (message_[pointer] == 0) malformed("a patch changes what is not there");
      const Object old = objectAt(pointer);
      const bool isList = (message_[pointer] & 3) == 1;
      return isList ? applyList(pointer, old, depth) : applyStruct(old.start, old.shape, depth);
    }
    if (tag == NewStruct) {
      const wire::Struct shape = readSizes();
      requireRoom(shape.words());
      return applyStruct(message_.initStruct(pointer, shape.dataWords, shape.pointers), shape,
                         depth);
    }
    Object empty{.size = static_cast<ElementSize>(tag - NewList)};
    if (empty.size == ElementSize::Struct) empty.shape = readSizes();
    if (empty.size == ElementSize::Pointer) empty.shape.pointers = 1;
    applyList(pointer, empty, depth);
  }

  wire::Struct readSizes() {
    const auto dataWords = static_cast<std::uint16_t>(patch_.varint(UINT16_MAX));
    return {nullptr, dataWords, static_cast<std::uint16_t>(patch_.varint(UINT16_MAX))};
  }

  void applyStruct(std::size_t start, wire::Struct shape, int depth) {
    for (std::size_t passed = 0;;) {
      const std::size_t step = patch_.varint(shape.words() - passed);
      if (step == 0) return;
      passed += step;
      const std::size_t slot = start + passed - 1;
      passed <= shape.dataWords ? changeWord(slot) : applyPointer(slot, depth + 1);
    }
  }

  void changeWord(std::size_t position) {
    std::uint64_t added = 0;
    const unsigned mask = patch_.byte();
    if (ByteCursor ahead = patch_; ahead.left() >= wire::wordBytes) {
      // A loop over the bits that are set would be mispredicted in most words.
      const std::uint8_t* const first = ahead.take(wire::wordBytes).data();
      std::size_t taken = 0;
      REPLAY_UNROLL
      for (unsigned byte = 0; byte < wire::wordBytes; ++byte) {
        const std::uint64_t isSet = mask >> byte & 1;
        added |= first[taken] * isSet << 8 * byte;
        taken += isSet;
      }
      patch_.take(taken);
    } else {
      for (unsigned left = mask; left != 0; left &= left - 1)
        added |= std::uint64_t{patch_.byte()} << 8 * std::countr_zero(left);
    }
    // This adds byte by byte, with no carry from one to the next.
    constexpr std::uint64_t high = 0x8080808080808080;
    std::uint64_t& word = message_[position];
    word = ((word & ~high) + (added & ~high)) ^ ((word ^ added) & high);
  }

  void applyList(std::size_t pointer, const Object& old, int depth) {
    constexpr std::size_t longestList = (1 << 29) - 1;
    const std::size_t count = patch_.varint(longestList);
    if (holdsStructs(old.size)) return applyElements(pointer, old, count, depth);
    const std::size_t oldBytes = bytesIn(old.size, old.count);
    const std::size_t newBytes = bytesIn(old.size, count);
    if (const auto whole = takeShortInsert(newBytes)) {
      requireRoom(wire::wordsFor(8 * newBytes));
      std::ranges::copy(*whole, bytesAt(message_.initList(pointer, old.size, count)));
      return;
    }
    if (newBytes > oldBytes + patch_.left()) checkEditsReach(patch_, oldBytes, newBytes);
    requireRoom(wire::wordsFor(std::uint64_t{8} * newBytes));
    const std::size_t start = message_.initList(pointer, old.size, count);
    applyByteEdits(patch_, {bytesAt(old.start), oldBytes}, {bytesAt(start), newBytes});
  }

  std::uint8_t* bytesAt(std::size_t position) {
    return reinterpret_cast<std::uint8_t*>(&message_[0] + position);
  }

  /// Most texts come as one edit that inserts all of their bytes. If so, this takes the edits.
  std::optional<Bytes> takeShortInsert(std::size_t size) {
    if (size >= 0x80 || size + 3 > patch_.left()) return std::nullopt;
    ByteCursor rest = patch_;
    const Bytes edits = rest.take(size + 3);
    if (edits[0] != static_cast<std::uint8_t>(EditKind::Insert) || edits[1] != size ||
        edits.back() != 0)
      return std::nullopt;
    patch_ = rest;
    return edits.subspan(2, size);
  }

  void applyElements(std::size_t pointer, const Object& old, std::size_t count, int depth) {
    if (count > old.count + patch_.left()) malformed("a patch reaches outside its list");
    const wire::Struct shape = old.shape;
    std::size_t start = old.start;
    std::size_t read = 0;
    std::size_t written = 0;
    // The elements stay where they are until one of them has to move.
    bool isInPlace = true;
    const auto moveToEnd = [&] {
      if (!std::exchange(isInPlace, false)) return;
      requireRoom(count * shape.words() + 1);
      start = old.size == ElementSize::Struct
                  ? message_.initStructList(pointer, count, shape.dataWords, shape.pointers)
                  : message_.initList(pointer, old.size, count);
      moveStructs(old.start, start, written, shape);
    };
    const auto keep = [&](std::size_t more) {
      if (more > count - written || more > old.count - read)
        malformed("a patch reaches outside its list");
      if (!isInPlace)
        moveStructs(old.start + read * shape.words(), start + written * shape.words(), more, shape);
      read += more;
      written += more;
    };
    if (count != old.count || count == 0) moveToEnd();
    while (const std::uint64_t edit = patch_.varint(UINT64_MAX)) {
      const auto kind = static_cast<EditKind>(edit & 3);
      if (kind == EditKind::End) malformed("a patch ends wrongly");
      keep((edit >> 2) + (kind == EditKind::Change ? 1 : 0));
      if (kind != EditKind::Change) moveToEnd();
      if (kind == EditKind::Move) {
        read += patch_.varint(old.count - read);
        continue;
      }
      if (kind == EditKind::Insert && written++ == count)
        malformed("a patch reaches outside its list");
      applyStruct(start + (written - 1) * shape.words(), shape, depth);
    }
    keep(count - written);
  }

  /// Copies structs to a later place. What they point to stays where it is.
  void moveStructs(std::size_t from, std::size_t to, std::size_t count, wire::Struct shape) {
    const std::size_t words = count * shape.words();
    if (words == 0) return;
    std::uint64_t* const moved = std::copy_n(&message_[from], words, &message_[to]) - words;
    const auto shift = static_cast<std::uint32_t>((from - to) << 2);
    for (std::size_t first = 0; first < words; first += shape.words()) {
      for (std::uint64_t& word : std::span(moved + first + shape.dataWords, shape.pointers)) {
        if (word != 0) word = word >> 32 << 32 | (static_cast<std::uint32_t>(word) + shift);
      }
    }
  }

  ByteCursor patch_;
  wire::Builder& message_;
  std::size_t mostWords_;
};

}  // namespace

void MessagePatchWriter::write(Bytes before, Bytes after, const TypeTable& types,
                               ScratchBytes& out) {
  matchers_.resize(limits::nesting + 1);
  const std::size_t start = out.size();
  if (!PatchWriter(before, after, types, matchers_, out).writeRoot()) out.shrinkTo(start);
}

void PatchedMessage::assign(Bytes message) {
  const wire::Reader requiresWholeWords(message);
  if (!errorFrom([&] { copyCompactly(message); })) return;
  // The next patch may replace the part that cannot be read. The result is then compacted.
  words_.reset(2 * limits::blockBytes);
  words_.initList(0, ElementSize::Eight, message.size() / wire::wordBytes - 1);
  std::memcpy(&words_[0], message.data(), message.size());
  compactBytes_ = 0;
}

void PatchedMessage::copyCompactly(Bytes message) {
  wire::Reader reader(message);
  // A patch may add as much again before the message is compacted.
  spare_.reset(2 * limits::blockBytes);
  spare_.copyAny(0, reader, reader.root(), 0);
  std::swap(words_, spare_);
  compactBytes_ = bytes().size();
  if (compactBytes_ > limits::blockBytes) wire::tooLarge();
}

void PatchedMessage::apply(Bytes patch) {
  PatchApplier(patch, words_).apply();
  if (bytes().size() > std::min(2 * compactBytes_, limits::blockBytes)) compact();
}

}  // namespace replay
