#pragma once

#include <functional>

#include "os/atomic_output.h"

namespace replay::os {

class BackgroundSync;

/// The file of a live recording. It is written in place, so that it survives a crash, and another
/// thread syncs it every few seconds. It may be renamed meanwhile. The first write() creates it; if
/// that fails, `path` is left as it was. A closed pipe or a limit on file sizes raises no signal.
///
/// What the disk does not take waits in a *backlog* in memory, which each later write() tries
/// first. If the backlog would outgrow its limit, the file is *cut*: it takes no further bytes.
class LiveFile final : public FileOutput {
 public:
  /// `willBeReplaced` tells followers that createReplacement() is going to be used.
  LiveFile(const std::string& path, bool overwrite, bool willBeReplaced = false);
  LiveFile(const LiveFile&) = delete;
  LiveFile& operator=(const LiveFile&) = delete;
  ~LiveFile() override;

  /// Throws Error (Io) only for a failure that cannot pass, such as a refused path or a closed
  /// pipe.
  void write(Bytes bytes) override;
  /// Writes the backlog, and syncs the file and its folder entry. Throws Error (Io).
  void commit() override;

  /// For a signal's handler. Returns how many of the bytes the disk took, after all of the backlog.
  std::size_t writeInHandler(Bytes bytes) noexcept;

  /// Why there is a backlog. Null if there is none.
  [[nodiscard]] const Error* backlogCause() const { return cause_ ? &*cause_ : nullptr; }
  /// Writes as much of the backlog as the disk takes.
  void drain();
  /// Why the file was cut. Null if it was not.
  [[nodiscard]] const Error* cutCause() const { return cut_ ? &*cut_ : nullptr; }
  /// Cuts the file where it ends on the disk, and drops the backlog.
  void cut(const Error& cause);

  /// Opens the same file for reading from its start, even if it was renamed. Returns null for a
  /// pipe or a device, and before the file is created.
  [[nodiscard]] std::unique_ptr<Input> reopen() const;

  using Rewrite = std::function<void(std::unique_ptr<Input>, std::unique_ptr<Output>)>;
  /// Replaces the file with what `rewrite` writes and commits. Does nothing and returns false for a
  /// pipe or a device, or if the file was moved and cannot be found.
  bool replace(const Rewrite& rewrite);

  /// Creates a file with no name, which can later take this one's place. Throws Error (Io).
  [[nodiscard]] std::unique_ptr<LiveFile> createReplacement() const;
  /// For a file from createReplacement(): it gets the name that `old` has now, in one step.
  void takePlaceOf(LiveFile& old);

 private:
  /// Returns how many bytes the disk took.
  std::size_t writeSome(Bytes bytes);
  void create(Bytes firstBytes);
  void syncInBackground();
  [[nodiscard]] std::string requirePath() const;
  /// Empty if the file cannot be found.
  [[nodiscard]] std::string currentPath() const;

  std::unique_ptr<AtomicOutput> unnamed_;  // Until takePlaceOf().
  std::unique_ptr<BackgroundSync> sync_;
  bool overwrite_;
  bool willBeReplaced_;
  bool maySignal_ = true;
  std::string lastKnownPath_;  // Absolute, since a game may change its working folder.

  std::size_t firstWriteSize_ = 0;
  std::uint64_t written_ = 0;
  Buffer backlog_;
  std::optional<Error> cause_;
  bool lacksSpace_ = false;
  std::optional<Error> cut_;
};

}  // namespace replay::os
