#include "fields/access.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.h"

// A getter's parameter points to the game's own type, which this file cannot name.
#ifdef __clang__
#define CALLS_GETTERS __attribute__((no_sanitize("function")))
#else
#define CALLS_GETTERS
#endif

namespace replay::fields {
namespace {

template <typename Result>
CALLS_GETTERS void callGetter(const replay_line& line, Address object, Address result) {
  storeLittle(result, reinterpret_cast<Result (*)(void*)>(line.get)(object));
}

CALLS_GETTERS void callWithCopy(replay_function function, Address object, void* copy) {
  reinterpret_cast<void (*)(void*, void*)>(function)(object, copy);
}

void callGetter(const Node& value, Address object, Address result) {
  const replay_line& line = *value.line;
  if (value.kind == Node::Kind::Real) {
    return value.size == 4 ? callGetter<float>(line, object, result)
                           : callGetter<double>(line, object, result);
  }
  if (value.kind > Node::Kind::Real) return callGetter<void*>(line, object, result);
  if (value.size == 1) return callGetter<std::uint8_t>(line, object, result);
  if (value.size == 2) return callGetter<std::uint16_t>(line, object, result);
  if (value.size == 4) return callGetter<std::uint32_t>(line, object, result);
  callGetter<std::uint64_t>(line, object, result);
}

}  // namespace

void access(const Node& node, Address object, bool isEditing, replay_visit visit, void* context) {
  const replay_line& line = *node.line;
  if (line.shape == REPLAY_SHAPE_ACCESSOR)
    return (isEditing ? line.container->edit : line.container->each)(&line, object, visit, context);
  alignas(64) std::uint8_t small[256];
  std::vector<std::max_align_t> large;
  Address copy = small;
  if (line.size > sizeof small) {
    large.resize(line.size / sizeof(std::max_align_t) + 1);
    copy = reinterpret_cast<Address>(large.data());
  }
  if (line.shape == REPLAY_SHAPE_GETTER) {
    callGetter(*node.element, object, copy);
  } else {
    std::memset(copy, 0, line.size);
    callWithCopy(line.get, object, copy);
  }
  visit(copy, context);
  if (isEditing) callWithCopy(line.set, object, copy);
}

std::int64_t integerAt(const Node& node, Address at) {
  std::uint64_t bits = 0;
  if (node.kind == Node::Kind::Accessor) {
    // A tag is read for every object, so it goes the short way.
    const replay_line& line = *node.line;
    if (line.shape == REPLAY_SHAPE_GETTER) {
      const auto value = reinterpret_cast<Address>(&bits);
      callGetter(*node.element, at, value);
      return integerAt(*node.element, value);
    }
    if (line.container != nullptr && line.container->integer != nullptr)
      return line.container->integer(&line, at);
    withValue(node, at, false, [&](Address value) { bits = integerAt(*node.element, value); });
    return static_cast<std::int64_t>(bits);
  }
  if (node.kind == Node::Kind::Bits) {
    const std::size_t shift = node.firstBit % 8;
    const Address first = at + node.firstBit / 8;
    bits = *first >> shift;
    for (std::size_t byte = 1; byte * 8 < shift + node.bitCount; ++byte)
      bits |= std::uint64_t{first[byte]} << (byte * 8 - shift);
    return extended(bits, node.bitCount, node.isSigned);
  }
  bits = node.size == 4   ? loadLittle<std::uint32_t>(at)
         : node.size == 1 ? *at
         : node.size == 2 ? loadLittle<std::uint16_t>(at)
                          : loadLittle<std::uint64_t>(at);
  return extended(bits, node.size * 8, node.isSigned);
}

void storeInteger(const Node& node, Address at, std::int64_t value) {
  if (node.kind != Node::Kind::Bits) return void(std::memcpy(at, &value, node.size));
  for (std::size_t index = 0; index < node.bitCount; ++index) {
    const std::size_t bit = node.firstBit + index;
    at[bit / 8] = (at[bit / 8] & ~(1U << bit % 8)) | (value >> index & 1) << bit % 8;
  }
}

const Case* caseOf(const Node& variant, Address at) {
  const auto found =
      std::ranges::find(variant.cases, integerIn(variant.tagMember, at), &Case::value);
  return found == variant.cases.end() ? nullptr : &*found;
}

std::string_view textAt(const Node& node, Address at) {
  if (node.kind == Node::Kind::CString) return loadLittle<const char*>(at);
  if (node.kind == Node::Kind::Chars) {
    const std::string_view all = asText({at, node.size});
    return all.substr(0, all.find('\0'));
  }
  std::size_t size = 0;
  const void* data = node.line->container->data(at, &size);
  return {static_cast<const char*>(data), size};
}

Extent extentOf(const Node& sequence, Address at) {
  const replay_line& line = *sequence.line;
  Extent extent{nullptr, sequence.length};
  if (line.container != nullptr) {
    extent.first = static_cast<Address>(line.container->data(at, &extent.count));
    return extent;
  }
  extent.first = sequence.place.in(at);
  if (line.shape == REPLAY_SHAPE_SPAN) extent.first = pointerAt(extent.first);
  if (!sequence.count) return {extent.first, extent.first != nullptr ? extent.count : 0};

  const std::int64_t count = integerIn(sequence.count, at);
  if (count < 0 && sequence.count.node->isSigned)
    throw Misfit{fmt::format("its count is {}, which is negative", count)};
  extent.count = count;
  const std::uint64_t room = sequence.capacity
                                 ? std::max<std::int64_t>(0, integerIn(sequence.capacity, at))
                             : sequence.length != 0 ? sequence.length
                                                    : limits::blockBytes;
  if (static_cast<std::uint64_t>(count) > room) {
    throw Misfit{fmt::format("its count is {}, but it has room for {} at most",
                             static_cast<std::uint64_t>(count), room)};
  }
  if (extent.first == nullptr && count != 0)
    throw Misfit{fmt::format("its count is {}, but its pointer is null", count)};
  return extent;
}

bool isLive(const Node& sequence, Address element) {
  if (!sequence.live) return true;
  if (sequence.element->kind == Node::Kind::Optional)
    element = objectOf(*sequence.element, element);
  return element != nullptr && integerIn(sequence.live, element) != 0;
}

}  // namespace replay::fields
