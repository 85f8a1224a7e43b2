#include "python/pytorch.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <link.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <string>

#include "base/text.h"

namespace foothill::python {
namespace {

constexpr std::string_view kLibrary = "/libtorch_npu.so";
constexpr std::string_view kMemoryHook = "/libascend_kernel_hook.so";
constexpr std::string_view kRangeHook = "/libmspti.so";

struct Wheel {
  uintptr_t begin = 0;
  uintptr_t end = 0;
  std::string_view packages;  // The folder that holds the package torch_npu.
};

Wheel find_wheel() {
  Wheel found;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* data) {
        const std::string_view path = info->dlpi_name;
        if (!path.ends_with(kLibrary)) return 0;
        Wheel& wheel = *static_cast<Wheel*>(data);
        wheel.begin = info->dlpi_addr;
        for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          wheel.end = std::max(wheel.end, wheel.begin + segment.p_vaddr + segment.p_memsz);
        }
        wheel.packages = path.substr(0, path.rfind("/torch_npu/"));
        return 1;
      },
      &found);
  return found;
}

const Wheel& wheel() {
  static const Wheel found = find_wheel();
  return found;
}

int (*current_graph_task)() = nullptr;

bool is_autograd_thread() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return std::string_view(name.data()).starts_with("pt_autograd");
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void list_hook(std::string_view folder, std::string_view library) {
  const std::string_view listed = variable("LD_PRELOAD");
  if (listed.find(library) != std::string_view::npos) return;
  setenv("LD_PRELOAD",
         fmt::format("{}{}{}{}", listed, listed.empty() ? "" : ":", folder, library).c_str(), 1);
}

}  // namespace

void find_pytorch() {
  wheel();
  if (void* library = dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD)) {
    // torch::autograd::get_current_graph_task_id()
    current_graph_task = reinterpret_cast<int (*)()>(
        dlsym(library, "_ZN5torch8autograd25get_current_graph_task_idEv"));
  }
}

bool torch_npu_is_mapped() { return find_wheel().begin != 0; }

bool is_in_torch_npu(const void* address) {
  return reinterpret_cast<uintptr_t>(address) - wheel().begin < wheel().end - wheel().begin;
}

bool is_pytorch_path(std::string_view path) {
  for (const std::string_view package : {"/torch/", "/torch_npu/"}) {
    // A project of the user's may have such a folder too.
    for (size_t at = 0; (at = path.find(package, at)) != std::string_view::npos; ++at) {
      const std::string_view parent = path.substr(0, at);
      if (parent.ends_with("-packages") || (at > 0 && parent == wheel().packages)) return true;
    }
  }
  // conda-forge keeps PyTorch's libraries outside its package.
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return file.starts_with("libtorch") || file.starts_with("libc10");
}

int backward_pass_of_worker() {
  const int pass = current_graph_task != nullptr ? current_graph_task() : -1;
  if (pass < 0) return -1;
  thread_local const bool is_worker = is_autograd_thread();
  return is_worker ? pass : -1;
}

bool is_in_backward_pass(const Stack* stack) {
  if (current_graph_task != nullptr && current_graph_task() >= 0) return true;
  return stack != nullptr && std::ranges::any_of(stack->frames, [](const Frame* frame) {
           return frame->function == kRunsBackward;
         });
}

void turn_on_mstx_calls(const Settings& settings, std::string_view folder) {
  if (!torch_npu_is_mapped()) return;
  // With the task queue, a tensor's free is announced before the launches that use it are made.
  if (settings.check.enabled && variable("TASK_QUEUE_ENABLE") == "0")
    list_hook(folder, kMemoryHook);
  if (!settings.trace.empty()) list_hook(folder, kRangeHook);
}

void unlist_memory_hook() {
  std::vector<std::string_view> libraries = split(variable("LD_PRELOAD"), ':');
  if (std::erase_if(libraries, [](auto each) { return each.ends_with(kMemoryHook); }) == 0) return;
  const std::string rest = fmt::format("{}", fmt::join(libraries, ":"));
  rest.empty() ? unsetenv("LD_PRELOAD") : setenv("LD_PRELOAD", rest.c_str(), 1);
}

}  // namespace foothill::python
