#include "harness/engine/symbols.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "absl/strings/match.h"
#include "harness/case/status_macros.h"

namespace atenfuzz {
namespace {

const uint8_t* MapFile(const Path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* image = mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  return image == MAP_FAILED ? nullptr : static_cast<const uint8_t*>(image);
}

template <typename T>
std::span<const T> TableAt(const uint8_t* start, size_t count) {
  return {reinterpret_cast<const T*>(start), count};
}

}  // namespace

absl::StatusOr<std::vector<Function>> FindFunctions(const Path& library, absl::string_view part) {
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  link_map* loaded = nullptr;
  if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) {
    return Invalid(library.string(), " is not loaded");
  }
  // The loader has accepted the file, so its tables are sound.
  const uint8_t* image = MapFile(library);
  if (image == nullptr) return Invalid(library.string(), " cannot be read");
  const Elf64_Ehdr& header = TableAt<Elf64_Ehdr>(image, 1)[0];
  const auto sections = TableAt<Elf64_Shdr>(image + header.e_shoff, header.e_shnum);
  const auto table = std::ranges::find(sections, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (table == sections.end()) return Invalid(library.filename().string(), " is stripped");

  auto* base = reinterpret_cast<uint8_t*>(loaded->l_addr);  // NOLINT(performance-no-int-to-ptr)
  const auto* names = reinterpret_cast<const char*>(image + sections[table->sh_link].sh_offset);
  std::vector<Function> functions;
  for (const Elf64_Sym& symbol :
       TableAt<Elf64_Sym>(image + table->sh_offset, table->sh_size / sizeof(Elf64_Sym))) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0 ||
        symbol.st_shndx >= sections.size() || !absl::StrContains(names + symbol.st_name, part)) {
      continue;
    }
    const Elf64_Shdr& section = sections[symbol.st_shndx];
    functions.push_back({base + symbol.st_value,
                         image + section.sh_offset + (symbol.st_value - section.sh_addr),
                         symbol.st_size});
  }
  std::ranges::sort(functions, {}, &Function::code);
  const auto same = [](const Function& a, const Function& b) { return a.code == b.code; };
  functions.erase(std::unique(functions.begin(), functions.end(), same), functions.end());
  if (functions.empty()) return Invalid(library.filename().string(), " names none of its kernels");
  return functions;
}

}  // namespace atenfuzz
