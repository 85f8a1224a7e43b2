#include "check/report/symbols.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string_view>

#ifdef FOOTHILL_HAS_LIBBACKTRACE
#include <backtrace.h>
#endif

#include "check/region.h"

namespace foothill::check {
namespace {

std::string demangled(const char* name) {
  if (name == nullptr) return {};
  // Other names would be taken for types: "f" for float.
  if (!std::string_view(name).starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return text != nullptr ? text.get() : name;
}

struct Module {
  uintptr_t address;
  Frame frame;
  uint64_t loads = 0;  // How many libraries the process has ever loaded.
};

Module module_at(uintptr_t address) {
  Module result{address, {}};
  result.frame.offset = address;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* data) {
        Module& found = *static_cast<Module*>(data);
        found.loads = info->dlpi_adds;
        const uintptr_t offset = found.address - info->dlpi_addr;
        for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_memsz) continue;
          std::error_code ignored;
          found.frame.module = *info->dlpi_name != '\0'
                                   ? info->dlpi_name
                                   : std::filesystem::read_symlink("/proc/self/exe", ignored);
          found.frame.offset = offset;
          return 1;
        }
        return 0;
      },
      &result);
  return result;
}

#ifdef FOOTHILL_HAS_LIBBACKTRACE

void ignore_error(void* /*data*/, const char* /*message*/, int /*number*/) {}

// A state knows the libraries that were loaded when it was first used, and cannot be freed.
backtrace_state* state_after(uint64_t loads) {
  static backtrace_state* state = nullptr;
  static uint64_t known_loads = 0;
  if (loads != known_loads) state = backtrace_create_state(nullptr, 0, ignore_error, nullptr);
  known_loads = loads;
  return state;
}

std::vector<Frame> look_up(const Module& module) {
  backtrace_state* state = state_after(module.loads);
  if (state == nullptr) return {module.frame};
  struct Result {
    const Frame& blank;
    std::vector<Frame> frames;
  } result{module.frame, {}};
  backtrace_pcinfo(
      state, module.address,
      [](void* data, uintptr_t /*address*/, const char* file, int line, const char* function) {
        Result& found = *static_cast<Result*>(data);
        found.frames.push_back({demangled(function), file != nullptr ? file : "", line,
                                found.blank.module, found.blank.offset});
        return 0;
      },
      ignore_error, &result);
  if (result.frames.empty()) result.frames.push_back(module.frame);
  // The symbol table names functions that have no debug information, and qualifies local ones.
  backtrace_syminfo(
      state, module.address,
      [](void* data, uintptr_t /*address*/, const char* name, uintptr_t /*start*/,
         uintptr_t /*size*/) {
        if (name == nullptr) return;
        // Without what the optimiser adds, such as ".cold".
        const std::string_view symbol = name;
        *static_cast<std::string*>(data) =
            demangled(std::string(symbol.substr(0, symbol.find('.'))).c_str());
      },
      ignore_error, &result.frames.back().function);
  return result.frames;
}

#else

std::vector<Frame> look_up(const Module& module) {
  Frame frame = module.frame;
  Dl_info info{};
  dladdr(pointer_to(static_cast<int64_t>(module.address)), &info);
  frame.function = demangled(info.dli_sname);
  return {frame};
}

#endif

}  // namespace

std::string module_of(uintptr_t address) { return module_at(address).frame.module; }

bool is_foothills(std::string_view module) {
  constexpr std::array kLibraries{
      "/libascendcl.so",   "/libnnopbase.so",      "/libopapi.so",
      "/libopapi_math.so", "/libatb.so",           "/libhccl.so",
      "/libhcomm.so",      "/libfoothill_gloo.so", "/libfoothill_cuda.so"};
  return std::ranges::any_of(kLibraries,
                             [&](const char* library) { return module.ends_with(library); });
}

std::vector<Frame> frames_at(uintptr_t address) { return look_up(module_at(address)); }

}  // namespace foothill::check
