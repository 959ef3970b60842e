#include "core/error_from.h"

#include <kj/exception.h>

namespace replay {

std::optional<Error> errorFrom(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error(ErrorCode::Limit, "out of memory; allow the program more");
  } catch (const std::exception& exception) {
    return Error(ErrorCode::Crashed, exception.what());
  } catch (const kj::Exception& exception) {
    return Error(ErrorCode::Corrupt, exception.getDescription().cStr());
  }
}

}  // namespace replay
