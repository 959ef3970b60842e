#pragma once

// What the spelling of a text or a key tells: whether a game may have written it, or a person.

#include <string_view>

namespace replay {

constexpr std::string_view decimalDigits = "0123456789";

/// Removes the next word from `text`, with all before it, and returns it. A word is a run of
/// letters, digits and bytes beyond ASCII. Returns an empty word at the end.
std::string_view takeLettersAndDigits(std::string_view& text);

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

/// Whether `key` names a field wherever it stands, as `x`, `width` and `17` do.
bool isCommonKey(std::string_view key);

/// Whether `key` is one letter, or ends in a word that programmers use, as `spawnRate` does.
/// People's names seldom do.
bool endsInFieldWord(std::string_view key);

/// Whether `name` has only one word, unlike `hand_ida` and `IdaMoss`.
bool isOneWord(std::string_view name);

/// Whether the last word of `path` is one such as `id`, `user` or `ip`.
bool namesId(std::string_view path);
/// Whether `path` speaks of a person's account, as `steamId` and `account.number` do.
bool namesAccount(std::string_view path);
/// Whether a list of numbers at `path` may spell a name or an address.
bool namesBytes(std::string_view path);

}  // namespace replay
