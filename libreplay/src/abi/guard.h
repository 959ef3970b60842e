#pragma once

#include <kj/exception.h>

#include <exception>
#include <optional>
#include <string>

#include "replay/error.h"

#ifdef __GLIBCXX__
#include <cxxabi.h>
#endif

namespace replay {

/// Runs `work`, and gives the message of whatever it throws: no exception may cross into C, or
/// into another process.
template <typename Work>
std::optional<Message> failureOf(Work work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    return error.message();
  } catch (const std::exception& exception) {
    return exception.what();
  } catch (const kj::Exception& exception) {
    return exception.getDescription().cStr();
#ifdef __GLIBCXX__
  } catch (const ::abi::__forced_unwind&) {
    // The thread is being ended, as Python ends a daemon thread. Stopping that aborts the process.
    throw;
#endif
  } catch (...) {
    // This is no C++ exception, so it is for the caller's runtime. LuaJIT raises one at Ctrl-C,
    // before a callback can guard itself.
    if (!std::current_exception()) throw;
    return "an exception of an unknown type";
  }
}

}  // namespace replay
