// The one place above the back ends that knows which there are.
#include "runtime/backend_choice.h"

#include "backend/cpu/cpu_backend.h"
#include "base/settings.h"

namespace foothill {

Backend& backend() {
  static Backend& chosen = cpu::cpu_backend(settings());
  return chosen;
}

}  // namespace foothill
