#pragma once

// Values as bytes, between a process and its forked workers. Both are the same build, so this is
// no format, and is never stored. A struct takes part through an overload such as
//
//   auto partsOf(Is<Thing> auto& thing) { return std::tie(thing.name, thing.count); }

#include <cstring>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "replay/bytes.h"
#include "replay/error.h"
#include "replay/schema.h"

namespace replay {

template <typename Given, typename Type>
concept Is = std::same_as<std::remove_const_t<Given>, Type>;

namespace packing {

template <typename T>
concept Plain = std::is_trivially_copyable_v<T>;
template <typename T>
concept Optional = requires(T value) {
  value.has_value();
};
template <typename T>
concept Sequence = requires(T value) {
  value.resize(0);
};
template <typename T>
concept Tuple = requires {
  std::tuple_size<T>::value;
};

void put(Buffer& out, const Schema& schema);
void take(Bytes& in, Schema& schema);

inline void putBytes(Buffer& out, const void* start, std::size_t size) {
  const auto* bytes = static_cast<const std::uint8_t*>(start);
  out.insert(out.end(), bytes, bytes + size);
}

template <typename T>
void put(Buffer& out, const T& value) {
  if constexpr (Tuple<T>) {
    std::apply([&](const auto&... parts) { (put(out, parts), ...); }, value);
  } else if constexpr (Plain<T>) {
    putBytes(out, &value, sizeof value);
  } else if constexpr (Optional<T>) {
    put(out, value.has_value());
    if (value) put(out, *value);
  } else if constexpr (Sequence<T>) {
    put(out, value.size());
    if constexpr (Plain<typename T::value_type>) {
      putBytes(out, value.data(), value.size() * sizeof(typename T::value_type));
    } else {
      for (const auto& element : value) put(out, element);
    }
  } else {
    put(out, partsOf(value));
  }
}

inline void takeBytes(Bytes& in, void* into, std::size_t size) {
  if (size > in.size()) throw Error(ErrorCode::Crashed, "a worker process's answer is garbled");
  if (size > 0) std::memcpy(into, in.data(), size);
  in = in.subspan(size);
}

template <typename T>
void take(Bytes& in, T& value) {
  if constexpr (Tuple<T>) {
    std::apply([&](auto&... parts) { (take(in, parts), ...); }, value);
  } else if constexpr (Plain<T>) {
    takeBytes(in, &value, sizeof value);
  } else if constexpr (Optional<T>) {
    bool present = false;
    take(in, present);
    if (present) take(in, value.emplace());
  } else if constexpr (Sequence<T>) {
    std::size_t size = 0;
    take(in, size);
    value.resize(size);
    if constexpr (Plain<typename T::value_type>) {
      takeBytes(in, value.data(), size * sizeof(typename T::value_type));
    } else {
      for (auto& element : value) take(in, element);
    }
  } else {
    auto parts = partsOf(value);
    take(in, parts);
  }
}

}  // namespace packing

template <typename T>
Buffer pack(const T& value) {
  Buffer out;
  packing::put(out, value);
  return out;
}

template <typename T>
T unpack(Bytes bytes) {
  T value{};
  packing::take(bytes, value);
  return value;
}

}  // namespace replay
