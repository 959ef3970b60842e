#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "gameplay/hash.h"
#include "gameplay/random.h"

namespace replay::gameplay {

/// Steps since a world began. Timers are deadlines, so waiting changes nothing and needs no
/// hashing.
using Time = std::uint32_t;
constexpr Time never = std::numeric_limits<Time>::max();

/// Hears of events as they happen.
template <typename Event>
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void notice(const Event& event) = 0;
};

/// What all actors share: the time, the dice, the mail and the observers.
template <Plain Message, typename Event>
class Stage {
 public:
  Time now = 0;
  Random random;

  explicit Stage(std::size_t usualMessages) {
    inbox_.reserve(usualMessages);
    outbox_.reserve(usualMessages);
  }

  /// Moves time on, and returns the last tick's messages in the order of their sending. What is
  /// sent from now on waits a tick, so that no actor gains from being updated after another.
  std::span<const Message> beginTick() {
    ++now;
    inbox_.swap(outbox_);
    outbox_.clear();
    return inbox_;
  }

  void send(const Message& message) { outbox_.push_back(message); }
  /// What a save must hold.
  [[nodiscard]] std::span<const Message> unread() const { return outbox_; }

  /// Borrows `observer`.
  void attach(Observer<Event>& observer) { observers_.push_back(&observer); }
  void announce(const Event& event) const {
    for (Observer<Event>* observer : observers_) observer->notice(event);
  }

  [[nodiscard]] std::uint64_t hash() const {
    std::uint64_t hash = mix(now, random.state);
    for (const Message& message : outbox_) hash = hashOf(message, hash);
    return hash;
  }

 private:
  std::vector<Message> inbox_;
  std::vector<Message> outbox_;
  std::vector<Observer<Event>*> observers_;
};

/// The base of what drives an object. An actor keeps no state, so it is made when needed and
/// there is nothing to save. These operations are all that it needs to deal with other actors.
template <Plain Message, typename Event>
class Actor {
 public:
  explicit Actor(Stage<Message, Event>& stage) : stage_(stage) {}

  [[nodiscard]] Time now() const { return stage_.now; }
  [[nodiscard]] Time after(std::uint32_t ticks) const { return stage_.now + ticks; }
  [[nodiscard]] bool reached(Time deadline) const { return stage_.now >= deadline; }
  Random& random() { return stage_.random; }
  void send(const Message& message) { stage_.send(message); }
  void announce(const Event& event) { stage_.announce(event); }

 private:
  Stage<Message, Event>& stage_;
};

}  // namespace replay::gameplay
