#include "ops/verify/causes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "core/failure_text.h"
#include "core/text.h"
#include "os/paths.h"
#include "symbols/symbols.h"
#include "verify/stack_signature.h"

namespace replay {
namespace {

/// What a report is sorted by.
struct Sign {
  std::string label;
  std::string text;
  Stack stack;
  std::string build;  // The version whose lines the stack has.
  bool isHang = false;
  std::string hidden;  // It parts causes, but may quote a command, and so stays out of names.
};

std::string inOneLine(const std::string& text) {
  constexpr std::size_t longest = 200;
  return std::string(startOf(std::string_view(text).substr(0, text.find('\n')), longest));
}

/// The Python binding ends an exception's text with its place, which the stack has too.
std::string withoutLine(const std::string& text) {
  return text.ends_with(", line N)") ? text.substr(0, text.rfind(" (")) : text;
}

/// `SIGSEGV` for `was killed by signal 11, SIGSEGV (Segmentation fault)`.
std::optional<std::string> signalIn(const std::string& text) {
  const std::size_t start = text.find("SIG", text.find("killed by "));
  if (start == std::string::npos) return std::nullopt;
  return text.substr(start, text.find(' ', start) - start);
}

/// `KeyError` for `KeyError: 'axe'`. Nothing if the text does not begin with such a name.
std::string typeIn(const std::string& text) {
  const std::size_t end = text.find(' ');
  return end != std::string::npos && end > 0 && text[end - 1] == ':' ? text.substr(0, end) : "";
}

std::string withoutQuoted(const std::string& text) {
  std::string rest;
  char quote = 0;
  for (const char letter : text) {
    if (quote == 0) rest += letter;
    if (letter == quote) {
      quote = 0;
    } else if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    }
  }
  return rest;
}

/// The part of a stack's signature that an edit elsewhere in the source leaves alone.
std::string functionsIn(Stack stack, bool isHang) {
  for (StackFrame& frame : stack) {
    if (frame.function.empty() && frame.line == 0) continue;
    // A release may have its version in its files' names.
    std::string file = frame.file.substr(frame.file.find_last_of("/\\") + 1);
    std::erase_if(file, [](unsigned char letter) { return std::isalpha(letter) == 0; });
    frame = {.function = frame.function, .file = file};
  }
  return stackSignatureOf({.stack = std::move(stack)}, isHang);
}

std::string keyOf(const Sign& sign) {
  const std::string start = sign.label + '\n' + sign.hidden + '\n';
  if (sign.stack.empty()) return start + sign.text;
  return start + typeIn(sign.text) + functionsIn(sign.stack, sign.isHang);
}

Sign signOfCrash(const VerifyReport& report) {
  const Crash& crash = report.recordedCrash.value();
  Sign sign{report.isReproduced ? "not reproduced" : "recorded",
            signalIn(describe(crash)).value_or(inOneLine(withoutNumbers(describe(crash)))),
            crash.stack, report.versions.recorded.value_or("")};
  // Every failed assertion ends in the same frames of the system's libraries.
  if (std::ranges::any_of(sign.stack, isGameCode))
    std::erase_if(sign.stack, std::not_fn(isGameCode));
  return sign;
}

/// The name of the report's group, if it is one of those that say nothing of where a game diverges.
std::optional<std::string> vagueGroupOf(const VerifyReport& report) {
  if (report.result.verdict != Verdict::Diverged) return std::nullopt;
  for (const Divergence divergence : {Divergence::FromRecording, Divergence::Nondeterministic}) {
    CheckResult vague = resultOf(Verdict::Diverged, {Failure::Kind::Hash});
    vague.divergence = divergence;
    // A report that has been in a table has a field after that name.
    if (std::string name = signatureOf(vague); groupOf(report).starts_with(name)) return name;
  }
  return std::nullopt;
}

std::set<std::string> kindsOfFields(const CheckResult& result) {
  std::set<std::string> kinds;
  for (const FieldDifference& field : result.fields.listed)
    kinds.insert(withoutNumbers(shapeOfPath(field.path)));
  return kinds;
}

Sign signOf(const VerifyReport& report) {
  const CheckResult& result = report.result;
  const std::string verdict(nameOf(result.verdict));
  if (report.recordedCrash && foundNoFault(result.verdict)) return signOfCrash(report);
  if (result.verdict == Verdict::Incomplete ||
      (result.verdict == Verdict::Unchecked && !result.complete))
    return {"cut off", "it records no crash"};
  if (result.verdict == Verdict::Incompatible || result.verdict == Verdict::Unchecked)
    return {.label = verdict, .hidden = withoutNumbers(result.cause.withoutFile().text)};
  if (result.isOk()) return {result.hashesChecked > 0 ? verdict : "finished"};
  if (report.symptom.empty()) return {vagueGroupOf(report).value_or(groupOf(report))};
  const Versions& versions = report.versions;
  return {verdict, report.symptom, result.failure.stack,
          (report.isAsRecorded.value_or(false) ? versions.recorded : versions.model).value_or(""),
          result.verdict == Verdict::Timeout};
}

/// Such as `unit.cpp:41`.
std::string lineOfFrame(const StackFrame& frame) {
  return frame.line > 0 ? fmt::format("{}:{}", os::fileNameOf(frame.file), frame.line)
                        : fmt::format("{}+{:#x}", os::fileNameOf(frame.module), frame.address);
}

/// An edit above both functions moves a line and its caller's alike.
std::optional<std::int64_t> distanceToCaller(const Stack& stack) {
  if (stack.size() < 2 || stack[0].line == 0 || stack[0].file != stack[1].file) return std::nullopt;
  return std::int64_t{stack[0].line} - stack[1].line;
}

bool isShorter(const VerifyReport& a, const VerifyReport& b) {
  return std::tie(a.result.ticks, a.result.failingTick, a.file) <
         std::tie(b.result.ticks, b.result.failingTick, b.file);
}

void addCause(Cause& whole, const Cause& part) {
  whole.size += part.size;
  for (const auto& [version, count] : part.byVersion) whole.byVersion[version] += count;
  for (const auto& [outcome, count] : part.fixes) whole.fixes[outcome] += count;
  whole.sites.insert(whole.sites.end(), part.sites.begin(), part.sites.end());
  if (!isShorter(part.shortest, whole.shortest)) return;
  whole.shortest = part.shortest;
  whole.stack = part.stack;
}

/// Joins the divergences of one vague group, which come as one part for each set of differing
/// fields. By a keyframe one bug has spread differently in each replay, so no field can name it.
/// Parts stay apart only if no chain of common fields links them.
std::vector<Cause> joinByFields(std::vector<Cause> parts, const std::string& name) {
  struct Linked {
    Cause cause;
    std::map<std::string, std::size_t> uses;  // How many of its reports differ in each field.
  };
  std::vector<Linked> all;
  for (Cause& part : parts) {
    Linked linked{std::move(part)};
    for (const std::string& field : kindsOfFields(linked.cause.shortest.result))
      linked.uses[field] = linked.cause.size;
    const auto isApart = [&](const Linked& other) {
      return std::ranges::none_of(linked.uses,
                                  [&](const auto& use) { return other.uses.contains(use.first); });
    };
    const auto joining = std::ranges::stable_partition(all, isApart);
    for (const Linked& other : joining) {
      addCause(linked.cause, other.cause);
      for (const auto& [field, count] : other.uses) linked.uses[field] += count;
    }
    all.erase(joining.begin(), joining.end());
    all.push_back(std::move(linked));
  }
  // Those that show no field are likeliest to be of the only known cause, if there is just one.
  const bool isOne =
      std::ranges::count_if(all, [](const Linked& each) { return !each.uses.empty(); }) < 2;
  std::vector<Cause> causes;
  for (Linked& each : all) {
    if (isOne && !causes.empty()) {
      addCause(causes.front(), each.cause);
      continue;
    }
    causes.emplace_back(std::move(each.cause)).name = name;
    if (isOne || each.uses.empty()) continue;
    const auto commonest =
        std::ranges::max_element(each.uses, {}, [](const auto& use) { return use.second; });
    causes.back().name += "; differs in " + inOneLine(commonest->first);
  }
  return causes;
}

/// Two causes may say the same in one function. Their lines tell them apart, or else a number.
void makeNamesUnique(std::vector<Cause>& causes) {
  std::map<std::string, std::size_t> uses;
  for (const Cause& cause : causes) ++uses[cause.name];
  for (Cause& cause : causes) {
    const Stack stack = withoutErrorHelpers(cause.stack);
    if (uses[cause.name] < 2 || stack.empty()) continue;
    cause.name += fmt::format(" ({}{})", lineOfFrame(stack[0]),
                              stack.size() > 1 ? ", from " + lineOfFrame(stack[1]) : "");
  }
  uses.clear();
  for (Cause& cause : causes) {
    if (const std::size_t use = ++uses[cause.name]; use > 1)
      cause.name += fmt::format(" ({})", use);
  }
}

}  // namespace

std::string symptomOf(const CheckResult& result) {
  using enum Failure::Kind;
  const Failure& failure = result.failure;
  if (result.verdict == Verdict::Timeout) return "a hang";
  if (!isFailure(result.verdict) || result.verdict == Verdict::Diverged) return "";
  if (failure.kind == Expectation || failure.details.empty()) return describe(failure);
  const std::string& detail = failure.details.front();
  if (failure.kind != GameExited && failure.kind != GameEnded && failure.kind != WorkerEnded)
    return withoutLine(inOneLine(withoutNumbers(detail)));
  if (const std::optional<std::string> signal = signalIn(detail)) return *signal;
  // If a game exits by itself, its last line tends to say why.
  return inOneLine("it " + detail +
                   (failure.log.empty() ? "" : ": " + withoutNumbers(failure.log.back())));
}

bool failAlike(const CheckResult& a, const CheckResult& b) {
  if (a.verdict != b.verdict || withoutQuoted(symptomOf(a)) != withoutQuoted(symptomOf(b)))
    return false;
  const Stack stackA = withoutErrorHelpers(a.failure.stack);
  const Stack stackB = withoutErrorHelpers(b.failure.stack);
  return a.failingTick == b.failingTick || stackA.empty() || stackB.empty() ||
         stackA.front().function == stackB.front().function;
}

void CauseTable::Site::addText(const std::string& other, bool otherVaries) {
  varies = varies || otherVaries;
  if (other == text || (varies && other.starts_with(text))) return;
  varies = true;
  text.erase(std::ranges::mismatch(text, other).in1, text.end());
  text.erase(text.rfind(' ') + 1);
}

bool CauseTable::Site::saysSameAs(const Site& other) const {
  return text == other.text || (varies && other.text.starts_with(text)) ||
         (other.varies && text.starts_with(other.text));
}

std::size_t CauseTable::add(const VerifyReport& report) {
  Sign sign = signOf(report);
  std::string place;
  if (!sign.stack.empty()) place = stackSignatureOf({.stack = sign.stack}, sign.isHang);
  if (vagueGroupOf(report))
    place = fmt::format("{}", fmt::join(kindsOfFields(report.result), "\n"));
  // One line may end a game by two signals.
  if (sign.text.starts_with("SIG")) sign.hidden = sign.text;
  const auto [entry, isNew] = numbers_[keyOf(sign)][sign.build].try_emplace(place, sites_.size());
  if (isNew) {
    const bool isFine = report.result.isOk() && !report.recordedCrash;
    sites_.push_back({.cause = {.isFine = isFine, .sites = {entry->second}},
                      .label = sign.label,
                      .text = sign.text,
                      .place = place});
  }
  Site& site = sites_[entry->second];
  site.addText(sign.text, false);
  Cause& cause = site.cause;
  ++cause.size;
  ++cause.byVersion[report.versions.recorded.value_or("?")];
  if (report.fix) ++cause.fixes[report.fix->outcome];
  if (isNew || isShorter(report, cause.shortest)) {
    cause.shortest = report;
    cause.stack = std::move(sign.stack);
  }
  return entry->second;
}

// All of these sites are in the same functions. Two of one build are never one cause. A site joins
// another build's only if no other could: those that are alike must be as many on both sides, and
// are then paired in the order of their lines.
void CauseTable::joinSites(std::vector<Site>& known, std::vector<Site> ofBuild) {
  const auto isInSamePlace = [](const Site& a, const Site& b) {
    const auto distance = distanceToCaller(a.cause.stack);
    return a.place == b.place || (distance && distance == distanceToCaller(b.cause.stack));
  };
  const std::array<std::function<bool(const Site&, const Site&)>, 3> tests = {
      [&](const Site& a, const Site& b) { return a.saysSameAs(b) && isInSamePlace(a, b); },
      &Site::saysSameAs,
      [&](const Site& a, const Site& b) {
        return withoutQuoted(a.text) == withoutQuoted(b.text) && isInSamePlace(a, b);
      }};
  std::ranges::stable_sort(ofBuild, {}, [](const Site& site) {
    const Stack& stack = site.cause.stack;
    return stack.empty() ? std::pair(0, 0) : std::pair(stack[0].line, stack[stack.size() > 1].line);
  });
  std::vector<Site*> open;
  open.reserve(known.size());
  for (Site& site : known) open.push_back(&site);
  for (const auto& areAlike : tests) {
    for (auto site = ofBuild.begin(); site != ofBuild.end();) {
      const auto fits = [&](const Site* other) { return areAlike(*site, *other); };
      const auto first = std::ranges::find_if(open, fits);
      const auto isRival = [&](const Site& other) { return areAlike(other, **first); };
      if (first == open.end() ||
          std::ranges::count_if(open, fits) != std::ranges::count_if(ofBuild, isRival)) {
        ++site;
        continue;
      }
      addCause((*first)->cause, site->cause);
      (*first)->addText(site->text, site->varies);
      open.erase(first);
      site = ofBuild.erase(site);
    }
  }
  std::ranges::move(ofBuild, std::back_inserter(known));
}

std::vector<Cause> CauseTable::causes() const {
  std::vector<Cause> causes;
  for (const auto& [key, builds] : numbers_) {
    const auto& firstPlaces = builds.begin()->second;
    if (const auto name = vagueGroupOf(sites_[firstPlaces.begin()->second].cause.shortest)) {
      // Such sites have no stack, and so are not kept by their builds.
      std::vector<Cause> parts;
      parts.reserve(firstPlaces.size());
      for (const auto& [place, number] : firstPlaces) parts.push_back(sites_[number].cause);
      std::ranges::move(joinByFields(std::move(parts), *name), std::back_inserter(causes));
      continue;
    }
    std::vector<Site> joined;
    for (const auto& [build, places] : builds) {
      std::vector<Site> ofBuild;
      for (const auto& [place, number] : places) ofBuild.push_back(sites_[number]);
      joinSites(joined, std::move(ofBuild));
    }
    for (Site& site : joined) {
      Cause& cause = causes.emplace_back(std::move(site.cause));
      const std::string text = site.text + (site.varies ? "…" : "");
      cause.name = site.label + (text.empty() ? "" : ": ") + text;
      if (cause.stack.empty()) continue;
      const StackFrame frame = withoutErrorHelpers(cause.stack).front();
      cause.name +=
          " in " + inOneLine(frame.function.empty() ? lineOfFrame(frame) : frame.function);
    }
  }
  std::ranges::stable_sort(causes, [](const Cause& a, const Cause& b) {
    return std::tie(a.isFine, b.size) < std::tie(b.isFine, a.size);
  });
  makeNamesUnique(causes);
  return causes;
}

std::vector<Cause> groupByCause(std::span<VerifyReport> reports) {
  CauseTable table;
  std::map<std::size_t, std::vector<std::size_t>> bySite;
  for (std::size_t position = 0; position < reports.size(); ++position)
    bySite[table.add(reports[position])].push_back(position);
  std::vector<Cause> causes = table.causes();
  for (Cause& cause : causes) {
    for (const std::size_t site : cause.sites)
      std::ranges::copy(bySite[site], std::back_inserter(cause.positions));
    std::ranges::sort(cause.positions, [&](std::size_t a, std::size_t b) {
      return isShorter(reports[a], reports[b]);
    });
    if (cause.isFine) continue;
    for (const std::size_t position : cause.positions) reports[position].group = cause.name;
  }
  return causes;
}

}  // namespace replay
