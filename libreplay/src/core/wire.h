#pragma once

// Cap'n Proto's encoding, for messages of one segment. Its own dynamic API needs a SchemaLoader
// and takes several times as long for each command.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/endian.h"
#include "core/limits.h"
#include "core/type_table.h"

namespace replay::wire {

constexpr std::size_t wordBytes = 8;

enum class ElementSize : std::uint8_t { Void, Bit, Byte, Two, Four, Eight, Pointer, Struct };

inline ElementSize elementSizeOf(ValueType element) {
  if (element.is(TypeKind::Struct)) return ElementSize::Struct;
  if (element.isPointer()) return ElementSize::Pointer;
  const unsigned bits = element.bits();
  return static_cast<ElementSize>(bits <= 1 ? bits : std::countr_zero(bits) - 1);
}

/// For all sizes but Struct.
constexpr unsigned bitsOf(ElementSize size) {
  constexpr std::uint8_t widths[] = {0, 1, 8, 16, 32, 64, 64, 0};
  return widths[static_cast<std::size_t>(size)];
}

constexpr std::size_t wordsFor(std::uint64_t bits) { return (bits + 63) / 64; }

/// The `index`th value of width `bits` in an array of words.
inline std::uint64_t loadBits(const std::uint8_t* words, std::uint64_t index, unsigned bits) {
  if (bits == 0) return 0;
  const std::uint64_t position = index * bits;
  const auto word = loadLittle<std::uint64_t>(words + position / 64 * wordBytes);
  return word >> position % 64 & ~std::uint64_t{0} >> (64 - bits);
}

/// The address of a pointer word; null for one that lies past the end of its struct.
using Pointer = const std::uint8_t*;

inline bool isNull(Pointer pointer) {
  return pointer == nullptr || loadLittle<std::uint64_t>(pointer) == 0;
}

/// What lies past the end of a struct reads as zero, so that old values fit a grown schema.
struct Struct {
  const std::uint8_t* start = nullptr;
  std::uint16_t dataWords = 0;
  std::uint16_t pointers = 0;

  [[nodiscard]] std::uint64_t value(std::uint64_t index, unsigned bits) const {
    return index * bits < dataWords * std::uint64_t{64} ? loadBits(start, index, bits) : 0;
  }
  [[nodiscard]] Pointer pointer(std::size_t index) const {
    return index < pointers ? start + (dataWords + index) * wordBytes : nullptr;
  }
  [[nodiscard]] std::size_t words() const { return std::size_t{dataWords} + pointers; }
};

struct List {
  Struct first;  ///< Its sizes are set for lists of structs only.
  std::uint32_t count = 0;
  ElementSize size = ElementSize::Void;

  [[nodiscard]] Struct structAt(std::size_t index) const {
    return {first.start + index * first.words() * wordBytes, first.dataWords, first.pointers};
  }
  [[nodiscard]] Pointer pointerAt(std::size_t index) const {
    return first.start + index * wordBytes;
  }
};

/// Throws Error (BadInput) for a value that does not fit its schema.
[[noreturn]] void misfit(const char* problem);
[[noreturn]] void tooLarge();

/// Follows pointers, checking their bounds and how much they expand to.
class Reader {
 public:
  explicit Reader(Bytes message)
      : message_(message), budget_(static_cast<std::int64_t>(limits::expansionOf(message.size()))) {
    if (message.empty() || message.size() % wordBytes != 0) {
      misfit("its size is not a whole number of 8-byte words");
    }
  }

  [[nodiscard]] Pointer root() const { return message_.data(); }

  static bool isList(Pointer pointer) { return (*pointer & 3) == 1; }

  Struct readStruct(Pointer pointer) {
    if (isNull(pointer)) return {};
    const auto word = loadLittle<std::uint64_t>(pointer);
    if ((word & 3) != 0) misfit("a struct is missing, or it has more than one segment");
    Struct result = sizesIn(word);
    result.start = target(pointer, result.words());
    return result;
  }

  List readList(Pointer pointer) {
    if (isNull(pointer)) return {};
    const auto word = loadLittle<std::uint64_t>(pointer);
    if ((word & 3) != 1) misfit("a list is missing, or it has more than one segment");
    List list{.count = static_cast<std::uint32_t>(word >> 35),
              .size = static_cast<ElementSize>(word >> 32 & 7)};
    if (list.size != ElementSize::Struct) {
      list.first.start = target(pointer, wordsFor(std::uint64_t{list.count} * bitsOf(list.size)));
    } else {
      const std::size_t words = list.count;
      const std::uint8_t* tag = target(pointer, words + 1);
      list.first = sizesIn(loadLittle<std::uint64_t>(tag));
      list.first.start = tag + wordBytes;
      list.count = loadLittle<std::uint32_t>(tag) >> 2;
      if (list.count * list.first.words() > words) misfit("a list overruns its space");
    }
    spend(list.count);
    return list;
  }

  List readList(Pointer pointer, ElementSize expected) {
    const List list = readList(pointer);
    if (list.size != expected && list.count != 0) misfit("a list has elements of another type");
    return list;
  }

  Bytes readData(Pointer pointer) {
    const List list = readList(pointer, ElementSize::Byte);
    return {list.first.start, list.count};
  }

  std::string_view readText(Pointer pointer) {
    const Bytes bytes = readData(pointer);
    if (bytes.empty()) return {};
    if (bytes.back() != 0) misfit("a text has no terminator");
    return asText(bytes.first(bytes.size() - 1));
  }

 private:
  static Struct sizesIn(std::uint64_t word) {
    return {nullptr, static_cast<std::uint16_t>(word >> 32),
            static_cast<std::uint16_t>(word >> 48)};
  }

  const std::uint8_t* target(Pointer pointer, std::size_t words) {
    const std::int64_t offset = loadLittle<std::int32_t>(pointer) >> 2;
    const std::int64_t start = (pointer - message_.data()) + (offset + 1) * 8;
    if (start < 0 || static_cast<std::size_t>(start) + words * wordBytes > message_.size()) {
      misfit("a pointer leads outside it");
    }
    spend(words * wordBytes);
    return message_.data() + start;
  }

  void spend(std::size_t bytes) {
    budget_ -= static_cast<std::int64_t>(bytes);
    if (budget_ < 0) tooLarge();
  }

  Bytes message_;
  std::int64_t budget_;
};

/// How large a copy makes its structs. The least sizes leave out zero words and null pointers at
/// their ends.
enum class Sizes { Same, Least };

/// Lays objects out one after another. Positions count words; 0 is the root pointer.
class Builder {
 public:
  /// Starts a message of at most `limit` bytes.
  void reset(std::size_t limit) {
    // Free words are kept zero, so allocating is only an addition.
    std::fill_n(words_.data(), used_, 0);
    used_ = 0;
    limit_ = limit / wordBytes;
    allocate(1);
  }

  std::uint64_t& operator[](std::size_t position) { return words_[position]; }
  [[nodiscard]] Bytes bytes() const {
    return {reinterpret_cast<const std::uint8_t*>(words_.data()), used_ * wordBytes};
  }

  std::size_t initStruct(std::size_t pointer, std::uint16_t dataWords, std::uint16_t pointers) {
    const std::size_t words = std::size_t{dataWords} + pointers;
    const std::size_t start = allocate(words);
    // An empty struct points at its own pointer, which would otherwise read as null.
    words_[pointer] =
        offsetTo(words == 0 ? pointer : start, pointer) | sizeBits(dataWords, pointers);
    return start;
  }

  std::size_t initList(std::size_t pointer, ElementSize size, std::size_t count) {
    const std::size_t start = allocate(wordsFor(count * bitsOf(size)));
    words_[pointer] = listPointer(start, pointer, size, count);
    return start;
  }

  std::size_t initStructList(std::size_t pointer, std::size_t count, std::uint16_t dataWords,
                             std::uint16_t pointers) {
    const std::size_t words = count * (std::size_t{dataWords} + pointers);
    const std::size_t tag = allocate(words + 1);
    words_[pointer] = listPointer(tag, pointer, ElementSize::Struct, words);
    words_[tag] = count << 2 | sizeBits(dataWords, pointers);
    return tag + 1;
  }

  /// Copies a list of neither pointers nor structs, leaving its padding zero.
  void setList(std::size_t pointer, ElementSize size, const std::uint8_t* data, std::size_t count) {
    const std::size_t start = initList(pointer, size, count);
    const std::size_t bits = count * bitsOf(size);
    if (bits == 0) return;
    std::memcpy(&words_[start], data, (bits + 7) / 8);
    if (bits % 64 != 0) words_[start + bits / 64] &= (std::uint64_t{1} << bits % 64) - 1;
  }

  void setText(std::size_t pointer, std::string_view text) {
    const std::size_t start = initList(pointer, ElementSize::Byte, text.size() + 1);
    text.copy(reinterpret_cast<char*>(&words_[start]), text.size());
  }

  void setValue(std::size_t start, std::uint64_t index, unsigned bits, std::uint64_t value) {
    if (bits == 0) return;
    const std::uint64_t position = index * bits;
    words_[start + position / 64] |= (value & ~std::uint64_t{0} >> (64 - bits)) << position % 64;
  }

  /// Copies whatever `source` points to, with no schema.
  void copyAny(std::size_t pointer, Reader& reader, Pointer source, int depth,
               Sizes sizes = Sizes::Same);

 private:
  static std::uint64_t offsetTo(std::size_t target, std::size_t pointer) {
    return static_cast<std::uint32_t>((target - pointer - 1) << 2);
  }
  static std::uint64_t sizeBits(std::uint64_t dataWords, std::uint64_t pointers) {
    return dataWords << 32 | pointers << 48;
  }
  static std::uint64_t listPointer(std::size_t target, std::size_t pointer, ElementSize size,
                                   std::uint64_t count) {
    return offsetTo(target, pointer) | 1 | static_cast<std::uint64_t>(size) << 32 | count << 35;
  }

  std::size_t allocate(std::size_t words) {
    const std::size_t start = used_;
    if (start + words > limit_) tooLarge();
    used_ += words;
    if (used_ > words_.size()) words_.resize(std::min(2 * used_, limit_));
    return start;
  }

  void copyAnyStruct(std::size_t start, Reader& reader, Struct source, Struct shape, int depth,
                     Sizes sizes);

  std::vector<std::uint64_t> words_;
  std::size_t used_ = 0;
  std::size_t limit_ = 0;
};

inline void checkDepth(int depth) {
  if (depth > limits::nesting) misfit("it is nested more than 64 deep");
}

}  // namespace replay::wire
