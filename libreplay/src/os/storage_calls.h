#pragma once

// The system calls by which data reaches a disk. They are alone in storage_calls.cpp, so that a
// test can link its own in their place and fail each in turn. All return -1 and set errno to fail.

#include <sys/types.h>

#include "replay/bytes.h"

namespace replay::os::storage {

ssize_t write(int file, Bytes bytes);
int sync(int file);
int close(int file);
/// Unless it `replaces`, it fails if `to` exists, on the file systems that can tell.
int rename(const char* from, const char* to, bool replaces);
/// Follows `from`, and fails if `to` exists.
int link(const char* from, const char* to);

}  // namespace replay::os::storage
