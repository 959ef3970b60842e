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

std::vector<StructPlan> plansOf(const TypeTable& types) {
  std::vector<StructPlan> plans;
  for (const StructType& type : types.structs()) plans.emplace_back().addFields(types, type);
  return plans;
}

NormalCheck::NormalCheck(const TypeTable& types, std::span<const StructPlan> plans) {
  const StructType& root = types.root();
  const auto& members = types.unionOf(root);
  // The tables grow as the product of these two, which a file can choose.
  constexpr std::size_t mostWork = 1 << 16;
  if (root.words() == 0 || (root.words() + root.fields.size()) * members.size() > mostWork) return;
  rootWords_ = root.words();
  StructPlan common = plans.front();
  std::vector<StructPlan> kinds(1);
  if (!members.empty()) {
    kindOffset_ = wire::wordBytes + root.discriminantOffset * sizeof(std::uint16_t);
    kindMask_ = UINT16_MAX;
    kinds = std::move(common.unions.back().members);
    common.unions.pop_back();
  }
  for (const StructPlan& member : kinds) addKind(types, plans, common, member);

  // With as many words to check in each kind, the loop over them is not mispredicted.
  constexpr std::size_t fewWords = 8;
  std::size_t most = 0;
  for (const Kind& kind : kinds_) most = std::max(most, std::min(kind.fixedBits.size(), fewWords));
  for (Kind& kind : kinds_) kind.fixedBits.resize(std::max(kind.fixedBits.size(), most));
}

void NormalCheck::addKind(const TypeTable& types, std::span<const StructPlan> plans,
                          const StructPlan& common, const StructPlan& member) {
  Kind& kind =
      kinds_.emplace_back(Kind{.isChecked = common.unions.empty() && member.unions.empty()});
  const auto addStruct = [&](std::size_t pointerWord, const StructType& type) {
    const std::size_t start = kind.fixedBits.size();
    kind.fixedBits[pointerWord].value = (start - pointerWord - 1) << 2 |
                                        std::uint64_t{type.dataWords} << 32 |
                                        std::uint64_t{type.pointers} << 48;
    for (std::size_t word = start; word < start + type.words(); ++word)
      kind.fixedBits.push_back({.mask = UINT64_MAX, .word = word});
    return start;
  };
  const StructType& root = types.root();
  kind.fixedBits.push_back({.mask = UINT64_MAX});
  addStruct(0, root);
  addFields(kind, root, 1, common);
  // A struct has a fixed place only if no list can come before it.
  if (common.pointers.empty() && !member.pointers.empty() &&
      member.pointers.front().type.is(TypeKind::Struct)) {
    const auto [index, pointee] = member.pointers.front();
    const StructType& type = types.structs()[pointee.index];
    const StructPlan& plan = plans[pointee.index];
    constexpr std::size_t mostParts = 64;
    if (type.words() > 0 && plan.unions.empty() &&
        type.words() + plan.data.size() + plan.pointers.size() <= mostParts) {
      addFields(kind, type, addStruct(1 + root.dataWords + index, type), plan);
    }
  }
  addFields(kind, root, 1, member);
  kind.fixedWords = kind.fixedBits.size();
  std::erase_if(kind.fixedBits, [](const FixedBits& each) { return each.mask == 0; });
}

void NormalCheck::addFields(Kind& kind, const StructType& type, std::size_t start,
                            const StructPlan& plan) {
  for (const auto [word, mask] : plan.data) kind.fixedBits[start + word].mask &= ~mask;
  for (const auto [index, pointee] : plan.pointers) {
    const bool isBytes = pointee.is(TypeKind::Text) || pointee.is(TypeKind::Data);
    if (!isBytes && (!pointee.isList() || pointee.element().isPointer())) continue;
    const auto word = static_cast<std::uint32_t>(start + type.dataWords + index);
    kind.fixedBits[word].mask = 0;
    FlatList& list =
        kind.firstList.pointerWord == 0 ? kind.firstList : kind.moreLists.emplace_back();
    list = {word, isBytes ? wire::ElementSize::Byte : wire::elementSizeOf(pointee.element()),
            pointee.is(TypeKind::Text)};
  }
}

}  // namespace replay
