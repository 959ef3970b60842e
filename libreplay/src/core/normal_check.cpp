#include "core/normal_check.h"

namespace replay {

void StructPlan::keep(std::uint64_t index, unsigned bits) {
  if (bits == 0) return;
  const auto word = static_cast<std::uint32_t>(index * bits / 64);
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - bits) << index * bits % 64;
  // Search only the recent entries, as a full search would be quadratic. A word that is listed
  // twice is still copied correctly.
  const auto recent = data.end() - std::min<std::ptrdiff_t>(std::ssize(data), 16);
  const auto found = std::ranges::find(recent, data.end(), word, &DataWord::index);
  if (found == data.end()) {
    data.push_back({word, mask});
  } else {
    found->mask |= mask;
  }
}

void StructPlan::addFields(const TypeTable& types, const StructType& type) {
  for (const FieldType& field : type.fields) {
    if (!field.inUnion()) addField(types, field);
  }
  if (types.unionOf(type).empty()) return;
  keep(type.discriminantOffset, 16);
  Union& choice = unions.emplace_back(Union{type.discriminantOffset, {}});
  for (const FieldType* member : types.unionOf(type))
    choice.members.emplace_back().addField(types, *member);
}

void StructPlan::addField(const TypeTable& types, const FieldType& field) {
  if (field.type.is(TypeKind::Group)) {
    addFields(types, types.structs()[field.type.index]);
  } else if (field.type.isPointer()) {
    pointers.push_back({field.offset, field.type});
  } else {
    keep(field.offset, field.type.bits());
  }
}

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
  StructPlan common;
  common.addFields(types, root);
  std::vector<StructPlan> kinds(1);
  if (!members.empty()) {
    kindOffset_ = wire::wordBytes + root.discriminantOffset * sizeof(std::uint16_t);
    kindMask_ = UINT16_MAX;
    kinds = std::move(common.unions.back().members);
    common.unions.pop_back();
  }
  for (const StructPlan& member : kinds) addKind(root, common, member);
}

void NormalCheck::addKind(const StructType& root, const StructPlan& common,
                          const StructPlan& member) {
  Kind& kind =
      kinds_.emplace_back(Kind{.isChecked = common.unions.empty() && member.unions.empty()});
  const auto unused = unusedBits_.insert(unusedBits_.end(), rootWords_, ~std::uint64_t{0});
  for (const StructPlan* plan : {&common, &member}) {
    for (const auto [word, mask] : plan->data) unused[word] &= ~mask;
    for (const auto [index, type] : plan->pointers) {
      const bool isBytes = type.is(TypeKind::Text) || type.is(TypeKind::Data);
      if (!isBytes && (!type.isList() || type.element().isPointer())) continue;
      const std::uint32_t word = root.dataWords + index;
      unused[word] = 0;
      FlatList& list =
          kind.firstList.pointerWord == 0 ? kind.firstList : kind.moreLists.emplace_back();
      list = {word + 1, isBytes ? wire::ElementSize::Byte : wire::elementSizeOf(type.element()),
              type.is(TypeKind::Text)};
    }
  }
}

}  // namespace replay
