#pragma once

// The calls on files that posix/ and windows/ each implement, for the rest of os/.

#include <functional>

#include "os/file.h"

namespace replay::os {

enum class Access { Read, Write, EmptyAndWrite };
/// Opens a file that exists. Throws Error (Io), saying that `action` failed.
Descriptor openOrFail(const std::string& path, Access access, std::string_view action);
/// Throws Error (Io) if this user may not write to the file at `path`.
void requireWritable(const std::string& path);
/// Throws Error (Io), naming the file as `name`.
Descriptor duplicate(const Descriptor& file, const std::string& name);

enum class StandardStream { Input, Output, Errors };
/// The result is not open if the stream is closed.
Descriptor duplicate(StandardStream stream);
/// Takes whatever is written, and gives nothing to read.
Descriptor openNullDevice();

/// Creates a file that vanishes when it is closed. Other processes can open it by `path` till then.
Descriptor createScratch(std::string& path);

bool isRegularFile(const Descriptor& file);
bool isAtStart(const Descriptor& file);
/// Whether a file has lost its last name, so that it vanishes when it is closed.
bool wasDeleted(const Descriptor& file);
/// Where an open file is now, even after it was moved. It may be wrong if the file was deleted.
std::string currentPathOf(const Descriptor& file);
/// Lets currentPathOf() follow a file that was created with no name, and has now been given `path`.
/// It stays announced as a file that its writer will replace.
void keepTrackOf(Descriptor& file, const std::string& path);

/// Waits until the folder's entries are on the disk, where that can be asked. Throws Error (Io).
void syncFolder(const std::string& path);

/// Keeps signals off the calling thread for good, so that they reach the program's own threads.
void blockSignals();
/// Whether a write that makes a file too large would raise a signal.
bool fileSizeIsLimited();
/// Runs `work` so that a failed write throws, where it would otherwise end the process by a signal.
void withoutWriteSignals(const std::function<void()>& work);

/// A lock covers one byte far past a file's end, because some systems stop readers from reading
/// locked bytes.
enum class LockByte { Writer, Replacer };
/// Whether another opening of the file holds the lock; nothing where locks do not work.
std::optional<bool> isLocked(const Descriptor& file, LockByte byte);
void lockIfFree(const Descriptor& file, LockByte byte);
void unlock(const Descriptor& file, LockByte byte);
/// Locks the file, once nobody else has it locked or is announced as its writer.
void waitForLock(const Descriptor& file);
/// The result is not open if that failed.
Descriptor openToWatch(const std::string& path);

}  // namespace replay::os
