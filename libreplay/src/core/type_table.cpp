#include "core/type_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.h"
#include "core/text.h"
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

class SoundnessCheck {
 public:
  SoundnessCheck(const std::vector<StructType>& structs, const std::vector<EnumType>& enums)
      : structs_(structs), enums_(enums), groupDepth_(structs.size()) {}

  void run() {
    for (const StructType& type : structs_) {
      std::vector<std::string_view> names;
      for (const FieldType& field : type.fields) {
        checkField(type, field);
        names.push_back(field.name);
      }
      if (!areDistinctNames(names)) unsound(type, "has a repeated or unreadable field name");
    }
  }

 private:
  void checkField(const StructType& type, const FieldType& field) {
    const ValueType value = field.type;
    const bool namesStruct = value.kind == TypeKind::Struct || value.kind == TypeKind::Group;
    if (value.kind > TypeKind::Group || (namesStruct && value.index >= structs_.size()) ||
        (value.kind == TypeKind::Enum && value.index >= enums_.size())) {
      unsound(type, fmt::format("gives \"{}\" an unknown type", field.name));
    }
    if (value.kind == TypeKind::Group) {
      checkGroup(type, field);
    } else if (!fitsItsSection(type, field)) {
      unsound(type, fmt::format("has no room for \"{}\"", field.name));
    }
  }

  // Groups come after their one holder, so they form a tree and walking them always ends.
  void checkGroup(const StructType& type, const FieldType& field) {
    const std::size_t holder = &type - structs_.data();
    const std::size_t index = field.type.index;
    const StructType& group = structs_[index];
    if (field.type.isList() || index <= holder || groupDepth_[index] != 0 ||
        groupDepth_[holder] >= limits::nesting || group.dataWords != type.dataWords ||
        group.pointers != type.pointers) {
      unsound(type, fmt::format("has a misplaced group \"{}\"", field.name));
    }
    groupDepth_[index] = groupDepth_[holder] + 1;
  }

  const std::vector<StructType>& structs_;
  const std::vector<EnumType>& enums_;
  std::vector<int> groupDepth_;
};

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
  SoundnessCheck(structs, enums).run();
  for (const EnumType& type : enums) {
    if (!areDistinctNames({type.names.begin(), type.names.end()})) {
      unsound(structs.front(), "uses an enum with a repeated or unreadable name");
    }
  }

  auto table = std::make_shared<TypeTable>();
  table->structs_ = std::move(structs);
  table->enums_ = std::move(enums);
  for (const StructType& type : table->structs_) table->unions_.push_back(unionMembers(type));
  table->kindUnion_ = findKindUnion(*table);

  Schema schema;
  schema.encoding_ = Schema::Encoding::Struct;
  schema.types_ = std::move(table);
  return schema;
}

bool operator==(const Schema& a, const Schema& b) {
  if (a.encoding_ != b.encoding_) return false;
  return a.types_ == b.types_ ||
         (a.types_->structs() == b.types_->structs() && a.types_->enums() == b.types_->enums());
}

}  // namespace replay
