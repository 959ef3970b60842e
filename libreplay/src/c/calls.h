#pragma once

#include "abi/guard.h"
#include "abi/imported_model.h"

namespace replay::c {

/// A message of the library, with each option named as the C interface names it.
std::string forCaller(const Message& message);

/// Sets what replay_last_error() gives on this thread.
void setLastError(const Message& error);

/// The result of `work`, or else `failed`.
template <typename Result, typename Work>
Result attempt(Result failed, Work work) {
  Result result = failed;
  if (auto failure = failureOf([&] { result = work(); })) setLastError(*failure);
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

/// The table that the caller has given for its own game. Throws Error if it is invalid.
inline std::shared_ptr<PluginTable> callersTable(const replay_plugin* plugin) {
  auto table = std::make_shared<PluginTable>("the game", given(plugin, "plugin"));
  table->isCallers = true;
  return table;
}

}  // namespace replay::c
