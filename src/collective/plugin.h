#pragma once

#include "collective/mesh.h"

namespace foothill::collective {

// Loads Gloo, or says what is missing.
Connect& gloo_plugin();

}  // namespace foothill::collective
