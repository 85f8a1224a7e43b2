// The one place above the back ends and the observers that knows which there are.
#include "runtime/backend_choice.h"

#include <dlfcn.h>

#include "backend/cpu/cpu_backend.h"
#include "base/settings.h"
#include "check/checker.h"
#include "plan/observer.h"
#include "python/pytorch.h"
#include "python/stacks.h"
#include "runtime/plugins.h"
#include "trace/tracer.h"

namespace foothill {
namespace {

Backend& open_cuda(Backend& host) {
  void* entry = find_in_plugin("libfoothill_cuda.so", kOpenBackendSymbol);
  if (entry == nullptr) {
    fail(ACL_ERROR_RT_NO_DEVICE,
         "FOOTHILL_DEVICE is cuda, but the CUDA plug-in cannot be loaded ({}); build Foothill "
         "where nvcc 12 or later is on the PATH, or set FOOTHILL_DEVICE to cpu",
         dlerror());
  }
  return *reinterpret_cast<OpenBackend*>(entry)(settings(), host);
}

void turn_on_mstx_calls(const Settings& wanted) {
  python::turn_on_mstx_calls(wanted, (library_folder() / "hooks").native());
}

// A program may start a range before it first uses the runtime, and torch-npu looks only once.
[[gnu::constructor]] void turn_on_mstx_calls_early() try {
  if (std::getenv("FOOTHILL_TRACE") == nullptr) return;
  turn_on_mstx_calls(parse_settings([](const char* name) { return std::getenv(name); }));
} catch (const std::exception&) {
  return;  // The program's first call reports a bad setting.
}

// Those of the settings.
std::vector<Observer*>& lasting_observers() {
  static auto& observers = *new std::vector<Observer*>;
  return observers;
}

Observer* start_tracer(Backend& backend) {
  if (settings().trace.empty()) return nullptr;
  static trace::Recorder& tracer = trace::make_recorder(settings().device_kind, backend, true);
  tracer.open(settings().trace);
  return &tracer;
}

trace::Recorder& profiler() {
  static trace::Recorder& recorder = trace::make_recorder(settings().device_kind, backend(), false);
  return recorder;
}

Backend& choose_backend() {
  if (settings().check.enabled || !settings().trace.empty()) {
    python::prepare_stacks();
    turn_on_mstx_calls(settings());
  }
  Backend& host = cpu::cpu_backend(settings());
  Backend* chosen = settings().device_kind == DeviceKind::kCuda ? &open_cuda(host) : &host;
  // Once, and first: this is tried again if the checker refuses its settings.
  static Observer* const tracer = start_tracer(*chosen);
  std::vector<Observer*> observers;
  if (settings().check.enabled) {
    const check::Installation checker = check::start_checker(settings(), *chosen);
    chosen = &checker.backend;
    observers.push_back(&checker.observer);
  }
  if (tracer != nullptr) observers.push_back(tracer);
  install_observers(lasting_observers() = observers);
  return *chosen;
}

}  // namespace

Backend& backend() {
  static Backend& chosen = choose_backend();
  return chosen;
}

void start_recording(const std::filesystem::path& path) {
  profiler().open(path);
  std::vector<Observer*> observers = lasting_observers();
  observers.push_back(&profiler());
  install_observers(observers);
}

void stop_recording() {
  install_observers(lasting_observers());
  profiler().close();
}

}  // namespace foothill
