#include "os/system_facts.h"

#include <fmt/format.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/error_from.h"
#include "core/text.h"
#include "os/file.h"

namespace replay::os {
namespace {

/// A program or a shared library, as the loader has it.
struct LoadedBinary {
  std::uintptr_t address = 0;  ///< One that it holds, or 0 for the program.
  std::string path;
  std::string buildId;
};

std::string buildIdAmong(Bytes notes, std::size_t alignment) {
  const auto padded = [&](std::size_t size) { return (size + alignment - 1) & ~(alignment - 1); };
  for (ElfW(Nhdr) note{}; notes.size() >= sizeof note;) {
    std::memcpy(&note, notes.data(), sizeof note);
    const std::size_t start = padded(sizeof note + note.n_namesz);
    if (start + note.n_descsz > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID && asText(notes.subspan(sizeof note)).starts_with("GNU"))
      return toHex(notes.subspan(start, note.n_descsz));
    notes = notes.subspan(std::min(padded(start + note.n_descsz), notes.size()));
  }
  return "";
}

/// The loader calls this for the program, and then for each library until it returns 1.
int takeIfWanted(dl_phdr_info* info, std::size_t /*size*/, void* data) {
  LoadedBinary& wanted = *static_cast<LoadedBinary*>(data);
  const std::span segments(info->dlpi_phdr, info->dlpi_phnum);
  const auto holdsIt = [&](const auto& each) {
    return each.p_type == PT_LOAD && wanted.address - info->dlpi_addr - each.p_vaddr < each.p_memsz;
  };
  if (wanted.address != 0 && std::ranges::none_of(segments, holdsIt)) return 0;
  wanted.path = *info->dlpi_name != '\0' ? info->dlpi_name : "/proc/self/exe";
  for (const auto& each : segments) {
    if (each.p_type != PT_NOTE || !wanted.buildId.empty()) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
    const auto* notes = reinterpret_cast<const std::uint8_t*>(info->dlpi_addr + each.p_vaddr);
    wanted.buildId = buildIdAmong({notes, each.p_memsz}, each.p_align == 8 ? 8 : 4);
  }
  return 1;
}

/// The start of the section .comment, which is in the file and is not loaded.
std::string commentsOf(const std::string& path) {
  const std::unique_ptr<Input> file = openInput(path);
  const auto read = [&]<typename Value>(std::uint64_t offset, Value value) {
    file->seek(offset);
    file->read({reinterpret_cast<std::uint8_t*>(&value), sizeof value});
    return value;
  };
  const auto header = read(0, ElfW(Ehdr){});
  const auto section = [&](std::size_t index) {
    return read(header.e_shoff + index * header.e_shentsize, ElfW(Shdr){});
  };
  const std::uint64_t names = section(header.e_shstrndx).sh_offset;
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const auto each = section(index);
    if (read(names + each.sh_name, std::array<char, 9>{}) != std::to_array(".comment")) continue;
    const auto text = read(each.sh_offset, std::array<char, 1024>{});
    return {text.data(), std::min<std::size_t>(each.sh_size, text.size())};
  }
  return "";
}

void addArmFacts([[maybe_unused]] SystemFacts& facts) {
#if defined(__aarch64__)
  // Every such processor has fused multiply-add. Its model is known only by a number.
  facts.features = "asimd fma";
  if ((::getauxval(AT_HWCAP) & HWCAP_ASIMDHP) != 0) facts.features += " asimdhp";
  if ((::getauxval(AT_HWCAP) & HWCAP_SVE) != 0) facts.features += " sve";
  errorFrom([&] {
    const std::string id = readFile("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");
    facts.processor = "MIDR " + id.substr(0, id.find('\n'));
  });
#endif
}

}  // namespace

SystemFacts systemFacts(const void* code) {
  LoadedBinary binary{reinterpret_cast<std::uintptr_t>(code)};
  ::dl_iterate_phdr(takeIfWanted, &binary);
  SystemFacts facts{.buildId = binary.buildId};
  if (!binary.path.empty())
    errorFrom([&] { facts.compiler = compilersIn(commentsOf(binary.path)); });
  if (utsname system{}; ::uname(&system) == 0) {
    facts.name = system.sysname;
    facts.release = versionAtStartOf(system.release);
    facts.architecture = system.machine;
  }
  if (std::array<char, 64> libc{}; ::confstr(_CS_GNU_LIBC_VERSION, libc.data(), libc.size()) > 0)
    facts.libc = libc.data();
  addX86Facts(facts);
  addArmFacts(facts);
  return facts;
}

}  // namespace replay::os
