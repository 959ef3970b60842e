#pragma once

#include "os/file_streams.h"

namespace replay::os {

/// Writes a temporary file that commit() renames to `path` in one step. Without a commit, the file
/// is removed.
class AtomicOutput final : public FileOutput {
 public:
  struct Options {
    bool overwrite = false;
    /// If given, only this version of the file is replaced, and its owner has to be kept.
    std::optional<FileStamp> replaces;
    /// If false, the file has no name until it is complete, so a crash cannot leave it behind.
    bool startsNamed = false;
  };

  AtomicOutput(const std::string& path, const Options& options);

  /// Syncs the file, and then calls publish(). In the other order, a power cut could leave neither
  /// the old file nor the new one.
  void commit() override;
  /// Gives the file its name. It stays open for writing.
  void publish();
  /// The same, but it replaces `path`, which is a file that may have grown or moved meanwhile.
  void publishOver(const std::string& path, const FileStamp& stamp);

 private:
  /// Calls `create` with one name after another, for as long as it says that the name is taken.
  void claimTemporaryName(const std::function<std::error_code(const std::string&)>& create);
  void requireReplaceable() const;
  // Each system has its own version of these three.
  void createTemporary();
  void inheritOwnerAndMode();
  void giveName(bool replaces);

  Options options_;
  std::string target_;
  /// Removes the temporary file on destruction, even if AtomicOutput's constructor throws.
  struct TemporaryName {
    ~TemporaryName();
    std::string path;
    Descriptor remover;  ///< Only Windows needs it.
  } temporary_;
};

}  // namespace replay::os
