#include "check/memory/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace foothill::check {
namespace {

constexpr int kPrivate = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
constexpr int kWritable = PROT_READ | PROT_WRITE;

}  // namespace

int64_t page_size() {
  static const int64_t size = sysconf(_SC_PAGESIZE);
  return size;
}

std::optional<Range> reserve_pages(int64_t size) {
  void* pages = mmap(nullptr, size, PROT_NONE, kPrivate, -1, 0);
  if (pages == MAP_FAILED) return std::nullopt;
  return shifted({0, size}, address_of(pages));
}

void vacate_pages(Range pages) {
  if (mmap(pointer_to(pages.begin), pages.size(), PROT_NONE, kPrivate | MAP_FIXED, -1, 0) ==
      MAP_FAILED) {
    protect_pages(pages, Permission::kNone);
  }
}

void release_pages(Range pages) { munmap(pointer_to(pages.begin), pages.size()); }

bool protect_pages(Range pages, Permission permission) {
  constexpr std::array kFlags{PROT_NONE, PROT_READ, kWritable};
  return mprotect(pointer_to(pages.begin), pages.size(), kFlags[static_cast<size_t>(permission)]) ==
         0;
}

bool install_pages(int64_t address, std::span<const std::byte> contents) {
  const size_t size = contents.size();
  void* pages = mmap(nullptr, size, kWritable, kPrivate, -1, 0);
  if (pages == MAP_FAILED) return false;
  std::memcpy(pages, contents.data(), size);
  if (mremap(pages, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, pointer_to(address)) != MAP_FAILED) {
    return true;
  }
  munmap(pages, size);
  return false;
}

bool map_twice(int64_t first, int64_t second, int64_t size) {
  const int file = memfd_create("foothill-pinned", MFD_CLOEXEC);
  if (file < 0) return false;
  const auto map_at = [&](int64_t address) {
    return mmap(pointer_to(address), size, kWritable, MAP_SHARED | MAP_FIXED, file, 0) !=
           MAP_FAILED;
  };
  const bool mapped = ftruncate(file, size) == 0 && map_at(first) && map_at(second);
  close(file);
  return mapped;
}

}  // namespace foothill::check
