#include "os/machine_paths.h"

#include <algorithm>
#include <cctype>

#include "core/text.h"
#include "os/own_process.h"
#include "os/paths.h"

namespace replay::os {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view slashes = "/\\";
constexpr std::string_view quotes = "\"'`";
/// A path starts after one of these, as in `exec:/bin/game` or `--rom=/tmp/a`.
constexpr std::string_view openers = " \t\n\"'`([{<=:,;|";

bool isAmong(char byte, std::string_view bytes) { return bytes.find(byte) != npos; }

bool startsAtRoot(std::string_view word) {
  const bool hasDrive = word.size() > 2 && word[1] == ':' && isAmong(word[2], slashes);
  const bool opensComment = word.starts_with("/*") || word.find_first_not_of("/<!") == npos;
  // A word with one slash, such as /help, names no folder.
  return hasDrive || word.starts_with("~/") ||
         (!opensComment && isAmong(word[0], slashes) && word.find_first_of(slashes, 2) != npos);
}

/// `path` in lower case, with single forward slashes.
std::string plainSpellingOf(std::string_view path) {
  std::string plain = toLower(path);
  std::ranges::replace(plain, '\\', '/');
  const auto isDoubled = [](char a, char b) { return a == '/' && b == '/'; };
  plain.erase(std::unique(plain.begin(), plain.end(), isDoubled), plain.end());
  return plain;
}

/// The length of the path that starts `text`. A folder's name may have blanks, so the path goes on
/// through the words that lead to a further slash.
std::size_t lengthOfPath(std::string_view text, bool isQuoted) {
  text = text.substr(0, std::min(text.find_first_of("\"`|\n"), text.find("' ")));
  const std::size_t mostWordsInName = isQuoted ? 8 : 3;
  std::size_t end = std::min(text.find(' '), text.size());
  for (std::size_t at = end, words = 1; at < text.size() && words < mostWordsInName; ++words) {
    const std::string_view word = text.substr(at + 1, text.find(' ', at + 1) - at - 1);
    // A file's extension, a full stop, an option or another path ends this one.
    const std::string_view last = text.substr(0, at).substr(text.find_last_of(slashes, at) + 1);
    if (last.find_first_of(".,:;") != npos || word.starts_with('-') || startsAtRoot(word)) break;
    at += 1 + word.size();
    if (word.find_first_of(slashes) == npos) continue;
    end = at;
    words = 0;
  }
  return end;
}

/// What is shown of a path.
std::string_view nameOf(std::string_view path) {
  // The end of a line that was cut short may be part of a folder's name.
  if (path.ends_with("...") || path.ends_with("…")) return "...";
  path = path.substr(0, path.find_last_not_of(slashes) + 1);
  const std::size_t start = path.find_last_of(slashes) + 1;
  const std::string folder = plainSpellingOf(path.substr(0, start));
  if (!folder.ends_with("/home/") && !folder.ends_with("/users/")) return path.substr(start);
  return "~";
}

bool isInWord(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0; }

}  // namespace

std::string withoutUserName(std::string text) {
  for (const char* variable : {"USER", "LOGNAME", "USERNAME", "HOME", "USERPROFILE"}) {
    const std::string value = environmentVariable(variable).value_or("");
    const std::string name = toLower(value.substr(value.find_last_of(slashes) + 1));
    // These name nobody, and are common words.
    if (name.size() < 2 || name == "root" || name == "user") continue;
    for (std::size_t at = 0; (at = toLower(text).find(name, at)) != npos; ++at) {
      const std::size_t end = at + name.size();
      if ((at == 0 || !isInWord(text[at - 1])) && (end == text.size() || !isInWord(text[end])))
        text.replace(at, name.size(), "USER");
    }
  }
  return text;
}

std::string withoutMachinePaths(std::string_view text) {
  constexpr std::size_t longest = 1 << 14;
  std::string rest = std::string(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
  // These may hold any characters, so they are not left to the guess at where a path ends.
  for (const std::string& folder : {followLinks("."), environmentVariable("HOME").value_or(""),
                                    environmentVariable("USERPROFILE").value_or("")}) {
    if (!startsAtRoot(folder)) continue;
    replaceAll(rest, folder, "/home/user");
    // A path of Windows may be quoted as in source code, or have forward slashes.
    for (const char* slash : {"\\\\", "/"}) {
      std::string spelling = folder;
      replaceAll(spelling, "\\", slash);
      if (spelling != folder) replaceAll(rest, spelling, "/home/user");
    }
  }
  std::string result;
  for (text = rest; !text.empty();) {
    const std::string_view word = text.substr(0, text.find(' '));
    std::size_t length = std::min(text.find_first_of(openers), text.size());
    const std::string plain = plainSpellingOf(text.substr(0, length));
    const bool hasHost = text.substr(length).starts_with("://") && length > 1 && plain != "file";
    if (hasHost) {
      const std::size_t end = std::min(word.find_first_of(quotes), word.size());
      const std::string_view address = word.substr(length + 3, end - length - 3);
      const std::string_view open = address.substr(address.rfind('@') + 1);
      result.append(word.substr(0, length + 3))
          .append(open.substr(0, plain == "tcp" ? open.find('/') : open.find('?')));
      length = end;
    } else if (startsAtRoot(word) || plain.find("/home/") != npos ||
               plain.find("/users/") != npos) {
      length = lengthOfPath(text, !result.empty() && isAmong(result.back(), quotes));
      result += nameOf(text.substr(0, length));
    } else {
      result += text.substr(0, ++length);
    }
    text.remove_prefix(std::min(std::max<std::size_t>(length, 1), text.size()));
  }
  return result;
}

}  // namespace replay::os
