#pragma once

#include "core/members.h"

namespace replay {

/// A place in the source that may explain a difference.
struct Lead {
  /// What is known about the place. The first five rest on a comparison of two builds.
  enum class Kind : std::uint8_t {
    Changed,     ///< The change between the builds touched it, and it ran before they parted.
    Value,       ///< Both builds run it, and it gives other values.
    Branch,      ///< The builds go different ways from it.
    OnlyNow,     ///< Only the tested build writes or notes something here.
    OnlyBefore,  ///< Only the other build does.
    WrittenBy,   ///< It wrote the field. That is all that is known.
    Stopped,     ///< The game crashed or hung here.
  };
  /// The texts are for people. One is empty on a side that has no such value.
  struct Value {
    std::string name;  ///< A field's path, a variable's name or a note's label. May be empty.
    std::string a;     ///< In the other build. For WrittenBy: before the write.
    std::string b;     ///< In the tested build. For WrittenBy: after the write.
  };

  Kind kind = Kind::WrittenBy;
  /// It is never empty, and its first frame is the place. Lines are those of the tested build's
  /// source, wherever the two sources could be matched.
  Stack stack;
  std::string why;     ///< One plain phrase, such as "written by".
  std::string source;  ///< The text of the line. Empty if that cannot be read.
  std::vector<Value> values;
  bool isChanged = false;  ///< The change between the builds touched this line.
  /// Nothing ties the line to the difference, but that it was changed and may have run before.
  bool isGuess = false;
  double doubt = 0;  ///< How unlikely it is. It only serves to merge the leads of several ticks.

  [[nodiscard]] const StackFrame& place() const { return stack.front(); }
};

/// Where a replay first goes wrong, and the places in the source that may be the reason.
struct Blame {
  std::optional<Tick> tick;    ///< Empty if nothing differs.
  std::string field;           ///< The path that the leads are about. May be empty.
  FieldDifferences fields;     ///< Those that differ at `tick`, where they are known.
  std::vector<Lead> leads;     ///< The best comes first.
  std::vector<Message> notes;  ///< Sentences on what could not be found out, and why.
};

void listMembers(Members& members, Lead& lead);
void listMembers(Members& members, Blame& blame);

}  // namespace replay
