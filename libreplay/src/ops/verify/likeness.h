#pragma once

// Only some of many divergences are traced. Their exact fields decide which, and where the others
// are listed.

#include "ops/verify/report.h"

namespace replay {

/// The positions of up to `most` reports, in order. They are as unlike each other as possible, and
/// among like ones they are the first.
std::vector<std::size_t> chooseUnlike(std::span<VerifyReport* const> reports, std::size_t most);

/// A traced report whose best lead is no changed line with evidence joins the group of one whose
/// best lead is, if it has that lead too. Those that share a guess share a group.
///
/// Puts each report that was not traced into the group of the traced ones whose first fields are
/// like its own, if those all share a lead. It does not get that lead.
void groupWithTraced(std::span<VerifyReport* const> reports, std::span<const std::size_t> traced);

}  // namespace replay
