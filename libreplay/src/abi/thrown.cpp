#include "abi/thrown.h"

#include "abi/guard.h"
#include "core/failure_text.h"
#include "os/stacks.h"

namespace replay {

Problem caughtFromGame() try { throw; } catch (const Error& error) {
  Problem problem = error.problem();
  if (!problem.failure) problem.failure.stack = os::thrownStack();
  return problem;
} catch (...) {
  const Message thrown = failureOf([] { throw; }).value_or("");
  Failure failure{
      .kind = Failure::Kind::Exception, .details = {thrown.text}, .stack = os::thrownStack()};
  return {.code = ErrorCode::Crashed, .cause = describe(failure), .failure = std::move(failure)};
}

}  // namespace replay
