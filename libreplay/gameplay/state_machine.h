#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>

namespace replay::gameplay {

/// The behaviour of a state machine, shared by all who run it; an object holds only its `State`,
/// an enum. To run machines concurrently, give an object one state for each chart.
template <typename State, typename Actor, typename Message>
class StateChart {
 public:
  struct Row {
    std::string_view name;  ///< What is saved, so that states can be reordered.
    std::optional<State> parent;
    /// Null in a state that exists only to handle messages for its children.
    void (*update)(Actor&) = nullptr;
    /// Returns true to keep the message from the parent.
    bool (*handle)(Actor&, const Message&) = nullptr;
  };

  /// Borrows `rows`, which are in the order of `State`.
  constexpr explicit StateChart(std::span<const Row> rows) : rows_(rows) {}

  void update(State state, Actor& actor) const { row(state).update(actor); }

  /// Offers `message` to `state`, then to each of its ancestors.
  void deliver(State state, Actor& actor, const Message& message) const {
    for (std::optional<State> next = state; next; next = row(*next).parent) {
      if (row(*next).handle != nullptr && row(*next).handle(actor, message)) return;
    }
  }

  /// Whether `state` is `ancestor` or below it.
  [[nodiscard]] bool isIn(State state, State ancestor) const {
    std::optional<State> next = state;
    while (next && next != ancestor) next = row(*next).parent;
    return next.has_value();
  }

  [[nodiscard]] std::string_view nameOf(State state) const { return row(state).name; }
  /// Finds only states that an object can be in.
  [[nodiscard]] std::optional<State> find(std::string_view name) const {
    const auto found = std::ranges::find(rows_, name, &Row::name);
    if (found == rows_.end() || found->update == nullptr) return std::nullopt;
    return static_cast<State>(found - rows_.begin());
  }

 private:
  [[nodiscard]] const Row& row(State state) const { return rows_[static_cast<std::size_t>(state)]; }

  std::span<const Row> rows_;
};

/// A state that can be interrupted and resumed. It is never empty.
template <typename State>
class StateStack {
 public:
  static constexpr std::size_t capacity = 3;

  constexpr StateStack() = default;
  constexpr explicit StateStack(State only) : states_{only} {}

  [[nodiscard]] State top() const { return states_[depth_ - 1]; }
  /// The current one is last.
  [[nodiscard]] std::span<const State> states() const { return {states_.data(), depth_}; }

  void replace(State state) { states_[depth_ - 1] = state; }
  /// On a full stack this replaces the top.
  void push(State state) {
    if (depth_ < capacity) ++depth_;
    replace(state);
  }
  /// Goes to `fallback` if nothing was interrupted.
  void pop(State fallback) {
    if (depth_ == 1) return replace(fallback);
    states_[--depth_] = State{};  // Leftovers would be hashed but not saved.
  }

 private:
  std::array<State, capacity> states_{};
  std::uint8_t depth_ = 1;
};

}  // namespace replay::gameplay
