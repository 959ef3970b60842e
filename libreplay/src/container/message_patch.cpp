#include "container/message_patch.h"

#include <bit>
#include <utility>

#include "container/byte_patch.h"
#include "container/key_matcher.h"
#include "core/wire.h"

namespace replay {
namespace {

using wire::ElementSize;

/// How a pointer's patch starts. A new list adds its ElementSize to NewList.
enum PointerTag : std::uint8_t { Null, SameShape, NewStruct, NewList };

bool holdsStructs(ElementSize size) { return size >= ElementSize::Pointer; }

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
bool haveSameSizes(wire::Struct a, wire::Struct b) {
  return a.dataWords == b.dataWords && a.pointers == b.pointers;
}

/// Each write function appends a patch, and returns whether that changes anything. If not, its
/// caller takes the patch back. `type` is the struct that is expected there, and may be null.
class PatchWriter {
 public:
  PatchWriter(Bytes before, Bytes after, const TypeTable& types, ScratchBytes& out)
      : before_(before), after_(after), types_(types), out_(out) {}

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
    for (unsigned byte = 0; byte < 8; ++byte) {
      const auto difference = static_cast<std::uint8_t>((now >> 8 * byte) - (was >> 8 * byte));
      if (difference == 0) continue;
      out_.append(difference);
      out_.data()[mask] |= 1U << byte;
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
    const auto keysOf = [&](const wire::List& list) {
      std::vector<std::uint64_t> keys(list.count);
      for (std::size_t index = 0; index < list.count; ++index)
        keys[index] = keyOf(list.structAt(index));
      return keys;
    };
    KeyMatcher matcher(keysOf(was), keysOf(now));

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
  const TypeTable& types_;
  ScratchBytes& out_;
};

class PatchApplier {
 public:
  PatchApplier(Bytes patch, Bytes before) : patch_(patch), before_(before) {
    out_.reset(std::min(limits::blockBytes, limits::expansionOf(before.size() + patch.size())));
  }

  Bytes apply() {
    applyPointer(0, before_.root(), 0);
    if (patch_.left() != 0) malformed("more data follows a patch");
    return out_.bytes();
  }

 private:
  void applyPointer(std::size_t to, wire::Pointer from, int depth) {
    const auto tag = patch_.varint(NewList + static_cast<std::uint8_t>(ElementSize::Struct));
    if (tag == Null) return;
    wire::checkDepth(depth);
    if (tag == SameShape && wire::isNull(from)) malformed("a patch changes what is not there");
    if (tag == SameShape ? wire::Reader::isList(from) : tag >= NewList) {
      wire::List old = tag == SameShape
                           ? readList(before_, from)
                           : wire::List{.size = static_cast<ElementSize>(tag - NewList)};
      if (tag != SameShape && old.size == ElementSize::Struct) old.first = readSizes();
      if (old.size == ElementSize::Pointer) old.first.pointers = 1;
      applyList(to, old, depth);
      return;
    }
    const wire::Struct shape = tag == SameShape ? before_.readStruct(from) : readSizes();
    applyStruct(out_.initStruct(to, shape.dataWords, shape.pointers), shape,
                tag == SameShape ? shape : wire::Struct(), true, depth);
  }

  wire::Struct readSizes() {
    const auto dataWords = static_cast<std::uint16_t>(patch_.varint(UINT16_MAX));
    return {nullptr, dataWords, static_cast<std::uint16_t>(patch_.varint(UINT16_MAX))};
  }

  /// Without `hasPatch`, it only copies `old`.
  void applyStruct(std::size_t start, wire::Struct shape, wire::Struct old, bool hasPatch,
                   int depth) {
    const auto readChangedSlot = [&](std::size_t least) {
      const std::size_t step = hasPatch ? patch_.varint(shape.words() - least) : 0;
      return step == 0 ? shape.words() : least + step - 1;
    };
    std::size_t changed = readChangedSlot(0);
    for (std::size_t slot = 0; slot < shape.words(); ++slot) {
      if (slot < shape.dataWords) {
        out_[start + slot] =
            slot == changed ? changedWord(old.value(slot, 64)) : old.value(slot, 64);
      } else if (const wire::Pointer from = old.pointer(slot - shape.dataWords); slot == changed) {
        applyPointer(start + slot, from, depth + 1);
      } else {
        out_.copyAny(start + slot, before_, from, depth + 1);
      }
      if (slot == changed) changed = readChangedSlot(slot + 1);
    }
  }

  std::uint64_t changedWord(std::uint64_t word) {
    auto bytes = std::bit_cast<std::array<std::uint8_t, 8>>(word);
    const std::uint8_t mask = patch_.byte();
    for (unsigned byte = 0; byte < 8; ++byte) {
      if ((mask >> byte & 1) != 0) bytes[byte] += patch_.byte();
    }
    return std::bit_cast<std::uint64_t>(bytes);
  }

  void applyList(std::size_t to, const wire::List& old, int depth) {
    constexpr std::size_t longestList = (1 << 29) - 1;
    const std::size_t count = patch_.varint(longestList);
    const wire::Struct shape = old.first;
    if (!holdsStructs(old.size)) {
      checkEditsReach(patch_, bytesOf(old).size(), bytesIn(old.size, count));
    } else if (count > old.count + patch_.left()) {
      malformed("a patch reaches outside its list");
    }
    const std::size_t start = old.size == ElementSize::Struct
                                  ? out_.initStructList(to, count, shape.dataWords, shape.pointers)
                                  : out_.initList(to, old.size, count);
    if (!holdsStructs(old.size)) {
      auto* message = reinterpret_cast<std::uint8_t*>(&out_[0]);
      applyByteEdits(patch_, bytesOf(old),
                     {message + start * wire::wordBytes, bytesIn(old.size, count)});
      return;
    }
    std::size_t read = 0;
    std::size_t written = 0;
    const auto add = [&](bool isOld, bool hasPatch) {
      if (written == count || (isOld && read == old.count))
        malformed("a patch reaches outside its list");
      applyStruct(start + written++ * shape.words(), shape,
                  isOld ? old.structAt(read++) : wire::Struct(), hasPatch, depth);
    };
    while (const std::uint64_t edit = patch_.varint(UINT64_MAX)) {
      const auto kind = static_cast<EditKind>(edit & 3);
      if (kind == EditKind::End) malformed("a patch ends wrongly");
      for (std::uint64_t keep = edit >> 2; keep > 0; --keep) add(true, false);
      if (kind == EditKind::Move) {
        read += patch_.varint(old.count - read);
      } else {
        add(kind == EditKind::Change, true);
      }
    }
    while (written < count) add(true, false);
  }

  ByteCursor patch_;
  wire::Reader before_;
  wire::Builder out_;
};

}  // namespace

void writeMessagePatch(Bytes before, Bytes after, const TypeTable& types, ScratchBytes& out) {
  const std::size_t start = out.size();
  if (!PatchWriter(before, after, types, out).writeRoot()) out.shrinkTo(start);
}

void applyMessagePatch(Bytes patch, Buffer& message) {
  message = toBuffer(PatchApplier(patch, message).apply());
}

}  // namespace replay
