#pragma once

// The system calls by which data reaches a disk. They are alone in storage_calls.cpp, so that a
// test can link its own in their place and fail each in turn. All return -1 and set errno to fail.

#include <sys/types.h>

#include "replay/bytes.h"

namespace replay::os::storage {

ssize_t write(int file, Bytes bytes);
int sync(int file);
int close(int file);
/// If `replaces` is false, fails when `to` exists, on file systems that support that check.
int rename(const char* from, const char* to, bool replaces);
/// Makes a hard link to what `from` leads to. Fails if `to` exists.
int link(const char* from, const char* to);

}  // namespace replay::os::storage
