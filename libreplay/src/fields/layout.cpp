// Turns fields into the fewest copies of a fixed size.

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "fields/plan.h"

namespace replay::fields {
namespace {

/// A longer array is packed as a sequence, unless its bytes need no check.
constexpr std::size_t longestUnrolledArray = 16;
/// From this size on, a run that needs no check is one call of memcpy.
constexpr std::size_t longRun = 96;
constexpr std::size_t widestMove = 16;

bool isCopiedAsItIs(const Node& node) {
  return node.kind <= Node::Kind::Real && node.size == node.packedSize;
}

bool isRow(const Node& node) {
  if (node.kind <= Node::Kind::Constant) return true;
  if (node.kind == Node::Kind::Struct) {
    return std::ranges::all_of(node.members, [](const Member& member) {
      return member.place.global == nullptr && isRow(*member.node);
    });
  }
  if (node.kind != Node::Kind::Sequence || !node.isFixedArray() || node.place.global != nullptr)
    return false;
  if (node.element->kind == Node::Kind::Integer && isCopiedAsItIs(*node.element)) return true;
  return node.length <= longestUnrolledArray && node.size <= 64 * longestUnrolledArray &&
         isRow(*node.element);
}

class RowBuilder {
 public:
  explicit RowBuilder(Plan& plan) : plan_(plan) {}

  void add(const Node& node, std::ptrdiff_t from) {
    const Spot spot{from, row_.size, node.packedSize, &node};
    if (node.kind == Node::Kind::Struct) {
      addTarget(node, from);
      for (const Member& member : node.members) add(*member.node, from + member.place.offset);
    } else if (node.kind == Node::Kind::Sequence) {
      addArray(node, from + node.place.offset);
    } else if (isCopiedAsItIs(node)) {
      if (node.kind != Node::Kind::Integer) row_.mendable.push_back(spot);
      addToRun(from, node.size);
    } else if (node.kind != Node::Kind::Constant) {
      row_.converted.push_back(spot);
      row_.size += node.packedSize;
    }
  }
  void addTarget(const Node& node, std::ptrdiff_t from) {
    if (node.target != Node::noTarget) row_.targets.push_back({from, 0, 0, &node});
  }

  Row finish() {
    std::vector<Move> moves;
    for (const Spot& run : runs_) addMoves(run, moves);
    row_.groups = MoveGroup::of(std::move(moves));
    row_.isPlainCopy = runs_.size() == 1 && runs_[0].from == 0 && row_.converted.empty() &&
                       row_.mendable.empty() && row_.targets.empty();
    row_.index = plan_.rowCount++;
    runs_.clear();
    return std::exchange(row_, {});
  }

 private:
  void addArray(const Node& array, std::ptrdiff_t from) {
    const Node& element = *array.element;
    if (element.kind == Node::Kind::Integer && isCopiedAsItIs(element))
      return addToRun(from, array.length * element.size);
    for (std::size_t index = 0; index < array.length; ++index)
      add(element, from + static_cast<std::ptrdiff_t>(index * element.size));
  }

  /// A run is fields that are neighbours both in the object and in the row.
  void addToRun(std::ptrdiff_t from, std::size_t size) {
    const bool continues = !runs_.empty() && runs_.back().to + runs_.back().size == row_.size &&
                           std::cmp_equal(from - runs_.back().from, runs_.back().size);
    if (!continues) runs_.push_back({from, row_.size});
    runs_.back().size += size;
    row_.size += size;
  }

  void addMoves(const Spot& run, std::vector<Move>& moves) {
    for (std::size_t done = 0; done < run.size;) {
      const std::size_t left = run.size - done;
      const auto next = std::ranges::lower_bound(row_.mendable, run.to + done, {}, &Spot::to);
      const std::size_t plain =
          next == row_.mendable.end() ? left : std::min(left, next->to - run.to - done);
      if (plain >= longRun) {
        row_.longRuns.push_back(
            {run.from + static_cast<std::ptrdiff_t>(done), run.to + done, plain});
        done += plain;
        continue;
      }
      // The last move may overlap the one before, which spares several small ones.
      const std::size_t size =
          std::min({std::bit_ceil(left), std::bit_floor(run.size), widestMove});
      done = std::min(done, run.size - size);
      moves.push_back(moveFor(run.from + static_cast<std::ptrdiff_t>(done), run.to + done, size));
      done += size;
    }
  }

  /// The last byte of a NaN has its lower seven bits set. So has that of an infinity or a huge
  /// number, which mending leaves alone.
  [[nodiscard]] Move moveFor(std::ptrdiff_t from, std::size_t to, std::size_t size) const {
    Move move{from, to, size};
    for (const Spot& spot : row_.mendable) {
      const std::size_t last = spot.to + spot.size - 1 - to;
      if (last >= size) continue;
      const bool isBool = spot.node->kind == Node::Kind::Bool;
      move.mask.at(last) = isBool ? 0xff : 0x7f;
      move.limit.at(last) = isBool ? 1 : 0x7e;
    }
    return move;
  }

  Plan& plan_;
  Row row_;
  std::vector<Spot> runs_;
};

void addSteps(const Node& node, std::ptrdiff_t from, RowBuilder& builder,
              std::vector<Step>& steps) {
  builder.addTarget(node, from);
  for (Member member : node.members) {
    member.place.offset += from;
    if (member.place.global == nullptr && isRow(*member.node)) {
      builder.add(*member.node, member.place.offset);
    } else if (member.place.global == nullptr && member.name.empty() &&
               member.node->kind == Node::Kind::Struct) {
      addSteps(*member.node, member.place.offset, builder, steps);
    } else {
      steps.push_back({builder.finish(), member});
    }
  }
}

/// It does not look into a variant, whose cases are stored with tags anyway.
bool reaches(const Node& from, const Node& goal, std::set<const Node*>& seen) {
  if (&from == &goal) return true;
  if (!seen.insert(&from).second) return false;
  return (from.element != nullptr && reaches(*from.element, goal, seen)) ||
         std::ranges::any_of(
             from.members, [&](const Member& member) { return reaches(*member.node, goal, seen); });
}

}  // namespace

void layOut(Plan& plan) {
  for (Node& node : plan.nodes) {
    node.isRow = isRow(node);
    if (node.isRow) {
      RowBuilder builder(plan);
      builder.add(node, 0);
      node.row = builder.finish();
    } else if (node.kind == Node::Kind::Struct) {
      RowBuilder builder(plan);
      addSteps(node, 0, builder, node.steps);
      node.steps.push_back({builder.finish(), {}});
    }
    if (node.kind == Node::Kind::Optional || node.kind == Node::Kind::Sequence) {
      std::set<const Node*> seen;
      const bool isEntry = node.isMap && node.element->kind == Node::Kind::Struct;
      node.isRecursive =
          node.element->kind == Node::Kind::Struct &&
          reaches(isEntry ? *node.element->members[1].node : *node.element, node, seen);
    }
    node.hasDenseForm = node.kind == Node::Kind::Sequence && node.isContiguous() && !node.live &&
                        node.element->isPlainPointer() && isRow(*node.element->element);
  }
}

}  // namespace replay::fields
