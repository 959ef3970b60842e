#include "fields/ownership.h"

#include "fields/access.h"
#include "replay/error.h"

namespace replay::fields {
namespace {

void releasePointer(const replay_line& line, Address at) {
  if (line.release != nullptr && pointerAt(at) != nullptr) line.release(pointerAt(at));
  storeLittle<Address>(at, nullptr);
}

void releaseSequence(const Node& node, Address at) {
  const replay_line& line = *node.line;
  const bool isOwner = line.allocate != nullptr;
  if (line.shape == REPLAY_SHAPE_ARRAY || (line.shape == REPLAY_SHAPE_SPAN && isOwner)) {
    if (line.shape == REPLAY_SHAPE_SPAN && pointerAt(node.place.in(at)) == nullptr) return;
    forEachElement(node, at, [&](Address element) {
      if (isLive(node, element)) release(*node.element, element);
    });
    if (line.shape == REPLAY_SHAPE_SPAN) releasePointer(line, node.place.in(at));
  } else if (line.shape == REPLAY_SHAPE_LIST && isOwner) {
    std::vector<Address> elements;
    forEachElement(node, at, [&](Address element) { elements.push_back(element); });
    link(node, at, {});
    for (const Address element : elements) {
      release(*node.element, element);
      if (line.release != nullptr) line.release(element);
    }
  }
}

}  // namespace

Address allocate(const replay_line& line, std::size_t count, std::size_t size) {
  if (count == 0) return nullptr;
  void* memory = line.allocate(count, size);
  if (memory == nullptr) throw Error(ErrorCode::Limit, "the game's allocator gave no memory");
  return static_cast<Address>(std::memset(memory, 0, count * size));
}

void release(const Node& node, Address at) {
  for (const Member& member : node.members) {
    const bool isGlobal = member.place.global != nullptr || member.node->place.global != nullptr;
    if (!isGlobal && !member.isDerived) release(*member.node, member.place.in(at));
  }
  if (node.kind == Node::Kind::Variant) {
    if (const Case* current = caseOf(node, at)) release(*current->row, at);
  } else if (node.kind == Node::Kind::Sequence) {
    releaseSequence(node, at);
  } else if (node.kind == Node::Kind::CString || node.kind == Node::Kind::Optional) {
    if (node.line->allocate == nullptr || pointerAt(at) == nullptr) return;
    if (node.element != nullptr) release(*node.element, pointerAt(at));
    releasePointer(*node.line, at);
  }
}

void link(const Node& list, Address at, const std::vector<Address>& elements) {
  const replay_line& line = *list.line;
  const Address head = list.place.in(at);
  std::vector<Address> links;
  if (line.has_sentinel != 0) links.push_back(head);
  for (const Address element : elements) links.push_back(element + line.link);
  if (line.has_sentinel == 0) storeLittle(head, links.empty() ? nullptr : links.front());
  for (std::size_t index = 0; index < links.size(); ++index) {
    const bool isCircular = line.is_circular != 0;
    const Address next = index + 1 < links.size() ? links[index + 1]
                         : isCircular             ? links.front()
                                                  : nullptr;
    const Address previous = index > 0 ? links[index - 1] : isCircular ? links.back() : nullptr;
    storeLittle(links[index] + line.next->offset, next);
    if (line.previous != nullptr) storeLittle(links[index] + line.previous->offset, previous);
  }
}

}  // namespace replay::fields
