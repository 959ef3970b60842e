#pragma once

// Visits the members of a plain struct, which need not list them anywhere.

#include <cstddef>
#include <type_traits>

namespace replay {

/// Can initialise a member of any type.
struct AnyMember {
  template <typename T>
  operator T() const;
};

/// The number of members is the most initialisers that the struct takes.
template <typename Struct, typename... Taken>
constexpr std::size_t memberCount() {
  if constexpr (requires { Struct{Taken()..., AnyMember()}; }) {
    return memberCount<Struct, Taken..., AnyMember>();
  } else {
    return sizeof...(Taken);
  }
}

#define REPLAY_WITH_MEMBERS(size, ...) \
  if constexpr (count == (size)) {     \
    auto& [__VA_ARGS__] = instance;    \
    visit(__VA_ARGS__);                \
  }

/// Calls `visit` once, with all the members of `instance` in their order.
template <typename Struct, typename Visitor>
void withMembers(Struct& instance, [[maybe_unused]] const Visitor& visit) {
  static_assert(std::is_aggregate_v<Struct>, "only a struct of public members can be visited");
  constexpr std::size_t count = memberCount<std::remove_const_t<Struct>>();
  static_assert(count <= 28 && (count > 0 || std::is_empty_v<Struct>));
  REPLAY_WITH_MEMBERS(1, a)
  REPLAY_WITH_MEMBERS(2, a, b)
  REPLAY_WITH_MEMBERS(3, a, b, c)
  REPLAY_WITH_MEMBERS(4, a, b, c, d)
  REPLAY_WITH_MEMBERS(5, a, b, c, d, e)
  REPLAY_WITH_MEMBERS(6, a, b, c, d, e, f)
  REPLAY_WITH_MEMBERS(7, a, b, c, d, e, f, g)
  REPLAY_WITH_MEMBERS(8, a, b, c, d, e, f, g, h)
  REPLAY_WITH_MEMBERS(9, a, b, c, d, e, f, g, h, i)
  REPLAY_WITH_MEMBERS(10, a, b, c, d, e, f, g, h, i, j)
  REPLAY_WITH_MEMBERS(11, a, b, c, d, e, f, g, h, i, j, k)
  REPLAY_WITH_MEMBERS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  REPLAY_WITH_MEMBERS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  REPLAY_WITH_MEMBERS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  REPLAY_WITH_MEMBERS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  REPLAY_WITH_MEMBERS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  REPLAY_WITH_MEMBERS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  REPLAY_WITH_MEMBERS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
  REPLAY_WITH_MEMBERS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
  REPLAY_WITH_MEMBERS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
  REPLAY_WITH_MEMBERS(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
  REPLAY_WITH_MEMBERS(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
  REPLAY_WITH_MEMBERS(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
  REPLAY_WITH_MEMBERS(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
  REPLAY_WITH_MEMBERS(25, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y)
  REPLAY_WITH_MEMBERS(26, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y,
                      z)
  REPLAY_WITH_MEMBERS(27, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y,
                      z, A)
  REPLAY_WITH_MEMBERS(28, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y,
                      z, A, B)
}

#undef REPLAY_WITH_MEMBERS

}  // namespace replay
