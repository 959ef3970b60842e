#include "core/message_equality.h"

namespace replay::wire {

bool Equality::haveSameTarget(Pointer a, Pointer b, int depth) {
  checkDepth(depth);
  if (!Reader::isList(a)) return isSame(left_.readStruct(a), right_.readStruct(b), depth);
  List one = left_.readList(a);
  List other = right_.readList(b);
  if (one.count != other.count || !haveSameSizes(one.first, other.first)) return false;
  if (one.size < ElementSize::Pointer) {
    return areSameWords(one.first.start, other.first.start,
                        wordsFor(std::uint64_t{one.count} * bitsOf(one.size)));
  }
  if (one.size == ElementSize::Pointer) one.first.pointers = other.first.pointers = 1;
  for (std::size_t index = 0; index < one.count; ++index) {
    if (!isSame(one.structAt(index), other.structAt(index), depth)) return false;
  }
  return true;
}

}  // namespace replay::wire
