#include "core/pruned_pair.h"

#include "core/value_node.h"

namespace replay {
namespace {

/// It prunes only values that a comparison will pair with each other, and keeps every `id`, since
/// the ids decide how the elements of two lists are paired. It keeps a `label` to be shown.
class Pruner {
 public:
  Pruner(JsonWriter& left, JsonWriter& right) : left_(left), right_(right) {}

  void writeDiffering(ValueNode a, ValueNode b) {
    if (a.shape() != b.shape() || a.shape() == ValueNode::Shape::Scalar) return writeWhole(a, b);
    const bool isList = a.isList();
    for (JsonWriter* out : {&left_, &right_}) isList ? out->beginArray() : out->beginObject();
    ValueNode::Children inA = a.children();
    ValueNode::Children inB = b.children();
    bool hasA = inA.next();
    bool hasB = inB.next();
    for (; hasA && hasB && inA.key() == inB.key(); hasA = inA.next(), hasB = inB.next())
      isList ? writeElements(inA.value(), inB.value()) : writeMembers(inA, inB);
    writeRest(inA, hasA, isList, left_);
    writeRest(inB, hasB, isList, right_);
  }

 private:
  void writeMembers(const ValueNode::Children& inA, const ValueNode::Children& inB) {
    left_.key(inA.key());
    right_.key(inA.key());
    const ValueNode a = inA.value();
    const ValueNode b = inB.value();
    if (inA.key() == "id" || inA.key() == "label") return writeWhole(a, b);
    a.isStoredLike(b) ? writeBoth("0") : writeDiffering(a, b);
  }

  void writeElements(ValueNode a, ValueNode b) {
    const bool isSame = a.isStoredLike(b);
    const std::optional<ValueNode> id = a.member("id");
    if (isSame) {
      if (!id) return writeBoth("0");
      placeholder_.assign(R"({"id":)").append(id->text()).append("}");
      return writeBoth(placeholder_);
    }
    const std::optional<ValueNode> otherId = b.member("id");
    const bool arePartners = id && otherId ? id->text() == otherId->text() : !id && !otherId;
    arePartners ? writeDiffering(a, b) : writeWhole(a, b);
  }

  static void writeRest(ValueNode::Children& children, bool hasMore, bool isList, JsonWriter& out) {
    for (; hasMore; hasMore = children.next())
      (isList ? out : out.key(children.key())).raw(children.value().text());
    isList ? out.endArray() : out.endObject();
  }

  void writeWhole(const ValueNode& a, const ValueNode& b) {
    left_.raw(a.text());
    right_.raw(b.text());
  }
  void writeBoth(std::string_view json) {
    left_.raw(json);
    right_.raw(json);
  }

  JsonWriter& left_;
  JsonWriter& right_;
  std::string placeholder_;
};

}  // namespace

bool writePrunedPair(TypedValue a, TypedValue b, JsonWriter& left, JsonWriter& right) {
  StateWalker one;
  StateWalker other;
  const ValueNode rootA = one.open(a);
  const ValueNode rootB = other.openLike(one, b);
  if (rootA.isStoredLike(rootB)) return false;
  Pruner(left, right).writeDiffering(rootA, rootB);
  return true;
}

}  // namespace replay
