// The types at the end of a packed value, as formats/packed.md has them.

#include <fmt/format.h>
#include <xxhash.h>

#include <map>
#include <set>

#include "core/json_writer.h"
#include "fields/plan.h"

namespace replay::fields {
namespace {

class TypeWriter {
 public:
  explicit TypeWriter(const Plan& plan) : plan_(plan) {}

  std::string finish(Plan& plan) {
    for (Node& node : plan.nodes) {
      for (Case& each : node.cases) each.tag = tagFor(each.name, typeOf(*each.row));
      if (node.isRecursive) node.tag = tagFor(nameOf(node), typeOf(taggedElementOf(node)));
      if (node.hasDenseForm) {
        node.denseTag = tagFor(nameOf(node), sequenceOf(node, typeOf(*node.element->element)));
        node.tag = tagFor(nameOf(node) + '?', sequenceOf(node, typeOf(*node.element)));
      }
    }
    tagged_[rootTag] = fmt::format(R"({{"block":{}}})", typeOf(*plan.root));
    JsonWriter out;
    out.beginObject();
    for (const auto& [tag, type] : tagged_) out.key(std::to_string(tag)).raw(type);
    return out.endObject().text();
  }

 private:
  static std::string nameOf(const Node& node) { return node.line->name; }
  static const Node& taggedElementOf(const Node& node) {
    return node.isMap ? *node.element->members[1].node : *node.element;
  }
  static std::string quoted(std::string_view text) { return JsonWriter().value(text).text(); }

  /// Two different types with one name get neighbouring tags, in the order of the description.
  std::uint32_t tagFor(std::string_view name, const std::string& type) {
    for (std::uint32_t tag = numberFor(name);; ++tag) {
      if (tag != rootTag && tagged_.try_emplace(tag, type).first->second == type) return tag;
    }
  }

  static std::string integerOf(bool isSigned, std::size_t size) {
    return fmt::format(R"("{}int{}")", isSigned ? "" : "u", size * 8);
  }
  static std::string enumOf(const std::string& integer, const JsonWriter& names) {
    return fmt::format(R"({{"enum":{},"names":{{{}}}}})", integer, names.text());
  }
  static std::string nullableOf(bool isSigned, std::size_t size, const std::string& null) {
    return enumOf(integerOf(isSigned, size), JsonWriter().key(null).null());
  }

  static std::string namedIntegerOf(const Node& node) {
    std::string integer = integerOf(node.isSigned, node.packedSize);
    if (node.line->names == nullptr) return integer;
    JsonWriter names;
    std::set<std::string> numbers;
    if (node.kind == Node::Kind::Function) names.key("0").null();
    for (const replay_name* each = node.line->names; each->name != nullptr; ++each) {
      const std::string number =
          node.kind == Node::Kind::Function ? std::to_string(numberFor(each->name))
          : node.isSigned                   ? std::to_string(each->value)
                          : std::to_string(static_cast<std::uint64_t>(each->value));
      if (numbers.insert(number).second) names.member(number, std::string_view(each->name));
    }
    return enumOf(integer, names);
  }

  void addFields(const Node& node, JsonWriter& out) const {
    if (node.kind == Node::Kind::Accessor) addFields(*node.element, out);
    for (const Member& member : node.members) {
      member.name.empty() ? addFields(*member.node, out)
                          : void(out.key(member.name).raw(typeOf(*member.node)));
    }
  }

  [[nodiscard]] std::string elementOf(const Node& node) const {
    return node.isRecursive ? R"("any")" : typeOf(taggedElementOf(node));
  }

  [[nodiscard]] std::string sequenceOf(const Node& node, const std::string& element) const {
    if (node.isFixedArray())
      return fmt::format(R"({{"array":{},"count":{}}})", element, node.length);
    if (node.isMap) {
      return fmt::format(R"({{"map":{},"key":{}}})", element,
                         typeOf(*node.element->members[0].node));
    }
    if (node.live && node.isContiguous())
      return fmt::format(R"({{"map":{},"key":"uint32"}})", element);
    return fmt::format(R"({{"list":{}}})", element);
  }

  [[nodiscard]] std::string typeOf(const Node& node) const {
    switch (node.kind) {
      case Node::Kind::Bool:
        return R"("bool")";
      case Node::Kind::Real:
        return fmt::format(R"("float{}")", node.size * 8);
      case Node::Kind::TableIndex:
        return nullableOf(true, node.packedSize, "-1");
      case Node::Kind::Reference: {
        const Target& target = plan_.targets[node.target];
        if (target.hasUnsignedId) return nullableOf(false, 8, std::to_string(UINT64_MAX));
        return nullableOf(true, node.packedSize, std::to_string(target.null()));
      }
      case Node::Kind::Constant:
        return fmt::format(R"({{"const":{}}})", quoted(node.name));
      case Node::Kind::Chars:
      case Node::Kind::String:
        return R"("text")";
      case Node::Kind::CString:
        return R"({"optional":"text"})";
      case Node::Kind::Accessor:
        return typeOf(*node.element);
      case Node::Kind::Optional:
        return fmt::format(R"({{"optional":{}}})", elementOf(node));
      case Node::Kind::Struct: {
        JsonWriter fields;
        addFields(node, fields);
        return fmt::format(R"({{"struct":{{{}}}}})", fields.text());
      }
      case Node::Kind::Variant:
        return R"("any")";
      case Node::Kind::Sequence:
        return node.hasDenseForm ? R"("any")" : sequenceOf(node, elementOf(node));
      default:
        return namedIntegerOf(node);
    }
  }

  const Plan& plan_;
  std::map<std::uint32_t, std::string> tagged_;
};

}  // namespace

std::uint32_t numberFor(std::string_view name) {
  return std::max<std::uint32_t>(1, XXH3_64bits(name.data(), name.size()) & UINT32_MAX);
}

std::string assignTags(Plan& plan) { return TypeWriter(plan).finish(plan); }

}  // namespace replay::fields
