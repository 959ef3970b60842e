#pragma once

// The ZIP layer of a movie.

#include <memory>
#include <vector>

#include "replay/io.h"

struct zip;

namespace replay::bk2 {

/// Reads an archive. Of one that is cut off, it gives the members that are whole and the start of
/// the next.
class ArchiveReader {
 public:
  /// `name` is what messages call it. `workLimit` is for each member. Throws Error
  /// (Corrupt).
  ArchiveReader(Buffer bytes, std::string name, std::uint64_t workLimit = UINT64_MAX);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// The result must not outlive this. It throws Error (Limit) past `mostBytes`.
  [[nodiscard]] std::unique_ptr<Input> open(std::size_t member, std::uint64_t mostBytes) const;
  [[nodiscard]] bool cutOff() const { return archive_ == nullptr; }
  [[nodiscard]] bool isWhole(std::size_t member) const { return member < wholeMembers_; }

 private:
  void salvage();

  Buffer bytes_;
  std::string name_;
  std::uint64_t workLimit_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::vector<std::string> names_;
  std::vector<Buffer> salvaged_;
  std::size_t wholeMembers_ = 0;
};

struct NewMember {
  std::string name;
  std::unique_ptr<Input> content;  ///< Must know its size.
};

/// The same members always give the same bytes.
Buffer zipped(std::span<const NewMember> members);

}  // namespace replay::bk2
