#include "ops/result_members.h"

namespace replay {

void listMembers(Members& members, const CheckResult& result) {
  members.add("verdict", result.verdict);
  if (!result.isOk()) members.add("cause", result.cause);
  members.add("failingTick", result.failingTick).add("fields", result.fields.listed);
  members.addIfSet("discardedTick", result.discardedTick);
  // In minimize and explore, `output` is the file that was written.
  members.addIfSet("stack", result.failure.stack).addIfSet("gameOutput", result.failure.log);
}

void listMembers(Members& members, Versions& versions) {
  if (!members.has("recordedVersion", true)) return;
  members.add("recordedVersion", versions.recorded).add("modelVersion", versions.model);
}

void listMembers(Members& members, RejectedShare& share) {
  members.add("rejected", share.rejected).add("commands", share.commands);
}

void listMembers(Members& members, BrokenExpectation& broken) {
  members.add("expected", broken.expected).add("actual", broken.actual);
  members.add("tick", broken.tick).add("place", broken.place);
}

}  // namespace replay
