#pragma once

// The members of a movie's archive. BizHawk finds them by name, whatever their endings.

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

/// The member called `wanted`, or else one that differs from it only in its ending.
std::optional<std::size_t> findMember(std::span<const std::string> names, std::string_view wanted);

/// Whether it is one of a TAStudio project's members that describe the run of its input log.
bool describesRun(std::string_view member);
/// Of all that `log` has left, in hexadecimal.
std::string checksumOf(Input& log);

/// Brings such members up to date for an edited log of `frames` frames, whose first was frame
/// `first`. Markers are cut to fit, and the others are removed. Adds what was lost to `dropped`.
void updateProject(std::vector<Attachment>& attachments, Tick first, std::int64_t frames,
                   std::vector<std::string>& dropped);

}  // namespace replay::bk2
