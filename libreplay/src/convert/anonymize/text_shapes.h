#pragma once

// The shapes of text that say nothing about a person.

#include <string_view>

namespace replay {

constexpr std::string_view decimalDigits = "0123456789";

/// Removes the next word from `text`, with all before it, and returns it. A word is a run of
/// letters, digits and bytes beyond ASCII. Returns an empty word at the end.
std::string_view takeLettersAndDigits(std::string_view& text);

/// Whether `list` has `word`, in any case. `list` has a space before and after each of its words.
bool isAmong(std::string_view word, std::string_view list);

/// Whether `text` names a seat or a role, such as `p1`, `3` or `server`, and no person. A number
/// above `lastSeat` may be that of an account.
bool isRole(std::string_view text, std::size_t lastSeat);

/// Whether `text` is only digits, and has too many of them for a seat or a year.
bool couldBeAccountNumber(std::string_view text);

/// Whether `text` is spelt as a programmer names a field or a kind of command.
bool isIdentifier(std::string_view text);

/// Whether `text` is only a version or a checksum, such as `1.2-rc1` or `sha256:9f86d0`. An
/// address or an account's number is neither.
bool isVersionOrChecksum(std::string_view text);

/// Whether `text` could be the title or the file of a map or a ROM. An address or a path from a
/// disk's root could not.
bool isTitle(std::string_view text);

}  // namespace replay
