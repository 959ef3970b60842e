#include "os/windows/network_folders.h"

#include <map>
#include <mutex>

#include "os/native_path.h"
#include "os/paths.h"
#include "os/windows/system.h"

namespace replay::os {
namespace {

/// A letter for a share, as `subst` defines one. `pushd` would use up a letter for each game that
/// is killed before its `popd`.
class Drive {
 public:
  explicit Drive(const std::string& share) : target_(L"\\??\\UNC" + widePath(share.substr(1))) {
    for (wchar_t letter = L'Z'; letter > L'C' && name_.empty(); --letter) {
      const std::wstring name{letter, L':'};
      std::wstring earlier(std::size_t{1} << 15, L'\0');
      // Definitions of one name are stacked, so processes that use one share can share its letter.
      const bool isUsable =
          ::QueryDosDeviceW(name.c_str(), earlier.data(), static_cast<DWORD>(earlier.size())) == 0
              ? ::GetLastError() == ERROR_FILE_NOT_FOUND
              : earlier.substr(0, earlier.find(L'\0')) == target_;
      if (isUsable && ::DefineDosDeviceW(flags, name.c_str(), target_.c_str())) name_ = name;
    }
  }
  Drive(const Drive&) = delete;
  Drive& operator=(const Drive&) = delete;
  ~Drive() {
    if (name_.empty()) return;
    ::DefineDosDeviceW(flags | DDD_REMOVE_DEFINITION | DDD_EXACT_MATCH_ON_REMOVE, name_.c_str(),
                       target_.c_str());
  }

  /// Such as "Z:". Empty if every letter is taken.
  [[nodiscard]] std::string name() const { return narrow(name_); }

 private:
  static constexpr DWORD flags = DDD_RAW_TARGET_PATH | DDD_NO_BROADCAST_SYSTEM;

  std::wstring target_;
  std::wstring name_;
};

}  // namespace

std::string onDrive(const std::string& folder) {
  const auto [share, rest] = splitAtShare(folder);
  if (share.empty()) return folder;
  static std::mutex mutex;
  static std::map<std::string, Drive> drives;
  const std::scoped_lock lock(mutex);
  const std::string drive = drives.try_emplace(share, share).first->second.name();
  return !drive.empty() && isFolder(drive + rest) ? drive + rest : folder;
}

}  // namespace replay::os
