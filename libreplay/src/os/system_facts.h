#pragma once

// What a game's build and its machine are. No text here holds a name or a path that a person chose.

#include <string>
#include <string_view>

namespace replay::os {

/// A member is empty if it is not known.
struct SystemFacts {
  std::string buildId;   ///< The GNU build id. On Windows, the id that a symbol server files it by.
  std::string compiler;  ///< Such as "GCC 12.2.0".
  std::string name;
  std::string release;  ///< Only its numbers, since whoever builds a kernel chooses the rest.
  std::string libc;
  std::string architecture;
  std::string processor;
  std::string features;  ///< Those that can change a floating-point result, with blanks between.
};

/// The build is that of the program or shared library that holds `code`. Null means the program.
SystemFacts systemFacts(const void* code);

// Each system's systemFacts() uses these.

/// Sets `processor` and `features` on x86-64, and does nothing elsewhere.
void addX86Facts(SystemFacts& facts);
/// The digits and dots that `text` begins with.
std::string versionAtStartOf(std::string_view text);
/// The compilers that the contents of an ELF file's section .comment name, with their versions.
std::string compilersIn(std::string_view comments);

}  // namespace replay::os
