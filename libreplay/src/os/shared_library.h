#pragma once

#include <memory>
#include <optional>
#include <string>

#include "os/paths.h"

namespace replay::os {

#ifdef _WIN32
constexpr std::string_view sharedLibrarySuffix = ".dll";
#else
constexpr std::string_view sharedLibrarySuffix = ".so";
#endif

/// Whether `word` is a path, and not a plain name such as that of a built-in model.
inline bool namesSharedLibrary(const std::string& word) {
  return fileNameOf(word) != word || extensionOf(word) == sharedLibrarySuffix.substr(1);
}

/// Keeps a shared library loaded. Copies share it.
class SharedLibrary {
 public:
  /// Loads that very file, with no search. Throws Error (Io), which names a symbol that it needs
  /// and nothing gives.
  explicit SharedLibrary(const std::string& path);

  /// Lets the system search for a library of this name. Nothing if it finds none. Not on Windows.
  static std::optional<SharedLibrary> installed(const std::string& name);

  static bool isLoaded(const std::string& path);

  /// Null if it exports no such function.
  template <typename Function>
  [[nodiscard]] Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address(name));
  }

 private:
  SharedLibrary() = default;
  [[nodiscard]] void* address(const char* name) const;

  std::shared_ptr<void> handle_;
};

}  // namespace replay::os
