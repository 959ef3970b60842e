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
void keepTrackOf(Descriptor& file, const std::string& path);

/// Whether a write that makes a file too large would raise a signal.
bool fileSizeIsLimited();
/// Runs `work` so that a failed write throws, where it would otherwise end the process by a signal.
void withoutWriteSignals(const std::function<void()>& work);

/// Whether a writer was announced and still has the file open; nothing where locks do not work.
std::optional<bool> hasWriter(const Descriptor& file);
/// Locks the file as announceWriter() does, once nobody else has.
void waitForLock(const Descriptor& file);
/// The result is not open if that failed.
Descriptor openToWatch(const std::string& path);

}  // namespace replay::os
