// The only file that includes toml++.

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include <sstream>

#include "core/limits.h"
#include "core/text.h"
#include "edit/expression.h"
#include "edit/game_clock.h"
#include "os/file.h"
#include "os/paths.h"
#include "suite/suite.h"
#include "verify/result.h"

namespace replay {
namespace {

const std::initializer_list<std::string_view> topKeys = {
    "model",   "content",       "replays",       "build",  "baseline",   "lean",
    "timeout", "start-timeout", "reuse-process", "expect", "quarantine", "builds"};

std::string placeOf(const toml::source_region& source) {
  return fmt::format("{}: line {}", *source.path, source.begin.line);
}

[[noreturn]] void refuse(const toml::source_region& source, std::string_view problem) {
  throw Error(ErrorCode::BadInput, fmt::format("{}: {}", placeOf(source), problem));
}

/// One table of the file. Its functions throw Error (BadInput) for a value of the wrong sort.
class Table {
 public:
  Table(const toml::table& table, std::initializer_list<std::string_view> keys) : table_(table) {
    for (const auto& [key, value] : table) {
      if (std::ranges::count(keys, key.str()) > 0) continue;
      const bool belongsAtTop = key == "model" || key == "build" || key == "baseline" ||
                                key == "lean" || key == "reuse-process";
      refuse(key.source(), fmt::format("there is no key \"{}\" here; {}", key.str(),
                                       belongsAtTop ? "move it above the first [[table]]"
                                                    : suggestName(key.str(), keys)));
    }
  }

  [[nodiscard]] bool has(std::string_view key) const { return table_.contains(key); }
  [[nodiscard]] std::string placeOfKey(std::string_view key) const {
    return placeOf(table_.get(key)->source());
  }
  /// At the key's line or, if it is missing, at the table's.
  [[noreturn]] void fail(std::string_view key, std::string_view problem) const {
    refuse(has(key) ? table_.get(key)->source() : table_.source(), problem);
  }

  [[nodiscard]] std::string text(std::string_view key) const {
    const std::string value = table_[key].value_or("");
    if (has(key) && value.empty()) fail(key, fmt::format("{} has to be some text in quotes", key));
    return value;
  }

  [[nodiscard]] bool flag(std::string_view key) const {
    if (has(key) && !table_[key].is_boolean())
      fail(key, fmt::format("{} has to be true or false, with no quotes", key));
    return table_[key].value_or(false);
  }

  [[nodiscard]] std::optional<double> seconds(std::string_view key) const {
    const std::optional<double> value = table_[key].value<double>();
    const bool isInRange = value >= 0 && value <= 1e6;
    if (has(key) && !isInRange)
      fail(key, fmt::format("{} has to be a number of seconds, with no quotes", key));
    return value;
  }

  [[nodiscard]] std::string moment(std::string_view key) const {
    if (!has(key)) return "";
    const toml::node_view node = table_[key];
    std::string value = node.is_integer() ? std::to_string(node.value_or(std::int64_t{0}))
                                          : node.value_or(std::string());
    const auto tick = value.find_first_not_of("0123456789") == std::string::npos
                          ? parseExactNumber(value)
                          : std::nullopt;
    if (parseGameTime(value) || (tick && *tick <= ExactNumber::of(2 * limits::firstTick)))
      return value;
    fail(key, fmt::format(R"({} has to be a tick such as 1800, or a time in quotes: "1:30")", key));
  }

  /// A bare number would leave open whether 1 is one in a hundred, or all.
  [[nodiscard]] double percentage(std::string_view key) const {
    std::string value = table_[key].value_or("");
    std::erase(value, ' ');
    const auto number =
        value.ends_with('%') ? parseExactNumber(value.substr(0, value.size() - 1)) : std::nullopt;
    if (number && number->rounded >= 0 && number->rounded <= 100) return number->rounded / 100;
    fail(key, fmt::format(R"({} has to be a percentage in quotes, such as "10%")", key));
  }

  [[nodiscard]] std::vector<Pattern> patterns(std::string_view key) const {
    std::vector<Pattern> patterns;
    const auto add = [&](const toml::node& node) {
      patterns.push_back({node.value_or(""), placeOf(node.source())});
      if (patterns.back().text.empty())
        refuse(node.source(), fmt::format("{} has to be a path in quotes, or a list of them", key));
    };
    const toml::array* list = table_[key].as_array();
    if (list != nullptr && !list->empty()) {
      for (const toml::node& each : *list) add(each);
    } else if (has(key)) {
      add(*table_.get(key));
    }
    return patterns;
  }

  [[nodiscard]] std::vector<const toml::table*> tables(std::string_view key) const {
    std::vector<const toml::table*> tables;
    if (!has(key)) return tables;
    if (table_[key].is_table()) return {table_[key].as_table()};
    if (!table_[key].is_array_of_tables()) fail(key, fmt::format("start each with [[{}]]", key));
    for (const toml::node& each : *table_[key].as_array()) tables.push_back(each.as_table());
    return tables;
  }

 private:
  const toml::table& table_;
};

SuiteFile::Expect readExpect(const toml::table& from, bool hasReplays) {
  using Kind = Expectation::Kind;
  const Table table(from, {"replays", "state", "at", "marker", "by", "max-rejected"});
  SuiteFile::Expect expect{table.patterns("replays")};
  if (expect.replays.empty() && !hasReplays) table.fail("", "say which replays this is for");
  if (table.has("at") && !table.has("state"))
    table.fail("at", "at is the time of a state; add state or, for a marker, write by");
  if (table.has("by") && !table.has("marker"))
    table.fail("by", "by is the time of a marker; add marker or, for a state, write at");
  if (table.has("state")) {
    const Expectation& state = expect.expectations.emplace_back(Expectation{
        Kind::State, table.placeOfKey("state"), table.text("state"), table.moment("at")});
    try {
      ParsedExpression::parse(state.text);
    } catch (const Error& error) {
      throw error.at(state.place);
    }
  }
  if (table.has("marker")) {
    expect.expectations.push_back(
        {Kind::Marker, table.placeOfKey("marker"), table.text("marker"), table.moment("by")});
  }
  if (table.has("max-rejected")) {
    expect.expectations.push_back({.kind = Kind::RejectedShare,
                                   .place = table.placeOfKey("max-rejected"),
                                   .mostRejected = table.percentage("max-rejected")});
  }
  if (expect.expectations.empty())
    table.fail("", "this expects nothing; add state, marker or max-rejected");
  return expect;
}

SuiteFile::Quarantine readQuarantine(const toml::table& from) {
  const Table table(from, {"replays", "reason", "verdict"});
  if (!table.has("replays")) table.fail("", "say which replays this is for");
  if (!table.has("reason")) table.fail("", "a quarantine needs a reason; add one");
  const std::optional<Verdict> verdict =
      table.has("verdict") ? verdictNamed(table.text("verdict")) : Verdict::Diverged;
  if (!verdict || !isFailure(*verdict))
    table.fail("verdict", R"(verdict has to be "diverged", "failed", "crashed" or "timeout")");
  return {table.patterns("replays"), table.text("reason"), *verdict};
}

std::map<std::string, SuiteFile::NamedBuild> readBuilds(const toml::node& from) {
  constexpr std::string_view example = R"(such as "1.0" = "git:v1.0")";
  if (!from.is_table())
    refuse(from.source(), fmt::format("write [builds], and below it lines {}", example));
  std::map<std::string, SuiteFile::NamedBuild> builds;
  for (const auto& [version, value] : *from.as_table()) {
    if (std::ranges::count(topKeys, version.str()) > 0) {
      refuse(version.source(),
             fmt::format("{} is no version; move it above [builds]", version.str()));
    }
    // TOML reads 1.0 without quotes as a key 0 in a table 1.
    const std::string model = value.value_or("");
    if (model.empty()) {
      refuse(version.source(),
             fmt::format("a version and its model both have to be in quotes, {}", example));
    }
    builds[std::string(version.str())] = {model, placeOf(version.source())};
  }
  return builds;
}

toml::table parse(const std::string& path) {
  const std::string text = os::readFile(path);
  if (!isUtf8(text) || text.find('\0') != std::string::npos)
    throw Error(ErrorCode::BadInput, path, "it is not UTF-8; save it in that encoding");
  try {
    return toml::parse(text, path);
  } catch (const toml::parse_error& error) {
    // A path from Windows in double quotes is the likeliest fault of a line with a backslash.
    std::istringstream lines(text);
    std::string line;
    for (auto number = error.source().begin.line; number > 0; --number) std::getline(lines, line);
    const bool isEscape = line.find('\\') != std::string::npos;
    refuse(error.source(),
           fmt::format("column {}: {}; {}", error.source().begin.column, error.description(),
                       isEscape ? "write paths with / or in single quotes"
                                : "it has to be TOML, with text in straight quotes"));
  }
}

}  // namespace

std::optional<std::string> SuiteFile::find(const std::string& folder) {
  for (std::string above = folder.empty() ? "" : folder + "/";; above += "../") {
    if (os::isRegularFile(above + name)) return above + name;
    if (os::followLinks(above + ".") == os::followLinks(above + "../.")) return std::nullopt;
  }
}

SuiteFile SuiteFile::read(const std::string& path) {
  const toml::table root = parse(path);
  const Table table(root, topKeys);
  SuiteFile file{.path = path,
                 .folder = os::folderOf(path),
                 .model = table.text("model"),
                 .modelPlace = table.has("model") ? table.placeOfKey("model") : path,
                 .content = table.text("content"),
                 .build = table.text("build"),
                 .baseline = table.text("baseline"),
                 .timeout = table.seconds("timeout"),
                 .startTimeout = table.seconds("start-timeout"),
                 .isLean = table.flag("lean"),
                 .reusesProcess = table.flag("reuse-process"),
                 .replays = table.patterns("replays")};
  for (const toml::table* each : table.tables("expect"))
    file.expects.push_back(readExpect(*each, !file.replays.empty()));
  for (const toml::table* each : table.tables("quarantine"))
    file.quarantines.push_back(readQuarantine(*each));
  if (const toml::node* builds = root.get("builds")) file.builds = readBuilds(*builds);
  return file;
}

}  // namespace replay
