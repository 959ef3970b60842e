#pragma once

// Reading the game's memory by a plan: what packing and loading share.

#include <exception>
#include <string>

#include "fields/plan.h"

namespace replay::fields {

/// An object does not fit its description. Each level that it leaves puts its step before the path.
struct Misfit {
  std::string problem;
  std::string path;
};

/// Lets C code call `work` with each object. An exception must not pass through that code, so the
/// first one waits until `caller` has returned.
template <typename Caller, typename Work>
void visitThrough(Caller caller, Work&& work) {
  struct Context {
    Work& work;
    std::exception_ptr failure;
  } context{work, nullptr};
  const replay_visit visit = [](void* object, void* erased) {
    Context& self = *static_cast<Context*>(erased);
    if (self.failure) return;
    try {
      self.work(static_cast<Address>(object));
    } catch (...) {
      self.failure = std::current_exception();
    }
  };
  caller(visit, &context);
  if (context.failure) std::rethrow_exception(context.failure);
}

/// Gives `visit` the value of an accessor. If `isEditing`, its setter then gets that value.
void access(const Node& node, Address object, bool isEditing, replay_visit visit, void* context);

template <typename Work>
void withValue(const Node& node, Address object, bool isEditing, Work&& work) {
  visitThrough(
      [&](replay_visit visit, void* context) { access(node, object, isEditing, visit, context); },
      work);
}

/// The value of an integer, a bool, a bit-field or a getter of one. A signed one is sign-extended.
std::int64_t integerAt(const Node& node, Address at);
inline std::int64_t integerIn(const Member& member, Address object) {
  return integerAt(*member.node, member.place.in(object));
}
/// Stores an integer or a bit-field.
void storeInteger(const Node& node, Address at, std::int64_t value);

/// The object of an optional, or null.
inline Address objectOf(const Node& optional, Address at) {
  if (optional.isPlainPointer()) return pointerAt(at);
  std::size_t count = 0;
  return static_cast<Address>(optional.line->container->data(at, &count));
}

/// Null if the tag has no case.
const Case* caseOf(const Node& variant, Address at);

/// The characters of a Chars, a String, or a CString that is not null.
std::string_view textAt(const Node& node, Address at);

struct Extent {
  Address first = nullptr;
  std::size_t count = 0;
};

/// The elements of a contiguous sequence. Throws Misfit for a count that cannot be right.
Extent extentOf(const Node& sequence, Address at);

/// Whether an element is in use. That of a sequence with no dead elements always is.
bool isLive(const Node& sequence, Address element);

/// Throws Misfit if the list does not end as its description says.
template <typename Work>
void forEachLink(const Node& list, Address at, Work&& work) {
  const replay_line& line = *list.line;
  const Address head = list.place.in(at);
  Address link = pointerAt(line.has_sentinel != 0 ? head + line.next->offset : head);
  if (link == nullptr) return;
  const Address end = line.is_circular == 0 ? nullptr : line.has_sentinel != 0 ? head : link;
  if (line.has_sentinel != 0 && link == end) return;
  // Brent's method finds a loop within three times the list's length.
  Address mark = line.has_sentinel != 0 ? head : nullptr;
  for (std::size_t count = 1; count == 1 || link != end; ++count) {
    if (link == nullptr) throw Misfit{"the list is described as circular, but a link is null"};
    if (link == mark || (line.has_sentinel != 0 && link == head)) {
      throw Misfit{line.is_circular != 0
                       ? "the list never comes back to its head; mend its links"
                       : "the list never ends; mend its links, or describe it as circular"};
    }
    if (std::has_single_bit(count)) mark = link;
    const Address next = pointerAt(link + line.next->offset);
    work(link - line.link);
    link = next;
  }
}

/// Calls `work` with every element, whether live or dead.
template <typename Work>
void forEachElement(const Node& sequence, Address at, Work&& work) {
  const replay_line& line = *sequence.line;
  if (sequence.isContiguous()) {
    const Extent extent = extentOf(sequence, at);
    for (std::size_t index = 0; index < extent.count; ++index)
      work(extent.first + index * sequence.element->size);
  } else if (line.shape == REPLAY_SHAPE_LIST) {
    forEachLink(sequence, at, work);
  } else {
    visitThrough(
        [&](replay_visit visit, void* context) {
          line.each != nullptr ? line.each(at, visit, context)
                               : line.container->each(&line, at, visit, context);
        },
        [&](Address element) {
          if (element == nullptr) throw Misfit{"its function gave a null object"};
          work(element);
        });
  }
}

}  // namespace replay::fields
