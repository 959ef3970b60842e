#include "gameplay/kinds.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"

namespace replay::gameplay {
namespace {

constexpr std::size_t longestName = 40;

struct Description {
  std::vector<const Json*> objects;
  const Json* parent = nullptr;
  std::size_t parentLayer = 0;
};

[[noreturn]] void failCycle(std::span<const KindIndex> cycle,
                            const std::vector<Description>& descriptions, const Names& names) {
  // The earlier layers were sound by themselves, so the fault is in the latest one.
  const KindIndex culprit =
      std::ranges::max(cycle, {}, [&](KindIndex kind) { return descriptions[kind].parentLayer; });
  std::string path;
  for (const KindIndex kind : cycle) path += names.nameOf(kind) + " -> ";
  descriptions[culprit].parent->fail(fmt::format(
      "the parents form a cycle ({}{}); change one of them", path, names.nameOf(cycle.front())));
}

std::vector<const Json*> lineageOf(KindIndex kind, const std::vector<Description>& descriptions,
                                   const Names& names) {
  std::vector<KindIndex> chain = {kind};
  while (const Json* parent = descriptions[chain.back()].parent) {
    const KindIndex next = names.require(parent->asString(), *parent);
    const auto seen = std::ranges::find(chain, next);
    if (seen != chain.end()) failCycle({seen, chain.end()}, descriptions, names);
    chain.push_back(next);
  }
  std::vector<const Json*> lineage;
  for (const KindIndex ancestor : chain) {
    const auto& objects = descriptions[ancestor].objects;
    lineage.insert(lineage.begin(), objects.begin(), objects.end());
  }
  return lineage;
}

/// A misspelt override would otherwise add a kind that nothing uses, and change nothing.
void refuseMisspelling(const Json& object, const Names& names) {
  if (names.find(object.key()) || object.find("parent") || object.find("glyph")) return;
  object.fail(
      fmt::format(R"(it is unknown, and has no "parent" or "glyph" to make it a new kind; {})",
                  names.suggest(object.key())));
}

}  // namespace

std::optional<KindIndex> Names::find(std::string_view name) const {
  const auto found = std::ranges::find(names_, name);
  if (found == names_.end()) return std::nullopt;
  return static_cast<KindIndex>(found - names_.begin());
}

std::string Names::suggest(std::string_view wrong) const {
  return suggestName(wrong, std::vector<std::string_view>(names_.begin(), names_.end()));
}

KindIndex Names::require(std::string_view name, const Json& place) const {
  if (const auto index = find(name)) return *index;
  place.fail(fmt::format("\"{}\" is unknown; {}", printable(name), suggest(name)));
}

KindIndex Names::findOrAdd(std::string_view name, const Json& place) {
  if (const auto index = find(name)) return *index;
  if (name.empty() || name.size() > longestName || !isPrintable(name)) {
    place.fail(fmt::format("a name needs 1 to {} bytes of printable text", longestName));
  }
  if (size() == capacity) place.fail(fmt::format("too many; at most {} fit", capacity));
  names_.emplace_back(name);
  return static_cast<KindIndex>(size() - 1);
}

Lineages traceLineages(std::span<const Json* const> layers, Names& names) {
  std::vector<Description> descriptions;
  for (std::size_t layer = 0; layer < layers.size(); ++layer) {
    for (const Json& object : layers[layer]->asObject()) {
      if (layers[layer]->find(object.key()) != &object) object.fail("given twice; keep one");
      if (layer > 0) refuseMisspelling(object, names);
      const KindIndex kind = names.findOrAdd(object.key(), object);
      descriptions.resize(names.size());
      descriptions[kind].objects.push_back(&object.asObject());
      if (const Json* parent = object.find("parent")) {
        descriptions[kind].parent = parent;
        descriptions[kind].parentLayer = layer;
      }
    }
  }
  Lineages lineages;
  for (std::size_t kind = 0; kind < names.size(); ++kind) {
    lineages.push_back(lineageOf(static_cast<KindIndex>(kind), descriptions, names));
  }
  return lineages;
}

}  // namespace replay::gameplay
