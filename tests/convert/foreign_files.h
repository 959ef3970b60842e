#pragma once

// What the tests of games' own formats share.

#include <gmock/gmock.h>

#include <functional>

#include "core/json.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/whole_replay.h"

namespace replay::test {

/// `name` tells the format if the content does not; `format` overrides both.
WholeReplay imported(std::string_view file, const std::string& name,
                     const std::string& format = "");
/// `notes` gets what the export says that it left out.
std::string exported(const WholeReplay& replay, const std::string& format,
                     std::string* notes = nullptr);

/// Exports by way of .rply and of the text form, and expects the two to agree.
std::string rebuilt(const WholeReplay& replay, const std::string& format);
/// With the first `from` in its text form replaced, as a user edits one.
WholeReplay edited(const WholeReplay& replay, std::string_view from, std::string_view to);
/// The first `ticks` ticks, as `replay truncate` keeps them.
WholeReplay firstTicks(WholeReplay replay, std::size_t ticks);
/// Why `replay`, edited so, cannot be exported.
std::string refusalOf(const WholeReplay& replay, std::string_view from, std::string_view to,
                      const std::string& format);

/// Each as "tick source JSON".
std::vector<std::string> commandsOf(const WholeReplay& replay);
/// Ticks, commands and hashes, but not how the file spelt them.
std::vector<std::string> contentOf(const WholeReplay& replay);
void forEachCommand(const WholeReplay& replay,
                    const std::function<void(std::string_view source, Bytes payload)>& visit);
std::string replaced(std::string text, std::string_view from, std::string_view to);

/// Expects each start of `file` to be refused or to give a start of its ticks, and each changed
/// byte to be refused or read. `whenRead` gets what was read from either.
void damageEverywhere(const std::string& file, const std::string& format,
                      const std::function<void(const std::string&, const WholeReplay&)>& whenRead);
/// A `whenRead` for formats in which whatever reads also comes back.
std::function<void(const std::string&, const WholeReplay&)> comesBack(const std::string& format);

struct CorpusFile {
  std::string path;
  std::string bytes;
  std::size_t ticks;
  const Json& expect;

  [[nodiscard]] std::uint64_t number(std::string_view key) const {
    return expect.get(key).asInteger<std::uint64_t>();
  }
  [[nodiscard]] std::string_view text(std::string_view key) const {
    return expect.get(key).asString();
  }
};
/// Fails if the corpus has none of that format.
void forEachCorpusFile(std::string_view format,
                       const std::function<void(const CorpusFile&)>& check);

}  // namespace replay::test
