// The one place above the back ends that and the observers that knows which there are.
#include "runtime/backend_choice.h"

#include <dlfcn.h>

#include <filesystem>

#include "backend/cpu/cpu_backend.h"
#include "base/settings.h"
#include "check/checker.h"
#include "plan/observer.h"
#include "trace/tracer.h"

namespace foothill {
namespace {

// Found while the library loads: the loader's path may be relative, and programs change directory.
// Never destroyed, since exit handlers may be the first to use the runtime.
const std::filesystem::path& own_folder = *new std::filesystem::path([] {
  Dl_info self{};
  dladdr(reinterpret_cast<const void*>(&backend), &self);
  std::error_code ignored;
  return std::filesystem::canonical(self.dli_fname, ignored).parent_path();
}());

Backend& open_cuda(Backend& host) {
  const std::string path = own_folder / "libfoothill_cuda.so";
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, kOpenBackendSymbol) : nullptr;
  if (entry == nullptr) {
    fail(ACL_ERROR_RT_NO_DEVICE,
         "FOOTHILL_DEVICE is cuda, but the CUDA plug-in cannot be loaded ({}); build Foothill "
         "where nvcc 12 or later is on the PATH, or set FOOTHILL_DEVICE to cpu",
         dlerror());
  }
  return *reinterpret_cast<OpenBackend*>(entry)(settings(), host);
}

Backend& choose_backend() {
  Backend& host = cpu::cpu_backend(settings());
  Backend* chosen = settings().device_kind == DeviceKind::kCuda ? &open_cuda(host) : &host;
  // Once, and first: this is tried again if the checker refuses its settings.
  static Observer* const tracer =
      settings().trace.empty() ? nullptr : &trace::start_tracer(settings(), *chosen);
  std::vector<Observer*> observers;
  if (settings().check.enabled) {
    const check::Installation checker = check::start_checker(settings(), *chosen);
    chosen = &checker.backend;
    observers.push_back(&checker.observer);
  }
  if (tracer != nullptr) observers.push_back(tracer);
  install_observers(observers);
  return *chosen;
}

}  // namespace

Backend& backend() {
  static Backend& chosen = choose_backend();
  return chosen;
}

}  // namespace foothill
