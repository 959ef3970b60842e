#pragma once

// The members of a movie's archive. BizHawk finds them by name, whatever their file extensions.

#include <optional>
#include <span>
#include <string>

#include "replay/io.h"
#include "replay/records.h"

namespace replay::bk2 {

constexpr std::string_view headerMember = "Header.txt";
constexpr std::string_view logMember = "Input Log.txt";
/// Starts the name of the attachment that holds any other member.
constexpr std::string_view filePrefix = "bk2/file/";

/// Finds the member called `wanted`, or else one that differs only in its file extension.
std::optional<std::size_t> findMember(std::span<const std::string> names, std::string_view wanted);

/// Whether `member` is TAStudio data that depends on the input log, such as the greenzone.
bool describesRun(std::string_view member);
/// Reads the rest of `log`, and returns its CRC-32 in hexadecimal.
std::string checksumOf(Input& log);

/// Updates a TAStudio project for an edited log of `frames` frames that starts at the original's
/// frame `first`. Markers are cut to fit, and the other members that depend on the log are removed.
/// Appends what was lost to `dropped`.
void updateProject(std::vector<Attachment>& attachments, Tick first, std::int64_t frames,
                   std::vector<std::string>& dropped);

}  // namespace replay::bk2
