#pragma once

#include "check/finding.h"
#include "cli/context.h"

namespace replay::cli {

constexpr std::size_t mostFieldsShown = 20;

Exit exitFor(Verdict verdict);

/// " at tick 12", or nothing.
std::string atTick(std::optional<Tick> tick);
/// Such as `diverged at tick 12: the hash was…`.
std::string headlineOf(const Finding& finding);

/// The members `verdict`, `cause`, `failingTick` and `fields`.
void writeFinding(JsonWriter& out, const Finding& finding);

std::string formatCommand(const ShownCommand& command);
/// As the text form has it.
void writeCommand(JsonWriter& out, const ShownCommand& command);

}  // namespace replay::cli
