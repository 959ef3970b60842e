#pragma once

#include <set>

#include "container/game_time.h"
#include "core/name_index.h"
#include "edit/condition.h"
#include "replay/stream.h"

namespace replay {

/// Which commands are wanted. An empty list lets every source, or kind, through.
struct Selection {
  std::optional<Tick> from;
  std::optional<Tick> to;
  std::vector<std::string> sources;
  std::vector<std::string> kinds;
  std::string where;  ///< An expression. May be empty.

  [[nodiscard]] bool covers(Tick tick) const {
    return tick >= from.value_or(tick) && tick <= to.value_or(tick);
  }
};

/// What the commands have shown of a Selection's expression. See Condition::requireKnownFields().
struct ExpressionCheck {
  std::optional<Error> mistake;
  bool wasTested = false;
};

/// Borrows the selection and the reader.
class CommandFilter {
 public:
  /// Throws Error (BadInput) for a kind or a field that the replay's schema does not have.
  CommandFilter(const Selection& selection, const RecordReader& reader);

  /// Whether enter() has to be given every tick from the first, so that the reader must not seek.
  [[nodiscard]] bool needsEveryTick() const { return usesTime_; }
  /// Call this with each record that is read. Throws Error (BadInput) if the expression needs a
  /// game time that the replay does not have.
  void enter(const TickRecord& record);
  /// By source, kind and expression, for a command of the record that was entered last.
  [[nodiscard]] bool accepts(std::size_t position);
  /// The same for a command of one of that record's discarded plays.
  [[nodiscard]] bool acceptsDiscarded(Tick tick, std::string_view source, Bytes payload);

  /// Once the reader is at its end: throws Error (BadInput) for a source that it never had.
  void checkSources() const;
  [[nodiscard]] ExpressionCheck checkExpression() const;

 private:
  bool accepts(Tick tick, std::string_view source, Bytes payload, bool isRejected);

  const Selection& selection_;
  NameIndex sources_{selection_.sources};
  NameIndex kinds_{selection_.kinds};
  const RecordReader& reader_;
  KindFinder kindOf_;
  std::optional<Condition> where_;
  bool usesTime_ = false;
  bool wasTested_ = false;
  const TickRecord* record_ = nullptr;
  GameClock clock_;
  GameTime time_{};
  std::set<std::string, std::less<>> discardedSources_;
};

}  // namespace replay
