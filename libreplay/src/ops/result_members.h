#pragma once

// The JSON members that the results of several operations share.

#include "core/members.h"
#include "verify/expectations.h"
#include "verify/versions.h"

namespace replay {

/// The members `verdict`, `cause`, `failingTick` and `fields`.
void listMembers(Members& members, const CheckResult& result);
/// The members `recordedVersion` and `modelVersion`. Results of earlier releases lack them.
void listMembers(Members& members, Versions& versions);
void listMembers(Members& members, RejectedShare& share);
void listMembers(Members& members, BrokenExpectation& broken);
/// The members `expectationsMet` and `brokenExpectations`, if there were any expectations.
void listExpectations(Members& members, auto& summary) {
  if (!members.has("expectationsMet", summary.expectationsMet > 0 || !summary.broken.empty()))
    return;
  members.add("expectationsMet", summary.expectationsMet);
  members.add("brokenExpectations", summary.broken);
}

}  // namespace replay
