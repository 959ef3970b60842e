#include "core/type_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "core/typed_values.h"
#include "replay/error.h"

namespace replay {
namespace {

[[noreturn]] void unsound(const StructType& type, std::string_view problem) {
  throw Error(ErrorCode::Corrupt, fmt::format("the schema is unsound: struct \"{}\" {}; write it "
                                              "again from its .capnp file",
                                              type.name, problem));
}

bool areDistinctNames(std::vector<std::string_view> names) {
  std::ranges::sort(names);
  return std::ranges::adjacent_find(names) == names.end() && std::ranges::all_of(names, isUtf8);
}

bool fitsItsSection(const StructType& type, const FieldType& field) {
  if (field.type.isPointer()) return field.offset < type.pointers;
  const unsigned bits = field.type.bits();
  return (field.offset + std::uint64_t{1}) * bits <= type.dataWords * std::uint64_t{64} &&
         (bits == 64 || field.defaultBits >> bits == 0);
}

void checkField(const TypeTable& table, const StructType& type, const FieldType& field) {
  const ValueType value = field.type;
  const bool namesStruct = value.kind == TypeKind::Struct || value.kind == TypeKind::Group;
  if (value.kind > TypeKind::Group || (namesStruct && value.index >= table.structs().size()) ||
      (value.kind == TypeKind::Enum && value.index >= table.enums().size())) {
    unsound(type, fmt::format("gives \"{}\" an unknown type", field.name));
  }
  if (value.kind != TypeKind::Group && !fitsItsSection(type, field)) {
    unsound(type, fmt::format("has no room for \"{}\"", field.name));
  }
}

void checkStructs(const TypeTable& table) {
  std::vector<int> groupDepth(table.structs().size());
  for (std::size_t holder = 0; holder < groupDepth.size(); ++holder) {
    const StructType& type = table.structs()[holder];
    for (const FieldType& field : type.fields) {
      checkField(table, type, field);
      if (field.type.kind != TypeKind::Group) continue;
      // Groups come after their one holder, so they form a tree and walking them always ends.
      const std::size_t index = field.type.index;
      const StructType& group = table.structs()[index];
      if (field.type.isList() || index <= holder || groupDepth[index] != 0 ||
          groupDepth[holder] >= limits::nesting || group.dataWords != type.dataWords ||
          group.pointers != type.pointers) {
        unsound(type, fmt::format("has a misplaced group \"{}\"", field.name));
      }
      groupDepth[index] = groupDepth[holder] + 1;
    }
    if (!areDistinctNames(fieldNamesOf(type)))
      unsound(type, "has a repeated or unreadable field name");
  }
}

std::vector<const FieldType*> unionMembers(const StructType& type) {
  std::vector<const FieldType*> members(std::ranges::count_if(type.fields, &FieldType::inUnion));
  for (const FieldType& field : type.fields) {
    if (!field.inUnion()) continue;
    if (field.discriminant >= members.size() || members[field.discriminant] != nullptr ||
        type.discriminantOffset >= type.dataWords * 4U) {
      unsound(type, "has a malformed union");
    }
    members[field.discriminant] = &field;
  }
  return members;
}

const StructType* findKindUnion(const TypeTable& table) {
  if (!table.unionOf(table.root()).empty()) return &table.root();
  for (const FieldType& field : table.root().fields) {
    if (!field.type.is(TypeKind::Group)) continue;
    const StructType& group = table.structs()[field.type.index];
    if (!table.unionOf(group).empty()) return &group;
  }
  return nullptr;
}

}  // namespace

const FieldType* StructType::find(std::string_view fieldName) const {
  const auto found = std::ranges::find(fields, fieldName, &FieldType::name);
  return found == fields.end() ? nullptr : &*found;
}

Schema TypeTable::makeSchema(std::vector<StructType> structs, std::vector<EnumType> enums) {
  if (structs.empty()) unsound({}, "is missing");
  auto table = std::make_shared<TypeTable>();
  table->structs_ = std::move(structs);
  table->enums_ = std::move(enums);
  checkStructs(*table);
  for (const EnumType& type : table->enums_) {
    if (!areDistinctNames({type.names.begin(), type.names.end()})) {
      unsound(table->root(), "uses an enum with a repeated or unreadable name");
    }
  }
  for (const StructType& type : table->structs_) table->unions_.push_back(unionMembers(type));
  table->kindUnion_ = findKindUnion(*table);

  Schema schema;
  schema.encoding_ = Schema::Encoding::Struct;
  schema.types_ = std::move(table);
  return schema;
}

bool operator==(const Schema& a, const Schema& b) {
  if (a.encoding_ != b.encoding_ || a.isPacked_ != b.isPacked_) return false;
  return a.types_ == b.types_ ||
         (a.types_->structs() == b.types_->structs() && a.types_->enums() == b.types_->enums());
}

}  // namespace replay
