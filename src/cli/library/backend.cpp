#include "cli/library/backend.h"

#include "runtime/backend_choice.h"

namespace foothill {

Backend& shared_backend() { return backend(); }

}  // namespace foothill
