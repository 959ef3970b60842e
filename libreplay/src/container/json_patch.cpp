#include "container/json_patch.h"

#include "container/byte_patch.h"
#include "container/key_matcher.h"

namespace replay {
namespace {

/// Gives the offsets of parsed values in the text that they came from.
class Text {
 public:
  // Only white space or a byte order mark can come before the root.
  Text(Bytes text, const Json& root)
      : root_(root.raw().data()), rootOffset_(asText(text).find(*root_)) {}

  [[nodiscard]] std::size_t startOf(const Json& value) const {
    return value.raw().data() - root_ + rootOffset_;
  }
  [[nodiscard]] std::size_t endOf(const Json& value) const {
    return startOf(value) + value.raw().size();
  }

 private:
  const char* root_;
  std::size_t rootOffset_;
};

struct JsonAligner {
  void align(const Json& was, const Json& now) {
    edits.alignAt(before.startOf(was), after.startOf(now));
    if (was.type() == now.type() && was.raw() != now.raw()) alignChildren(was, now);
    edits.alignAt(before.endOf(was), after.endOf(now));
  }

  /// Whether the two are the same member, or the same element of a list.
  static bool isSameChild(const Json& was, const Json& now, bool inObject) {
    if (inObject) return was.key() == now.key();
    const Json* idBefore = was.find("id");
    const Json* idAfter = now.find("id");
    return idBefore != nullptr && idAfter != nullptr ? idBefore->raw() == idAfter->raw()
                                                     : idBefore == idAfter;
  }

  void alignChildren(const Json& was, const Json& now) {
    // The children are mostly those of the tick before, and then need no keys.
    auto old = was.begin();
    auto next = now.begin();
    const bool inObject = was.is(Json::Type::Object);
    for (; was.size() == now.size() && next != now.end(); ++old, ++next) {
      if (!isSameChild(*old, *next, inObject)) break;
      align(*old, *next);
    }
    if (next == now.end()) return;

    const auto keyOf = [&](const Json& child) -> std::uint64_t {
      const std::hash<std::string_view> hash;
      if (inObject) return hash(child.key());
      if (const Json* id = child.find("id")) return hash(id->raw());
      return was.size() == now.size() ? 0 : hash(child.raw());
    };
    std::vector<const Json*> children;
    std::vector<std::uint64_t> keys;
    for (; old != was.end(); ++old) {
      children.push_back(&*old);
      keys.push_back(keyOf(*old));
    }
    std::vector<std::uint64_t> newKeys;
    for (auto each = next; each != now.end(); ++each) newKeys.push_back(keyOf(*each));
    KeyMatcher matcher(std::move(keys), std::move(newKeys));
    for (; next != now.end(); ++next) {
      if (const auto position = matcher.matchNext()) align(*children[*position], *next);
    }
  }

  Text before;
  Text after;
  ByteEditWriter& edits;
};

}  // namespace

void writeJsonPatch(Bytes before, const Json& valueBefore, Bytes after, const Json& valueAfter,
                    ScratchBytes& out) {
  appendVarint(out, after.size());
  ByteEditWriter edits(before, after, out);
  JsonAligner{{before, valueBefore}, {after, valueAfter}, edits}.align(valueBefore, valueAfter);
  edits.alignAt(before.size(), after.size());
  edits.finish();
}

}  // namespace replay
