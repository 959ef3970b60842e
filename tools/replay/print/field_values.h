#pragma once

#include "cli/context.h"
#include "cli/print/origin.h"

namespace replay::cli {

/// Prints one field's values over time: as text each change, and as JSON a line for each tick.
class FieldPrinter {
 public:
  /// It borrows all three.
  FieldPrinter(Context& context, const std::string& file, const std::string& field)
      : context_(context), file_(file), field_(field) {}

  /// `value` is JSON, or nothing while the state has no such field.
  void add(Tick tick, const std::optional<std::string>& value, const Origin& origin);
  /// Throws Error (BadInput) if the field was never there. Nothing has then been printed.
  void finish() const;

 private:
  void print(Tick tick, const std::optional<std::string>& value, const Origin& origin);

  Context& context_;
  const std::string& file_;
  const std::string& field_;
  std::optional<Tick> first_;
  bool wasFound_ = false;
  std::optional<std::string> previous_;
  std::optional<Origin> origin_;
};

}  // namespace replay::cli
