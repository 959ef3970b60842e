#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gameplay/hash.h"

namespace replay::gameplay {

/// A stack of levels, each the edits of one command. When it is full it forgets the oldest.
template <Plain Edit>
class EditStack {
 public:
  EditStack(std::size_t mostLevels, std::size_t mostEdits)
      : mostLevels_(mostLevels), mostEdits_(mostEdits) {
    sizes_.reserve(mostLevels);
    edits_.reserve(mostEdits);
  }

  [[nodiscard]] bool empty() const { return sizes_.empty(); }
  [[nodiscard]] std::span<const Edit> top() const { return edits().last(sizes_.back()); }
  /// The number of edits in each level, and the edits of all levels; oldest first.
  [[nodiscard]] std::span<const std::uint32_t> sizes() const { return sizes_; }
  [[nodiscard]] std::span<const Edit> edits() const { return edits_; }

  [[nodiscard]] bool hasRoomFor(std::size_t edits) const {
    return sizes_.size() < mostLevels_ && edits_.size() + edits <= mostEdits_;
  }
  void push(std::span<const Edit> level) {
    while (!empty() && !hasRoomFor(level.size())) {
      edits_.erase(edits_.begin(), edits_.begin() + sizes_.front());
      sizes_.erase(sizes_.begin());
    }
    edits_.insert(edits_.end(), level.begin(), level.end());
    sizes_.push_back(static_cast<std::uint32_t>(level.size()));
  }
  void pop() {
    edits_.resize(edits_.size() - sizes_.back());
    sizes_.pop_back();
  }
  void clear() {
    edits_.clear();
    sizes_.clear();
  }

  [[nodiscard]] std::uint64_t hash(std::uint64_t seed) const {
    std::uint64_t hash = mix(seed, sizes_.size());
    for (const std::uint32_t size : sizes_) hash = mix(hash, size);
    for (const Edit& edit : edits_) hash = hashOf(edit, hash);
    return hash;
  }

 private:
  std::size_t mostLevels_;
  std::size_t mostEdits_;
  std::vector<std::uint32_t> sizes_;
  std::vector<Edit> edits_;
};

/// One player's undo and redo. Applying an edit yields its inverse, so a command, its undo and its
/// redo all take the same path through a game, checks included.
template <Plain Edit>
struct History {
  EditStack<Edit> undo;
  EditStack<Edit> redo;

  History(std::size_t mostLevels, std::size_t mostEdits)
      : undo(mostLevels, mostEdits), redo(mostLevels, mostEdits) {}

  /// Each of these takes the inverse of what was just applied: a command, undo.top(), redo.top().
  void did(std::span<const Edit> inverse) {
    undo.push(inverse);
    redo.clear();
  }
  void undid(std::span<const Edit> inverse) {
    undo.pop();
    redo.push(inverse);
  }
  void redid(std::span<const Edit> inverse) {
    redo.pop();
    undo.push(inverse);
  }

  [[nodiscard]] std::uint64_t hash(std::uint64_t seed) const { return redo.hash(undo.hash(seed)); }
};

}  // namespace replay::gameplay
