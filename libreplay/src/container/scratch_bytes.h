#pragma once

#include <algorithm>
#include <cstring>
#include <memory>

#include "replay/bytes.h"

namespace replay {

/// Lets `buffer` hold `size` bytes, and drops its content if it has to grow. It leaves room to
/// spare, so that a state which gains a few bytes in each tick does not get new memory each time.
inline void makeRoom(Buffer& buffer, std::size_t size) {
  if (size <= buffer.capacity()) return;
  buffer = Buffer();
  buffer.reserve(size + size / 8);
}

/// Gives `spare` that size, with some room to grow. The system supplies new memory only when it is
/// first written, which costs far more than a copy does. This pays for that in advance.
inline void prepareSpare(Buffer& spare, std::size_t size) {
  makeRoom(spare, size + size / 16);
  spare.resize(size + size / 16);
  spare.resize(size);
}

/// Makes `buffer` a copy of `bytes`, which may lie in it.
inline void copyInto(Buffer& buffer, Bytes bytes) {
  makeRoom(buffer, bytes.size());
  const std::size_t shared = std::min(buffer.size(), bytes.size());
  if (shared > 0 && bytes.data() != buffer.data())
    std::memmove(buffer.data(), bytes.data(), shared);
  buffer.resize(shared);
  buffer.insert(buffer.end(), bytes.begin() + static_cast<std::ptrdiff_t>(shared), bytes.end());
}

/// A Buffer for the codec's hot paths, which does not zero what is about to be overwritten.
class ScratchBytes {
 public:
  /// Room for `count` more bytes, whose content is undefined.
  std::uint8_t* extend(std::size_t count) {
    if (size_ + count > capacity_) grow(size_ + count);
    size_ += count;
    return data_.get() + size_ - count;
  }
  void append(Bytes bytes) {
    if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
  }
  void append(std::uint8_t byte) { *extend(1) = byte; }
  void shrinkTo(std::size_t size) { size_ = size; }
  void clear() { size_ = 0; }

  [[nodiscard]] std::uint8_t* data() { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Bytes bytes() const { return {data_.get(), size_}; }

 private:
  void grow(std::size_t needed) {
    capacity_ = std::max({needed, 2 * capacity_, std::size_t{64}});
    auto larger = std::make_unique_for_overwrite<std::uint8_t[]>(capacity_);
    std::copy_n(data_.get(), size_, larger.get());
    data_ = std::move(larger);
  }

  std::unique_ptr<std::uint8_t[]> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace replay
