#pragma once

// The JSON members that the results of several operations share.

#include "core/members.h"
#include "verify/expectations.h"

namespace replay {

/// The members `verdict`, `cause`, `failingTick` and `fields`.
void listMembers(Members& members, const CheckResult& result);
void listMembers(Members& members, Share& share);
void listMembers(Members& members, BrokenExpectation& broken);
/// The members `expectationsMet` and `brokenExpectations`, if there were any expectations.
void listExpectations(Members& members, auto& outcomes) {
  if (!members.has("expectationsMet", outcomes.expectationsMet > 0 || !outcomes.broken.empty()))
    return;
  members.add("expectationsMet", outcomes.expectationsMet);
  members.add("brokenExpectations", outcomes.broken);
}

}  // namespace replay
