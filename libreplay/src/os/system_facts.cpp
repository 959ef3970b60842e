#include "os/system_facts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>

namespace replay::os {

void addX86Facts([[maybe_unused]] SystemFacts& facts) {
#if defined(__x86_64__)
  std::array<char, 49> brand{};
  for (std::size_t part = 0; part < 3; ++part) {
    std::array<unsigned, 4> words{};
    // <cpuid.h> can clash with the headers of Windows.
    asm("cpuid"
        : "=a"(words[0]), "=b"(words[1]), "=c"(words[2]), "=d"(words[3])
        : "a"(0x8000'0002 + part));
    std::memcpy(&brand[part * sizeof words], words.data(), sizeof words);
  }
  std::string& model = facts.processor = brand.data();
  model.erase(model.find_last_not_of(' ') + 1).erase(0, model.find_first_not_of(' '));

  // A maths library chooses its code by these. They count only if the system has enabled them.
  const auto add = [&](const char* name, bool isThere) {
    if (isThere) facts.features.append(facts.features.empty() ? "" : " ").append(name);
  };
  __builtin_cpu_init();
  add("sse2", __builtin_cpu_supports("sse2"));
  add("sse4.1", __builtin_cpu_supports("sse4.1"));
  add("avx", __builtin_cpu_supports("avx"));
  add("avx2", __builtin_cpu_supports("avx2"));
  add("fma", __builtin_cpu_supports("fma"));
  add("fma4", __builtin_cpu_supports("fma4"));
  add("avx512f", __builtin_cpu_supports("avx512f"));
#endif
}

std::string versionAtStartOf(std::string_view text) {
  text = text.substr(0, text.find_first_not_of("0123456789."));
  return std::string(text.substr(0, text.find_last_not_of('.') + 1));
}

std::string compilersIn(std::string_view comments) {
  struct Compiler {
    std::string_view name, sign, beforeVersion;
  };
  constexpr std::array known{Compiler{"GCC", "GCC: (", ") "},
                             Compiler{"Clang", "clang version ", " version "},
                             Compiler{"rustc", "rustc version ", " version "}};
  // The rest of a comment may name the folder in which the compiler was built.
  std::set<std::string> found;
  while (!comments.empty()) {
    const std::string_view comment = comments.substr(0, comments.find('\0'));
    comments.remove_prefix(std::min(comment.size() + 1, comments.size()));
    for (const auto& [name, sign, beforeVersion] : known) {
      const std::size_t at = comment.find(beforeVersion, comment.find(sign));
      if (at == std::string_view::npos) continue;
      const std::string version = versionAtStartOf(comment.substr(at + beforeVersion.size()));
      if (!version.empty()) found.insert(fmt::format("{} {}", name, version));
    }
  }
  return fmt::format("{}", fmt::join(found, ", "));
}

}  // namespace replay::os
