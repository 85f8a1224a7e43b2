#include "runtime/shared_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <filesystem>
#include <system_error>

#include "acl/acl.h"

namespace foothill {
namespace {

constexpr const char* kName = "foothill-shared";
// A multiple of every page size.
constexpr int64_t kHeaderBytes = int64_t{64} * 1024;
constexpr size_t kMaxImporters = 1024;

// A key has the owner's process id, its descriptor, and a serial number.
constexpr unsigned kFieldBits = 21;
constexpr uint64_t kFieldMask = (uint64_t{1} << kFieldBits) - 1;

constinit std::atomic<uint64_t> serial_number{0};

uint64_t new_key(int descriptor) {
  const auto owner = static_cast<uint64_t>(getpid()) << kFieldBits;
  return (owner | static_cast<uint64_t>(descriptor)) << kFieldBits | (++serial_number & kFieldMask);
}

[[noreturn]] void refuse_file() {
  fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
       "a file for shared memory could not be had ({}); free memory, or raise `ulimit -n`",
       std::generic_category().message(errno));
}

}  // namespace

struct SharedFile::Header {
  uint64_t key;
  int64_t size;
  Kind kind;
  bool admits_all;
  bool is_offered = true;
  std::array<uint64_t, 3> words{};
  std::atomic<size_t> importer_count{0};
  std::array<int32_t, kMaxImporters> importers{};
};

SharedFile::Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

void SharedFile::Unmap::operator()(Header* header) const { munmap(header, kHeaderBytes); }

SharedFile::SharedFile(Kind kind, int64_t size, bool admits_all) {
  descriptor_.number = memfd_create(kName, MFD_CLOEXEC);
  if (descriptor_.number < 0 || ftruncate(descriptor_.number, kHeaderBytes + size) != 0) {
    refuse_file();
  }
  map_header();
  key_ = new_key(descriptor_.number);
  new (header_.get()) Header{key_, size, kind, admits_all};
}

SharedFile::SharedFile(Kind kind, const char* argument, uint64_t key) : key_(key) {
  const uint64_t owner = key >> (2 * kFieldBits);
  const std::string path = fmt::format("/proc/{}/fd/{}", owner, (key >> kFieldBits) & kFieldMask);
  std::error_code error;
  // The descriptor may have been reused for any other file, which must not be opened.
  const std::string target = std::filesystem::read_symlink(path, error);
  if (target.starts_with(fmt::format("/memfd:{} ", kName))) {
    descriptor_.number = open(path.c_str(), O_RDWR | O_CLOEXEC);
    if (descriptor_.number < 0) refuse_file();
    if (lseek(descriptor_.number, 0, SEEK_END) >= kHeaderBytes) map_header();
  }
  if (header_ == nullptr || header_->key != key || header_->kind != kind || !header_->is_offered) {
    fail(ACL_ERROR_INVALID_PARAM,
         "{} names nothing that is shared; its process must be alive, of this user and in this "
         "container, and must not have released it",
         argument);
  }
  const auto admitted = std::span(header_->importers).first(header_->importer_count);
  if (!header_->admits_all && owner != static_cast<uint64_t>(getpid()) &&
      std::ranges::count(admitted, getpid()) == 0) {
    fail(ACL_ERROR_INVALID_PARAM,
         "the exporter of {} has not admitted process {}; let it name that id, or export with the "
         "flag that disables the validation",
         argument, getpid());
  }
}

void SharedFile::map_header() {
  void* mapping =
      mmap(nullptr, kHeaderBytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_.number, 0);
  if (mapping == MAP_FAILED) refuse_file();
  header_.reset(static_cast<Header*>(mapping));
}

SharedPages SharedFile::pages(bool is_new) const {
  return {descriptor_.number, kHeaderBytes, header_->size, is_new};
}

void SharedFile::admit(std::span<const int32_t> pids) const {
  const auto admitted = std::span(header_->importers).first(header_->importer_count);
  const auto is_new = [&](int32_t pid) { return std::ranges::count(admitted, pid) == 0; };
  const size_t count = std::ranges::count_if(pids, is_new);
  if (pids.empty() || count > kMaxImporters - admitted.size()) {
    fail(ACL_ERROR_INVALID_PARAM, "{} new processes are named; pass 1 to {}", count,
         kMaxImporters - admitted.size());
  }
  std::ranges::copy_if(pids, header_->importers.begin() + std::ssize(admitted), is_new);
  header_->importer_count = admitted.size() + count;
}

void SharedFile::offer(bool admits_all) const {
  header_->admits_all = admits_all || (header_->admits_all && header_->is_offered);
  header_->is_offered = true;
}

bool SharedFile::admits_all() const { return header_->admits_all; }

void SharedFile::withdraw() const {
  header_->is_offered = false;
  header_->importer_count = 0;
}

uint64_t* SharedFile::words() const { return header_->words.data(); }

}  // namespace foothill
