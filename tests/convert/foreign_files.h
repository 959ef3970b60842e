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
/// Replaces the first `from` in the replay's text form with `to`, as a user's edit would.
WholeReplay edited(const WholeReplay& replay, std::string_view from, std::string_view to);
/// The first `ticks` ticks, as `replay truncate` keeps them.
WholeReplay firstTicks(WholeReplay replay, std::size_t ticks);
/// Edits `replay` as edited() does, and returns the error from exporting it.
std::string refusalOf(const WholeReplay& replay, std::string_view from, std::string_view to,
                      const std::string& format);

/// Returns each command as "tick source JSON".
std::vector<std::string> commandsOf(const WholeReplay& replay);
/// Ticks, commands and hashes, but not how the file spelt them.
std::vector<std::string> contentOf(const WholeReplay& replay);
void forEachCommand(const WholeReplay& replay,
                    const std::function<void(std::string_view source, Bytes payload)>& visit);
std::string replaced(std::string text, std::string_view from, std::string_view to);

/// Cuts `file` at every length, and changes every byte. A cut file must be refused or give a prefix
/// of the ticks; a changed file must be refused or read. `whenRead` gets each file that was read.
void damageEverywhere(const std::string& file, const std::string& format,
                      const std::function<void(const std::string&, const WholeReplay&)>& whenRead);
/// Returns a `whenRead` that expects each file that was read to be exported with the same bytes.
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
