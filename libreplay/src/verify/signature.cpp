#include <algorithm>

#include "core/failure_text.h"
#include "core/field_path.h"
#include "verify/result.h"
#include "verify/stack_signature.h"

namespace replay {

std::string shapeOfPath(std::string_view path) {
  if (path.starts_with("bytes[")) return std::string(path);
  std::string shape;
  while (!path.empty()) {
    const std::string_view step = firstStepOf(path);
    shape += step.starts_with('[') && !step.starts_with("[\"") ? "[]" : step;
    path.remove_prefix(step.size());
  }
  return shape;
}

std::string signatureOf(const CheckResult& result) {
  const Failure& failure = result.failure;
  if (failure.kind == Failure::Kind::Merged) return describe(failure);
  std::string verdict(nameOf(result.verdict));
  if (isCrashOrHang(result.verdict) && !failure.stack.empty())
    return verdict + ": " + stackSignatureOf(failure, result.verdict == Verdict::Timeout);
  if (!isFailure(result.verdict) || result.verdict == Verdict::Timeout) return verdict;

  if (result.divergence == Divergence::Nondeterministic) return verdict + ": nondeterministic";
  if (hasExactFields(result))
    return verdict + ": " + shapeOfPath(result.fields.listed.front().path);
  // One changed rule may alter a hash in one replay, and reject a command in the next.
  if (failure.kind == Failure::Kind::Hash || failure.kind == Failure::Kind::NewRejection ||
      failure.kind == Failure::Kind::LostRejection)
    return verdict + ": the first field is not known";
  return verdict + ": " + generalise(failure);
}

bool failsSameWay(const CheckResult& wanted, const CheckResult& found) {
  if (wanted.verdict != found.verdict) return false;
  if (wanted.fields.listed.empty()) return signatureOf(wanted) == signatureOf(found);
  const std::string shape = shapeOfPath(wanted.fields.listed.front().path);
  return std::ranges::any_of(found.fields.listed, [&](const FieldDifference& field) {
    return shapeOfPath(field.path) == shape;
  });
}

}  // namespace replay
