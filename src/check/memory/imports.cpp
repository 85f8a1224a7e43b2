#include "check/memory/imports.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/fork.h"
#include "check/memory/pages.h"
#include "check/report/symbols.h"

namespace foothill::check {
namespace {

#ifdef __x86_64__
constexpr std::array<uint32_t, 2> kImportRelocations{R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT};
#else
constexpr std::array<uint32_t, 2> kImportRelocations{R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT};
#endif

struct Library {
  std::string path;  // Empty for the program.
  int64_t base;
  Range read_only;  // What the loader protects once it has relocated it.
};

template <class T>
T* at(int64_t address) {
  return reinterpret_cast<T*>(pointer_to(address));
}

uint64_t libraries_ever_loaded() {
  uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* data) {
        *static_cast<uint64_t*>(data) = info->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

std::vector<Library> loaded_libraries() {
  std::vector<Library> libraries;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* data) {
        Library library{info->dlpi_name, static_cast<int64_t>(info->dlpi_addr), {}};
        for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          if (segment.p_type != PT_GNU_RELRO) continue;
          const auto page_of = [&](uint64_t offset) {
            return (library.base + static_cast<int64_t>(offset)) / page_size() * page_size();
          };
          library.read_only = {page_of(segment.p_vaddr),
                               page_of(segment.p_vaddr + segment.p_memsz)};
        }
        static_cast<std::vector<Library>*>(data)->push_back(std::move(library));
        return 0;
      },
      &libraries);
  return libraries;
}

void store(const Library& library, int64_t slot, void* function) {
  const bool is_protected = library.read_only.contains(slot);
  const Range page = shifted({0, page_size()}, slot / page_size() * page_size());
  if (is_protected && !protect_pages(page, Permission::kReadWrite)) return;
  std::atomic_ref(*at<void*>(slot)) = function;
  if (is_protected) protect_pages(page, Permission::kRead);
}

void redirect(const Library& library, const ElfW(Dyn) * dynamic,
              void* (*replacement)(std::string_view)) {
  const auto value_of = [&](int64_t tag) {
    for (const ElfW(Dyn)* entry = dynamic; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return static_cast<int64_t>(entry->d_un.d_val);
    }
    return int64_t{0};
  };
  // The loader turns these into addresses, unless the section is read-only.
  const auto address_in = [&](int64_t tag) {
    return value_of(tag) + (value_of(tag) < library.base ? library.base : 0);
  };
  const auto* symbols = at<const ElfW(Sym)>(address_in(DT_SYMTAB));
  const auto* names = at<const char>(address_in(DT_STRTAB));
  for (const auto& [table, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
    for (const auto& relocation :
         std::span(at<const ElfW(Rela)>(address_in(table)), value_of(size) / sizeof(ElfW(Rela)))) {
      if (std::ranges::count(kImportRelocations, ELF64_R_TYPE(relocation.r_info)) == 0) continue;
      const auto& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      // With a value, this table's entry is the function's address for the whole process.
      if (symbol.st_shndx != SHN_UNDEF || symbol.st_value != 0) continue;
      if (void* function = replacement(names + symbol.st_name)) {
        store(library, library.base + static_cast<int64_t>(relocation.r_offset), function);
      }
    }
  }
}

}  // namespace

void redirect_new_imports(void* (*replacement)(std::string_view function)) {
  static constinit std::atomic<uint64_t> known_count{0};
  static constinit ForkSafe<std::mutex> mutex;
  static auto& done = *new std::set<std::pair<int64_t, std::string>>;
  const uint64_t count = libraries_ever_loaded();
  if (known_count.exchange(count) == count) return;
  for (const Library& library : loaded_libraries()) {
    if (is_foothills(library.path)) continue;
    if (const std::lock_guard lock(mutex); !done.emplace(library.base, library.path).second)
      continue;
    // This waits while another thread is still relocating the library, and keeps it loaded.
    void* handle =
        dlopen(library.path.empty() ? nullptr : library.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) continue;
    link_map* loaded = nullptr;
    if (dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0 &&
        std::cmp_equal(loaded->l_addr, library.base)) {
      const std::lock_guard lock(mutex);
      redirect(library, loaded->l_ld, replacement);
    }
    dlclose(handle);
  }
}

}  // namespace foothill::check
