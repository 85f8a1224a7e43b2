#include "collective/plugin.h"

#include <dlfcn.h>

#include "collective/faults.h"
#include "runtime/plugins.h"

namespace foothill::collective {
namespace {

// gloo::allreduce
constexpr const char* kAGlooSymbol = "_ZN4gloo9allreduceERKNS_16AllreduceOptionsE";

Connect& load() {
  // PyTorch exports another version of Gloo, to which ours must not bind. The sanitizers refuse
  // that way of loading, so it is used only when needed.
  const int binding = dlsym(RTLD_DEFAULT, kAGlooSymbol) != nullptr ? RTLD_DEEPBIND : 0;
  void* entry = find_in_plugin("libfoothill_gloo.so", kConnectSymbol, binding);
  if (entry == nullptr) {
    fail(kUnavailable,
         "collectives need Gloo, and Foothill's plug-in for it cannot be loaded ({}); install Gloo "
         "(Debian's libgloo-dev), and build Foothill again",
         dlerror());
  }
  return *reinterpret_cast<Connect*>(entry);
}

}  // namespace

Connect& gloo_plugin() {
  static Connect& connect = load();
  return connect;
}

}  // namespace foothill::collective
