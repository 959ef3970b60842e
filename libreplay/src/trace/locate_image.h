#pragma once

#include "os/own_memory.h"
#include "os/worker.h"

namespace replay {

/// The writable memory of this process at one moment. A copy of the process can take it, and the
/// original then has it too.
class MemoryImage {
 public:
  static constexpr std::size_t wordBytes = 8;

  struct Block {
    std::uintptr_t start;
    std::size_t size;    ///< It and `start` are multiples of wordBytes.
    std::size_t offset;  ///< Of its bytes in the image.
  };

  /// It is empty until take(). Throws Error (Io).
  MemoryImage();

  /// Leaves out the stack below `frame`, and what is past the first GiB.
  void take(const void* frame);
  void clear();

  /// In the order of their addresses.
  [[nodiscard]] std::span<const Block> blocks() const;
  [[nodiscard]] Bytes bytesOf(const Block& block) const;
  /// Empty unless the image has all of them.
  [[nodiscard]] Bytes bytesAt(std::uintptr_t address, std::size_t size) const;
  /// Up to eight bytes. Memory that was not in use counts as zeros.
  [[nodiscard]] std::uint64_t bitsAt(std::uintptr_t address, std::size_t size) const;

  /// The parts of its blocks that are in `ranges`, which must be whole pages and in order.
  [[nodiscard]] std::vector<Block> blocksIn(std::span<const os::MemoryRange> ranges) const;
  /// The addresses of the words in those blocks that are not the same in `other`, in order.
  [[nodiscard]] std::vector<std::uintptr_t> wordsThatDiffer(std::span<const Block> blocks,
                                                            const MemoryImage& other) const;

 private:
  struct Layout;

  os::SharedMemory memory_;
  Layout* layout_;
};

}  // namespace replay
