#include "replay/error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace replay {
namespace {

std::string joinPlaces(const std::string& outer, const std::string& inner) {
  return outer.empty() || inner.empty() ? outer + inner : outer + ": " + inner;
}

}  // namespace

Message Problem::message() const {
  Message whole = place.empty() ? cause : place + ": " + cause;
  if (!failure.log.empty())
    whole += fmt::format("; its output ends: {}", fmt::join(failure.log, " | "));
  return whole.about(file);
}

Error::Error(Problem problem)
    : std::runtime_error(problem.message().text),
      problem_(std::make_shared<const Problem>(std::move(problem))) {}

Error::Error(ErrorCode code, const Message& message)
    : Error(Problem{.code = code, .file = message.file, .cause = message.withoutFile()}) {}

Error::Error(ErrorCode code, const std::string& file, const Message& cause)
    : Error(code, cause.about(file)) {}

Error Error::at(const std::string& place) const {
  Problem changed = problem();
  changed.place = joinPlaces(place, joinPlaces(changed.file, changed.place));
  changed.file.clear();
  return Error(std::move(changed));
}

Error Error::at(Tick tick) const { return at("tick " + std::to_string(tick.value)); }

Error Error::in(const std::string& file) const {
  if (file == problem_->file) return *this;
  Problem changed = problem();
  changed.place = joinPlaces(changed.file, changed.place);
  changed.file = file;
  return Error(std::move(changed));
}

Error Error::withCode(ErrorCode code) const {
  Problem changed = problem();
  changed.code = code;
  return Error(std::move(changed));
}

Error Error::followedBy(const Message& more) const {
  Problem changed = problem();
  changed.cause += more;
  return Error(std::move(changed));
}

}  // namespace replay
