#include "convert/bk2/members.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "convert/text_lines.h"
#include "convert/zlib_stream.h"
#include "core/text.h"

namespace replay::bk2 {
namespace {

constexpr std::string_view markersStem = "Markers";
/// The members that go stale when the input log is edited. Branches do not, since each has its own
/// log.
constexpr std::array<std::string_view, 4> runStems = {"GreenZone", "LagLog", "Session",
                                                      markersStem};

std::string_view stemOf(std::string_view member) { return member.substr(0, member.rfind('.')); }

/// Keeps the markers that lie in the `frames` frames from `first`, and renumbers them. Each line is
/// a frame number, a tab and a text. Returns how many were removed.
std::size_t cutMarkers(Buffer& markers, Tick first, std::int64_t frames) {
  std::string kept;
  std::size_t removed = 0;
  for (std::string_view rest = withoutByteOrderMark(asText(markers)); !rest.empty();) {
    const std::string_view line = takeLine(rest);
    const std::string_view digits = line.substr(0, line.find('\t'));
    const std::optional<std::uint32_t> frame = parseDecimal<std::uint32_t>(digits);
    if (!frame) {
      kept += line;
    } else if (*frame >= first.value && *frame - first.value < frames) {
      kept += fmt::format("{}{}", *frame - first.value, line.substr(digits.size()));
    } else {
      ++removed;
    }
  }
  markers = toBuffer(asBytes(kept));
  return removed;
}

}  // namespace

std::optional<std::size_t> findMember(std::span<const std::string> names, std::string_view wanted) {
  auto found = std::ranges::find(names, wanted);
  if (found == names.end()) found = std::ranges::find(names, stemOf(wanted), stemOf);
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

bool describesRun(std::string_view member) {
  // A compressed member can have two file extensions.
  return std::ranges::find(runStems, member.substr(0, member.find('.'))) != runStems.end();
}

std::string checksumOf(Input& log) {
  std::uint32_t crc = 0;
  std::array<std::uint8_t, 1 << 14> piece{};
  while (const std::size_t size = log.read(piece)) crc = crc32Of(Bytes(piece).first(size), crc);
  return fmt::format("{:08x}", crc);
}

void updateProject(std::vector<Attachment>& attachments, Tick first, std::int64_t frames,
                   std::vector<std::string>& dropped) {
  for (Attachment& attachment : std::exchange(attachments, {})) {
    const std::string member =
        attachment.name.starts_with(filePrefix) ? attachment.name.substr(filePrefix.size()) : "";
    if (stemOf(member) == markersStem) {
      const std::size_t lost = cutMarkers(attachment.data, first, frames);
      if (lost > 0) dropped.push_back(fmt::format("{} of {}", counted(lost, "marker"), member));
    } else if (describesRun(member)) {
      dropped.push_back(member);
      continue;
    }
    attachments.push_back(std::move(attachment));
  }
}

}  // namespace replay::bk2
