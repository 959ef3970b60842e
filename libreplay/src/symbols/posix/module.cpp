#include "symbols/module.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <span>

#include "os/file.h"
#include "symbols/function_name.h"
#include "symbols/posix/debug_info.h"

namespace replay {
namespace {

class ElfFile {
 public:
  ElfFile(const Libdw& libdw, const std::string& path)
      // Opening a pipe would wait for its writer.
      : descriptor_(os::isRegularFile(path) ? ::open(path.c_str(), O_RDONLY | O_CLOEXEC) : -1),
        elf_(descriptor_.isOpen() ? libdw.elf_begin(descriptor_.number(), ELF_C_READ_MMAP, nullptr)
                                  : nullptr,
             libdw.elf_end) {}

  /// Null if it could not be opened.
  [[nodiscard]] Elf* get() const { return elf_.get(); }

 private:
  os::Descriptor descriptor_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
};

class ElfModule final : public Module {
 public:
  ElfModule(Libdw libdw, const std::string& path) : libdw_(std::move(libdw)), file_(libdw_, path) {
    if (debugInfo_.emplace(libdw_, file_.get()).isEmpty() && file_.get() != nullptr) {
      debugFile_ = findDebugFile(os::folderOf(os::followLinks(path)));
      if (debugFile_) debugInfo_.emplace(libdw_, debugFile_->get());
    }
  }

  Stack framesAt(std::uint64_t address) override {
    Stack frames = debugInfo_->framesAt(address);
    if (frames.empty()) return frames;
    if (frames.back().function.empty()) frames.back().function = symbolAt(address);
    // A lambda that has no name was most likely inlined into the function around it.
    for (std::size_t index = frames.size() - 1; index > 0; --index) {
      if (frames[index - 1].function.empty()) frames[index - 1].function = frames[index].function;
    }
    return frames;
  }

  std::vector<std::uint64_t> tailCallsBetween(std::uint64_t caller, std::uint64_t callee) override {
    return debugInfo_->tailCallsBetween(caller, callee, [this](std::string_view symbol) {
      readAllSymbols();
      const auto found = addresses_.find(symbol);
      return found == addresses_.end() ? 0 : found->second;
    });
  }

  std::vector<StackFrame> startsOfLines(const LineFilter& isWanted) override {
    return debugInfo_->startsOfLines(isWanted);
  }

 private:
  std::string buildIdOf(Elf* file) const {
    const void* id = nullptr;
    const ssize_t size = libdw_.dwelf_elf_gnu_build_id(file, &id);
    if (size < 2) return "";
    const std::span bytes(static_cast<const std::uint8_t*>(id), static_cast<std::size_t>(size));
    return fmt::format("{:02x}", fmt::join(bytes, ""));
  }

  GElf_Word checksumOf(Elf* file) const {
    std::size_t size = 0;
    const char* bytes = libdw_.elf_rawfile(file, &size);
    return static_cast<GElf_Word>(::crc32_z(0, reinterpret_cast<const Bytef*>(bytes), size));
  }

  /// Looks where gdb does. A file that was left by another build is passed over.
  std::optional<ElfFile> findDebugFile(const std::string& folder) {
    const std::string id = buildIdOf(file_.get());
    std::vector<std::string> paths;
    if (!id.empty()) {
      paths.push_back(
          fmt::format("/usr/lib/debug/.build-id/{}/{}.debug", id.substr(0, 2), id.substr(2)));
    }
    GElf_Word checksum = 0;
    if (const char* name = libdw_.dwelf_elf_gnu_debuglink(file_.get(), &checksum)) {
      for (const std::string& each : {folder, folder + "/.debug", "/usr/lib/debug" + folder})
        paths.push_back(os::joinPath(each, name));
    }
    for (const std::string& path : paths) {
      ElfFile file(libdw_, path);
      if (file.get() == nullptr) continue;
      if (id.empty() ? checksumOf(file.get()) == checksum : buildIdOf(file.get()) == id)
        return file;
    }
    return std::nullopt;
  }

  void readSymbols(Elf* file, GElf_Word tableType) {
    for (Elf_Scn* table = nullptr; (table = libdw_.elf_nextscn(file, table)) != nullptr;) {
      GElf_Shdr header;
      if (libdw_.gelf_getshdr(table, &header) == nullptr || header.sh_type != tableType) continue;
      Elf_Data* data = libdw_.elf_getdata(table, nullptr);
      GElf_Sym symbol;
      for (int index = 0; libdw_.gelf_getsym(data, index, &symbol) != nullptr; ++index) {
        const char* name = libdw_.elf_strptr(file, header.sh_link, symbol.st_name);
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || name == nullptr) continue;
        symbols_.assign(symbol.st_value, symbol.st_value + symbol.st_size, name);
        // The linker makes hidden functions local, so a name may be that of a static one too.
        const auto entry = addresses_.try_emplace(name, symbol.st_value).first;
        if (entry->second != symbol.st_value)
          entry->second = GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? 0 : symbol.st_value;
      }
    }
  }

  void readAllSymbols() {
    if (std::exchange(hasReadSymbols_, true)) return;
    readSymbols(file_.get(), SHT_DYNSYM);
    readSymbols(file_.get(), SHT_SYMTAB);
    if (debugFile_) readSymbols(debugFile_->get(), SHT_SYMTAB);
  }

  std::string symbolAt(std::uint64_t address) {
    readAllSymbols();
    const std::optional<const char*> symbol = symbols_.at(address);
    if (!symbol) return "";
    const auto [entry, isNew] = names_.try_emplace(*symbol);
    if (isNew) entry->second = sourceNameOfSymbol(*symbol);
    return entry->second;
  }

  Libdw libdw_;
  ElfFile file_;
  std::optional<ElfFile> debugFile_;
  std::optional<DebugInfo> debugInfo_;
  bool hasReadSymbols_ = false;
  AddressMap<const char*> symbols_;
  std::unordered_map<std::string_view, std::uint64_t> addresses_;  // Zero for a name in doubt.
  std::unordered_map<const char*, std::string> names_;
};

}  // namespace

std::unique_ptr<Module> openModule(const std::string& path) {
  std::optional<Libdw> libdw = Libdw::load();
  return libdw ? std::make_unique<ElfModule>(std::move(*libdw), path) : nullptr;
}

std::string whyNoModuleOpens() {
  return Libdw::load() ? ""
                       : "libdw.so.1 is not installed, so there are only addresses; install "
                         "libdw1 or elfutils-libs";
}

}  // namespace replay
