#include "ops/result_members.h"

namespace replay {

void listMembers(Members& members, const CheckResult& result) {
  members.add("verdict", result.verdict);
  if (!result.isOk()) members.add("cause", result.cause);
  members.add("failingTick", result.failingTick).add("fields", result.fields.listed);
}

void listMembers(Members& members, RejectedShare& share) {
  members.add("rejected", share.rejected).add("commands", share.commands);
}

void listMembers(Members& members, BrokenExpectation& broken) {
  members.add("expected", broken.expected).add("actual", broken.actual);
  members.add("tick", broken.tick).add("place", broken.place);
}

}  // namespace replay
