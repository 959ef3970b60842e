#include "core/grown_types.h"

#include "core/packed.h"

namespace replay::packed {
namespace {

/// Whether `now` has each member of `was`, with a value that `fits`.
bool hasEachMember(const Json& was, const Json& now, auto fits) {
  for (const Json& member : was) {
    const Json* partner = now.find(member.key());
    if (partner == nullptr || !fits(member, *partner)) return false;
  }
  return true;
}

/// Whether the two have members of the same names in the same order, with values that `fit`.
bool haveLikeMembers(const Json& was, const Json& now, auto fit) {
  if (!was.is(Json::Type::Object) || !now.is(Json::Type::Object) || was.size() != now.size())
    return false;
  for (auto a = was.begin(), b = now.begin(); a != was.end(); ++a, ++b) {
    if ((*a).key() != (*b).key() || !fit(*a, *b)) return false;
  }
  return true;
}

bool hasSameText(const Json& a, const Json& b) { return a.raw() == b.raw(); }

bool gainsOnlyNames(const Json& was, const Json& now) {
  const auto fits = [](const Json& a, const Json& b) {
    if (a.key() == "names") return hasEachMember(a, b, hasSameText);
    if (a.key() == "struct") return haveLikeMembers(a, b, gainsOnlyNames);
    return a.key() == "const" ? hasSameText(a, b) : gainsOnlyNames(a, b);
  };
  return hasSameText(was, now) || haveLikeMembers(was, now, fits);
}

}  // namespace

bool differOnlyByGains(Bytes was, Bytes now, Gains gains) {
  if (!isPacked(was) || was.size() < headerBytes) return false;
  const std::uint64_t end =
      headerBytes + std::uint64_t{loadLittle<std::uint32_t>(&was[magic.size()])};
  if (end > was.size() || !asText(now).starts_with(asText(was.first(end)))) return false;
  JsonDocument before;
  JsonDocument after;
  return hasEachMember(before.parse(asText(was.subspan(end))).asObject(),
                       after.parse(asText(now.subspan(end))),
                       gains == Gains::Tags ? hasSameText : gainsOnlyNames);
}

}  // namespace replay::packed
