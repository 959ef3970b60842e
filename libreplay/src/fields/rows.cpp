#include "fields/rows.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace replay::fields {
namespace {

/// Narrower moves get groups of their own, which more than halves the number of loops.
constexpr std::size_t narrowestWide = 4;

#ifdef __GNUC__
using SixteenBytes = std::uint8_t __attribute__((vector_size(16)));
using TwoWords = std::uint64_t __attribute__((vector_size(16)));

SixteenBytes higherOf(SixteenBytes a, SixteenBytes b) { return a > b ? a : b; }
#else
using SixteenBytes = std::array<std::uint8_t, 16>;
using TwoWords = std::array<std::uint64_t, 2>;

SixteenBytes higherOf(SixteenBytes a, SixteenBytes b) {
  std::ranges::transform(a, b, a.begin(), std::ranges::max);
  return a;
}
SixteenBytes operator&(SixteenBytes a, SixteenBytes b) {
  std::ranges::transform(a, b, a.begin(), std::bit_and());
  return a;
}
#endif

/// One move, held in registers.
template <std::size_t size>
class Mover {
 public:
  explicit Mover(const Move& move)
      : from_(move.from),
        to_(move.to),
        mask_(std::bit_cast<SixteenBytes>(move.mask)),
        highest_(std::bit_cast<SixteenBytes>(move.limit)) {}

  void copy(const std::uint8_t* object, Address row) {
    SixteenBytes bytes;
    if constexpr (size == 16) {
      bytes = loadLittle<SixteenBytes>(object + from_);
    } else {
      std::uint64_t word = 0;
      std::memcpy(&word, object + from_, size);
      bytes = std::bit_cast<SixteenBytes>(TwoWords{word, 0});
    }
    std::memcpy(row + to_, &bytes, size);
    highest_ = higherOf(highest_, bytes & mask_);
  }

  /// Not 0 if a byte was above its limit.
  [[nodiscard]] std::uint64_t excess(const Move& move) const {
    const auto highest = std::bit_cast<TwoWords>(highest_);
    const auto limit = std::bit_cast<TwoWords>(move.limit);
    return (highest[0] ^ limit[0]) | (size == 16 ? highest[1] ^ limit[1] : 0);
  }

 private:
  std::ptrdiff_t from_;
  std::size_t to_;
  SixteenBytes mask_;
  SixteenBytes highest_;
};

template <bool arePointers, typename... Movers>
bool copyWith(const Move* moves, const Objects& objects, std::size_t count, Address row,
              std::size_t rowSize, Movers... movers) {
  const std::size_t stride = arePointers ? sizeof(Address) : objects.stride;
  const Address end = row + count * rowSize;
  for (Address at = objects.first; row != end; at += stride, row += rowSize) {
    const Address object = arePointers ? pointerAt(at) : at;
    (movers.copy(object, row), ...);
  }
  std::uint64_t excess = 0;
  ((excess |= movers.excess(*moves++)), ...);
  return excess != 0;
}

template <std::size_t... sizes>
bool copyRows(const Move* moves, const Objects& objects, std::size_t count, Address rows,
              std::size_t rowSize) {
  return [&]<std::size_t... positions>(std::index_sequence<positions...>) {
    return objects.arePointers ? copyWith<true>(moves, objects, count, rows, rowSize,
                                                Mover<sizes>(moves[positions])...)
                               : copyWith<false>(moves, objects, count, rows, rowSize,
                                                 Mover<sizes>(moves[positions])...);
  }
  (std::make_index_sequence<sizeof...(sizes)>());
}

/// Finds the loop for `moves`, of which `sizes` are the first. The next has at most `next` bytes.
template <std::size_t next, std::size_t... sizes>
MoveGroup::Loop loopFor(std::span<const Move> moves) {
  constexpr std::size_t known = sizeof...(sizes);
  constexpr bool wouldMixWidths = next < narrowestWide && ((sizes >= narrowestWide) || ...);
  if constexpr (known < MoveGroup::mostMoves && next != 0 && !wouldMixWidths) {
    if (known < moves.size()) {
      return moves[known].size == next ? loopFor<next, sizes..., next>(moves)
                                       : loopFor<next / 2, sizes...>(moves);
    }
  }
  if constexpr (known != 0) return copyRows<sizes...>;
  return nullptr;
}

}  // namespace

std::vector<MoveGroup> MoveGroup::of(std::vector<Move> moves) {
  std::ranges::stable_sort(moves, std::greater(), &Move::size);
  std::vector<MoveGroup> groups;
  for (std::span<const Move> rest = moves; !rest.empty();) {
    std::size_t count = std::min(rest.size(), mostMoves);
    while (rest[0].size >= narrowestWide && rest[count - 1].size < narrowestWide) --count;
    MoveGroup& group = groups.emplace_back();
    group.loop_ = loopFor<16>(rest.first(count));
    std::ranges::copy(rest.first(count), group.moves_.begin());
    rest = rest.subspan(count);
  }
  return groups;
}

}  // namespace replay::fields
