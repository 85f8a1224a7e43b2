// LAPACK is linked in, and does its large real products with Foothill's kernels. So it has no
// threads of its own, and its results do not depend on their number.
#pragma once

#include "backend/cpu/machine.h"

namespace foothill::cpu {

// While one lives, the calling thread's LAPACK runs on this machine.
class BlasMachine {
 public:
  explicit BlasMachine(const Machine& machine);
  ~BlasMachine();
  BlasMachine(const BlasMachine&) = delete;
  BlasMachine& operator=(const BlasMachine&) = delete;
};

}  // namespace foothill::cpu
