#include "container/template_matcher.h"

#include <utility>

#include "container/json_numbers.h"

namespace replay {
namespace {

using chunk::Slot;

/// A branch has a successor for each byte, and a last one for a value that starts there.
constexpr std::size_t valueLink = 256;

REPLAY_INLINE std::uint32_t numberOfWord(Bytes text, WordList& words) {
  const WordList::Key key(text);
  const std::uint32_t found = words.find(key);
  return found != WordList::none ? found : words.add(key);
}

REPLAY_INLINE Slot readAnyNumber(const std::uint8_t*& text, std::uint8_t* out, Scan scan,
                                 WordList& words) {
  unsigned size = 0;
  const Slot slot = chunk::readNumber(text, out, size);
  if (slot == Slot::Word) storeLittle(out, numberOfWord({text, size}, words));
  text += size;
  return slot == Slot::Integer && scan == Scan::Decimal ? Slot::Short : slot;
}

}  // namespace

// The record grows most for a text of one-digit numbers, with five bytes for each two of its own.
TemplateMatcher::TemplateMatcher()
    : text_(longestText + 2 * chunk::textMargin), record_(3 * longestText + 16) {
  clear();
}

void TemplateMatcher::clear() {
  nodes_.assign(1, {});
  branches_.clear();
  root_ = 0;
}

Bytes TemplateMatcher::load(Bytes payload) {
  std::uint8_t* const copy = text_.data() + chunk::textMargin;
  lanes::copyShort(copy, payload);
  copy[payload.size()] = 0;
  textEnd_ = copy + payload.size() + 1;
  return {copy, textEnd_};
}

REPLAY_INLINE std::uint32_t TemplateMatcher::readString(const std::uint8_t*& text,
                                                        WordList& words) {
  const std::uint8_t* end = text;
  std::uint32_t stops = 0;
  while ((stops = lanes::notPlainOf16(end)) == 0) end += lanes::narrow;
  end += std::countr_zero(stops);
  if (*end == '"') return numberOfWord({std::exchange(text, end), end}, words);
  // A copy lets the caller keep `text` in a register.
  const std::uint8_t* moved = text;
  const std::uint32_t number = readUnusualString(moved, words);
  text = moved;
  return number;
}

std::uint32_t TemplateMatcher::readUnusualString(const std::uint8_t*& text, WordList& words) {
  const std::uint8_t* end = text;
  for (; *end != '"'; ++end) {
    if (*end == '\\') ++end;
    if (*end == 0) return WordList::none;
  }
  const Bytes word(std::exchange(text, end), end);
  const WordList::Key key(word);
  if (const std::uint32_t found = words.find(key); found != WordList::none) return found;
  const bool isValid = json_.tryParse(asText(Bytes(word.data() - 1, end + 1))) != nullptr;
  return isValid ? words.add(key) : WordList::none;
}

std::uint32_t TemplateMatcher::match(WordList& words) {
  const std::uint8_t* text = text_.data() + chunk::textMargin;
  std::uint8_t* out = record_.data() + chunk::templateNumberBytes;
  const Node* const nodes = nodes_.data();
  const NodeId* const branches = branches_.data();
  for (std::size_t next = root_;;) {
    const Node& node = nodes[next];
    const std::uint32_t differing =
        lanes::differingOf16(text, node.text.data()) |
        lanes::differingOf16(text + lanes::narrow, node.text.data() + lanes::narrow) << 16;
    if ((differing & node.textBits) != 0) return none;
    text += node.size;
    const auto advance = [&](Slot slot) {
      out += chunk::bytesOf(slot);
      next = node.bySlot[static_cast<std::size_t>(slot)];
    };
    if (node.branches) {
      const NodeId byByte = branches[node.target + *text];
      next = byByte | (branches[node.target + valueLink] & (byByte == 0 ? UINT16_MAX : 0));
    } else if (node.scan == Scan::Number && chunk::readShortInteger(text, out)) {
      advance(Slot::Integer);
    } else if (node.scan == Scan::End) {
      recordSize_ = out - record_.data();
      return text == textEnd_ ? node.target : none;
    } else if (node.scan == Scan::Decimal && chunk::readShortDecimal(text, out)) {
      advance(Slot::Short);
    } else if (node.scan == Scan::String) {
      const std::uint32_t number = readString(text, words);
      if (number == WordList::none) return none;
      storeLittle(out, number);
      advance(Slot::Word);
    } else if (node.scan == Scan::Digits) {
      const unsigned count = chunk::readDigitsInString(text, out);
      if (count == 0) return none;
      text += count;
      advance(Slot::Digits);
    } else {
      advance(readAnyNumber(text, out, node.scan, words));
    }
  }
}

void TemplateMatcher::Node::setText(Bytes bytes) {
  std::ranges::copy(bytes, text.begin());
  size = bytes.size();
  textBits = (std::uint64_t{1} << size) - 1;
}

TemplateMatcher::NodeId TemplateMatcher::addNode(Bytes text, Scan scan) {
  const auto id = static_cast<NodeId>(nodes_.size());
  nodes_.push_back({.scan = scan});
  nodes_.back().setText(text.first(std::min(text.size(), longestNodeText)));
  if (text.size() <= longestNodeText) return id;
  nodes_.back().branches = true;
  nodes_.back().target = branches_.size();
  branches_.resize(branches_.size() + valueLink + 1);
  return id;
}

TemplateMatcher::NodeId& TemplateMatcher::linkFrom(NodeId branch, Bytes rest) {
  return branches_[nodes_[branch].target + (rest.empty() ? valueLink : rest.front())];
}

void TemplateMatcher::split(NodeId node, std::size_t size) {
  const Node whole = nodes_[node];
  const Bytes text(whole.text.data(), whole.size);
  nodes_.push_back(whole);
  nodes_.back().setText(text.subspan(size));
  nodes_[node] = {.target = static_cast<std::uint32_t>(branches_.size()), .branches = true};
  nodes_[node].setText(text.first(size));
  branches_.resize(branches_.size() + valueLink + 1);
  linkFrom(node, text.subspan(size)) = nodes_.size() - 1;
}

std::pair<TemplateMatcher::NodeId, TemplateMatcher::NodeId> TemplateMatcher::addPiece(
    NodeId node, const TemplatePiece& piece) {
  Bytes rest = piece.text;
  const NodeId first = node != 0 ? node : addNode(rest, piece.scan);
  for (node = first;;) {
    const Node& found = nodes_[node];
    const std::size_t shared =
        std::ranges::mismatch(rest, Bytes(found.text.data(), found.size)).in1 - rest.begin();
    rest = rest.subspan(shared);
    if (shared == found.size && !found.branches && rest.empty()) return {first, node};
    if (shared < found.size || !found.branches) split(node, shared);
    if (linkFrom(node, rest) == 0) {
      const NodeId added = addNode(rest, piece.scan);
      linkFrom(node, rest) = added;
    }
    node = linkFrom(node, rest);
  }
}

void TemplateMatcher::add(std::span<const TemplatePiece> pieces, std::uint32_t id) {
  constexpr std::size_t mostBranches = 1 << 13;
  if (nodes_.size() > UINT16_MAX - 2 * longestText || branches_.size() > mostBranches * valueLink)
    clear();
  NodeId last = 0;
  std::size_t slot = 0;
  for (const TemplatePiece& piece : pieces) {
    const auto [first, end] = addPiece(last == 0 ? root_ : nodes_[last].bySlot[slot], piece);
    (last == 0 ? root_ : nodes_[last].bySlot[slot]) = first;
    last = end;
    slot = static_cast<std::size_t>(piece.slot);
  }
  nodes_[last].target = id;
}

}  // namespace replay
