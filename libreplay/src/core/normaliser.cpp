#include "core/normaliser.h"

#include "core/typed_values.h"
#include "replay/error.h"

namespace replay {
namespace {

void refuseFieldsBeyond(const StructType& type, wire::Struct value) {
  std::uint64_t beyond = 0;
  for (std::size_t i = type.dataWords; i < value.dataWords; ++i) beyond |= value.value(i, 64);
  for (std::size_t i = type.pointers; i < value.pointers; ++i) {
    beyond |= loadLittle<std::uint64_t>(value.pointer(i));
  }
  if (beyond != 0) wire::misfit("it sets fields that the schema lacks");
}

/// Detects a payload that was serialised with Cap'n Proto's segment table by mistake. The table is
/// one word: the number of segments less 1, and the segment's size. That word also reads as a valid
/// root pointer, so the payload would otherwise be misread silently.
bool hasSegmentTable(Bytes payload, const StructType& root) {
  const std::uint64_t segmentWords = payload.size() / wire::wordBytes - 1;
  // A payload no larger than the schema's data section is valid, even if it resembles a table.
  if (segmentWords < 2 || segmentWords <= root.dataWords ||
      loadLittle<std::uint64_t>(payload.data()) != segmentWords << 32) {
    return false;
  }
  const auto pointer = loadLittle<std::uint64_t>(&payload[wire::wordBytes]);
  const std::uint64_t dataWords = pointer >> 32 & 0xffff;
  const std::uint64_t pointers = pointer >> 48;
  const bool pointsAtNextWord = static_cast<std::uint32_t>(pointer) == 0;
  return pointsAtNextWord &&
         (pointers == 0 ? dataWords == segmentWords - 1 : dataWords + pointers < segmentWords);
}

}  // namespace

Normaliser::Normaliser(Schema schema) : schema_(std::move(schema)), types_(TypeTable::of(schema_)) {
  if (types_ == nullptr) return;
  plans_ = plansOf(*types_);
  check_ = NormalCheck(*types_, plans_);
}

Bytes Normaliser::rebuild(Bytes payload) {
  heldText_ = schema_.encoding() == Schema::Encoding::Json;
  if (types_ == nullptr) {
    if (heldText_) json_.findMember(asText(payload), {});
    return payload;
  }
  wire::Reader reader(payload);
  out_.reset(limits::payloadBytes);
  const StructType& root = types_->root();
  if (hasSegmentTable(payload, root)) {
    throw Error(ErrorCode::BadInput,
                "the payload starts with a segment table, as in Cap'n Proto's standard framing; "
                "leave out its first 8 bytes, or make it with replay::encode()");
  }
  copyStruct(reader, reader.readStruct(reader.root()), 0,
             out_.initStruct(0, root.dataWords, root.pointers), 0);
  return out_.bytes();
}

inline void Normaliser::copyStruct(wire::Reader& reader, wire::Struct from, std::size_t typeIndex,
                                   std::size_t to, int depth) {
  const StructType& type = types_->structs()[typeIndex];
  if (from.dataWords > type.dataWords || from.pointers > type.pointers) {
    refuseFieldsBeyond(type, from);
  }
  follow(plans_[typeIndex], reader, from, to, to + type.dataWords, depth);
}

void Normaliser::follow(const StructPlan& plan, wire::Reader& reader, wire::Struct from,
                        std::size_t to, std::size_t toPointers, int depth) {
  for (const auto& word : plan.data)
    out_[to + word.index] |= from.value(word.index, 64) & word.mask;
  for (const auto& slot : plan.pointers) {
    copyPointer(reader, from.pointer(slot.index), slot.type, toPointers + slot.index, depth + 1);
  }
  for (const auto& choice : plan.unions) {
    const std::uint64_t member = from.value(choice.discriminantOffset, 16);
    if (member >= choice.members.size())
      wire::misfit("it sets a union member that the schema lacks");
    follow(choice.members[member], reader, from, to, toPointers, depth);
  }
}

void Normaliser::copyPointer(wire::Reader& reader, wire::Pointer from, ValueType type,
                             std::size_t to, int depth) {
  if (wire::isNull(from)) return;
  wire::checkDepth(depth);
  if (type.isList()) {
    copyList(reader, from, type.element(), to, depth);
  } else if (type.kind == TypeKind::Struct) {
    const StructType& target = types_->structs()[type.index];
    copyStruct(reader, reader.readStruct(from), type.index,
               out_.initStruct(to, target.dataWords, target.pointers), depth);
  } else if (type.kind == TypeKind::Text) {
    out_.setText(to, reader.readText(from));
    heldText_ = true;
  } else if (type.kind == TypeKind::Data) {
    copyList(reader, from, {TypeKind::UInt8}, to, depth);
  } else {
    out_.copyAny(to, reader, from, depth);
  }
}

void Normaliser::copyList(wire::Reader& reader, wire::Pointer from, ValueType element,
                          std::size_t to, int depth) {
  const wire::ElementSize size = wire::elementSizeOf(element);
  const wire::List list = wire::readListOf(reader, from, size);
  if (size == wire::ElementSize::Struct) {
    const StructType& type = types_->structs()[element.index];
    const std::size_t start = out_.initStructList(to, list.count, type.dataWords, type.pointers);
    for (std::size_t i = 0; i < list.count; ++i) {
      std::uint64_t word = 0;
      copyStruct(reader, wire::elementAsStruct(list, i, word), element.index,
                 start + i * type.words(), depth);
    }
  } else if (size == wire::ElementSize::Pointer) {
    const std::size_t start = out_.initList(to, size, list.count);
    for (std::size_t i = 0; i < list.count; ++i) {
      copyPointer(reader, list.pointerAt(i), element, start + i, depth + 1);
    }
  } else {
    out_.setList(to, size, list.first.start, list.count);
  }
}

}  // namespace replay
