#pragma once

#include "abi/guard.h"

namespace replay::c {

/// What replay_last_error() gives.
inline thread_local std::string lastError;

/// The result of `work`, or else `failed`.
template <typename Result, typename Work>
Result attempt(Result failed, Work work) {
  Result result = failed;
  if (auto failure = failureOf([&] { result = work(); })) lastError = std::move(*failure);
  return result;
}

/// 0 if `work` succeeds, or else -1.
template <typename Work>
int attempt(Work work) {
  return attempt(-1, [&] {
    work();
    return 0;
  });
}

/// So that a caller who did not check an open gets an error, and not a crash.
template <typename Pointee>
Pointee& given(Pointee* pointer, const char* name) {
  if (pointer != nullptr) return *pointer;
  throw Error(ErrorCode::BadInput, std::string(name) + " is null; check the call that made it");
}

}  // namespace replay::c
