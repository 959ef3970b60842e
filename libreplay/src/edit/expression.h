#pragma once

// The syntax of a condition such as `move.x > 30 and source == "p1"`. See docs/commands.md.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "edit/field_value.h"
#include "replay/error.h"

namespace replay {

struct PathStep {
  enum class Kind {
    Member,  ///< `.x` or `["x"]`
    Index,   ///< `[3]`
    Id,      ///< `[id=17]`
    Each,    ///< `[]`
  };

  Kind kind = Kind::Member;
  std::string name;  ///< Of the member, or the id.
  std::size_t index = 0;
  std::size_t offset = 0;   ///< Where it is in the expression's text.
  bool isOptional = false;  ///< It has a `?`, so a value that lacks it is no sign of a mistake.
  std::string spelling;     ///< The path as it was written, up to and with this step.
};

struct Operand {
  enum class Kind { Literal, Field, Count };

  Kind kind = Kind::Literal;
  std::string spelling;
  std::size_t offset = 0;
  std::vector<PathStep> path;
  FieldValue literal;  ///< Its text is in `text`.
  std::string text;
};

struct Expression {
  enum class Operator {
    Or,
    And,
    Not,
    IsSet,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Contains,
  };
  static constexpr int deepestNesting = 32;

  Operator op = Operator::IsSet;
  std::vector<Expression> parts;  ///< Of Or, And and Not.
  std::size_t left = 0;           ///< Of the others, as positions among the operands.
  std::size_t right = 0;
};

struct ParsedExpression {
  std::string text;
  Expression root;
  std::vector<Operand> operands;

  /// Throws Error (BadInput) with the place of the fault.
  static ParsedExpression parse(std::string text);
  /// An Error (BadInput) that quotes the expression, and names the character at `offset`.
  [[nodiscard]] Error errorAt(std::size_t offset, std::string_view problem) const;
};

}  // namespace replay
