#pragma once

// Turns plain data into the bytes that go to a worker and back. Both ends are the same build of the
// same program, so the bytes need no names and no versions.

#include <map>

#include "core/members.h"
#include "jobs/each_member.h"
#include "replay/message.h"
#include "replay/schema.h"

namespace replay {

/// Moves values into a buffer, or out of one. One function does both, so the two cannot disagree.
class Archive {
 public:
  explicit Archive(Buffer& output) : output_(&output) {}
  explicit Archive(Bytes input) : input_(input) {}

  template <typename... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

 private:
  /// Throws Error (Crashed) if the input is too short.
  void transferBytes(void* data, std::size_t size);
  /// Returns `size`, or the size that was read in its place.
  std::size_t transferSize(std::size_t size);
  void transfer(Schema& schema);
  void transfer(Message& message) { (*this)(message.text, message.file, message.remedies); }

  template <typename Key, typename Value, typename Less>
  void transfer(std::map<Key, Value, Less>& map) {
    std::vector<std::pair<Key, Value>> entries(map.begin(), map.end());
    transfer(entries);
    if (output_ == nullptr) map = {entries.begin(), entries.end()};
  }

  template <typename T>
  void transfer(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      static_assert(!std::is_pointer_v<T> && !std::ranges::view<T>, "a worker has other addresses");
      transferBytes(&value, sizeof value);
    } else if constexpr (OptionalLike<T>) {
      if (transferSize(value.has_value()) == 0) return value.reset();
      // Clang cannot call emplace() for a nested struct whose members have defaults.
      if (!value) value = typename T::value_type();
      transfer(*value);
    } else if constexpr (std::ranges::range<T>) {
      using Element = typename T::value_type;
      value.resize(transferSize(value.size()));
      if constexpr (std::is_trivially_copyable_v<Element>) {
        transferBytes(value.data(), value.size() * sizeof(Element));
      } else {
        for (Element& element : value) transfer(element);
      }
    } else if constexpr (requires { value.second; }) {
      (*this)(value.first, value.second);
    } else {
      withMembers(value, [this](auto&... members) { (*this)(members...); });
    }
  }

  Buffer* output_ = nullptr;
  Bytes input_;
};

template <typename T>
Buffer encodeMessage(const T& value) {
  Buffer bytes;
  Archive{bytes}(const_cast<T&>(value));  // Writing changes no value.
  return bytes;
}

template <typename T>
T decodeMessage(Bytes bytes) {
  T value{};
  Archive{bytes}(value);
  return value;
}

}  // namespace replay
