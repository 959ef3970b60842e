#pragma once

#include <fcntl.h>

#include <cerrno>

#include "os/file_calls.h"

// The kernel has had these since 2014, but an old C library does not name them.
#ifndef O_TMPFILE
#define O_TMPFILE (020000000 | O_DIRECTORY)
#endif
#ifndef F_OFD_GETLK
#define F_OFD_GETLK 36
#define F_OFD_SETLK 37
#define F_OFD_SETLKW 38
#endif

namespace replay::os {

/// The permissions of a new file, before the umask.
constexpr mode_t defaultFileMode = 0666;

/// Returns a path under /proc that leads to the open file, even after it is moved.
std::string linkTo(const Descriptor& file);

template <typename Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace replay::os
