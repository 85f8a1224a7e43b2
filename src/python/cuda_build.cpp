// PyPI's PyTorch is a CUDA build, which registers its allocator's options as it loads. Recent
// torch-npu registers some of the same names, and aborts at the first duplicate. So CUDA's are
// taken back before that, which leaves the options of a CPU build, the one that torch-npu is made
// for.
#include <dlfcn.h>

#include <string>
#include <unordered_set>

#include "python/pytorch.h"

namespace foothill::python {
namespace {

using Names = std::unordered_set<std::string>;

// What a function of a loaded library returns, or null. An inline one may export only its variable.
Names* keys_of(const char* library, const std::string& function) {
  void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  const auto find = [&](const std::string& symbol) { return dlsym(handle, symbol.c_str()); };
  if (void* code = find("_Z" + function)) return &reinterpret_cast<Names& (*)()>(code)();
  const auto* is_constructed = static_cast<const char*>(find("_ZGVZ" + function + "E4keys"));
  if (is_constructed == nullptr || *is_constructed == 0) return nullptr;
  return static_cast<Names*>(find("_ZZ" + function + "E4keys"));
}

}  // namespace

// python/foothill calls it too, since it loads this library before torch-npu is mapped.
extern "C" [[gnu::visibility("default")]] void foothill_withdraw_cuda_options() {
  const Names* cudas = keys_of(
      "libc10_cuda.so", "N3c104cuda20CUDACachingAllocator19CUDAAllocatorConfig7getKeysB5cxx11Ev");
  Names* all = keys_of(
      "libc10.so", "N3c1016CachingAllocator26AcceleratorAllocatorConfig14getMutableKeysB5cxx11Ev");
  if (cudas == nullptr || all == nullptr) return;
  for (const std::string& name : *cudas) all->erase(name);
}

namespace {

// torch-npu needs this library, so its own constructors come later.
[[gnu::constructor]] void make_way_for_torch_npu() {
  if (torch_npu_is_mapped()) foothill_withdraw_cuda_options();
}

}  // namespace
}  // namespace foothill::python
