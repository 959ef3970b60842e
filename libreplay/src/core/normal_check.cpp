#include "core/normal_check.h"

namespace replay {

NormalCheck::NormalCheck(const TypeTable& types) {
  const StructType& root = types.root();
  const auto& members = types.unionOf(root);
  // The tables grow as the product of these two, which a file can choose.
  constexpr std::size_t mostWork = 1 << 16;
  if (root.words() == 0 || (root.words() + root.fields.size()) * members.size() > mostWork) return;
  rootWords_ = root.words();
  wire::Builder empty;
  empty.reset(limits::payloadBytes);
  empty.initStruct(0, root.dataWords, root.pointers);
  rootPointer_ = empty[0];
  if (members.empty()) {
    addKind(types, nullptr);
    return;
  }
  kindOffset_ = wire::wordBytes + root.discriminantOffset * sizeof(std::uint16_t);
  kindMask_ = UINT16_MAX;
  for (const FieldType* member : members) addKind(types, member);
}

// In the Normaliser's order: the fields that every kind has, then the member's.
void NormalCheck::addKind(const TypeTable& types, const FieldType* member) {
  kinds_.emplace_back();
  unusedBits_.resize(unusedBits_.size() + rootWords_, ~std::uint64_t{0});
  for (const FieldType& field : types.root().fields) {
    if (!field.inUnion()) addField(types, field);
  }
  if (member == nullptr) return;
  use(types.root().discriminantOffset, 16);
  addField(types, *member);
}

void NormalCheck::addField(const TypeTable& types, const FieldType& field) {
  const ValueType type = field.type;
  if (type.is(TypeKind::Group)) {
    const StructType& group = types.structs()[type.index];
    if (!types.unionOf(group).empty()) kinds_.back().isChecked = false;
    for (const FieldType& inner : group.fields) addField(types, inner);
  } else if (!type.isPointer()) {
    use(field.offset, type.bits());
  } else if (type.is(TypeKind::Text) || type.is(TypeKind::Data) ||
             (type.isList() && !type.element().isPointer())) {
    const std::size_t word = types.root().dataWords + field.offset;
    use(word, 64);
    Kind& kind = kinds_.back();
    FlatList& list =
        kind.firstList.pointerWord == 0 ? kind.firstList : kind.moreLists.emplace_back();
    list = FlatList{static_cast<std::uint32_t>(word + 1),
                    type.isList() ? wire::elementSizeOf(type.element()) : wire::ElementSize::Byte,
                    type.is(TypeKind::Text)};
  }
}

void NormalCheck::use(std::uint64_t index, unsigned bits) {
  if (bits == 0) return;
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - bits) << index * bits % 64;
  unusedBits_[unusedBits_.size() - rootWords_ + index * bits / 64] &= ~mask;
}

}  // namespace replay
