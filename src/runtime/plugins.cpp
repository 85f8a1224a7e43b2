#include "runtime/plugins.h"

#include <dlfcn.h>

namespace foothill {
namespace {

// Found while the library loads: the loader's path may be relative, and programs change directory.
[[maybe_unused]] const std::filesystem::path& found_early = library_folder();

}  // namespace

const std::filesystem::path& library_folder() {
  // Never destroyed, since exit handlers may be the first to use the runtime.
  static const std::filesystem::path& folder = *new std::filesystem::path([] {
    Dl_info self{};
    dladdr(reinterpret_cast<const void*>(&find_in_plugin), &self);
    std::error_code ignored;
    return std::filesystem::canonical(self.dli_fname, ignored).parent_path();
  }());
  return folder;
}

void* find_in_plugin(const char* file, const char* symbol, int dlopen_flags) {
  void* library = dlopen((library_folder() / file).c_str(), RTLD_NOW | RTLD_LOCAL | dlopen_flags);
  return library != nullptr ? dlsym(library, symbol) : nullptr;
}

// For python/foothill, which is too late for LD_LIBRARY_PATH. This library's run path finds the
// file, and the loader then knows it by that name, whoever asks. Returns null, or the cause.
extern "C" [[gnu::visibility("default")]] const char* foothill_load_by_name(const char* name) {
  return dlopen(name, RTLD_LAZY | RTLD_LOCAL) != nullptr ? nullptr : dlerror();
}

}  // namespace foothill
