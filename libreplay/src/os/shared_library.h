#pragma once

#include <memory>
#include <string>

namespace replay::os {

/// Keeps a shared library loaded. Copies share it.
class SharedLibrary {
 public:
  /// Loads that very file, with no search. Throws Error (Io), which names a symbol that it needs
  /// and nothing gives.
  explicit SharedLibrary(const std::string& path);

  static bool isLoaded(const std::string& path);

  /// Null if it exports no such function.
  template <typename Function>
  [[nodiscard]] Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address(name));
  }

 private:
  [[nodiscard]] void* address(const char* name) const;

  std::shared_ptr<void> handle_;
};

}  // namespace replay::os
