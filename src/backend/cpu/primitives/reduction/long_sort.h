#pragma once

#include "backend/cpu/machine.h"

namespace foothill::cpu {

// Sort for one row, on all threads and with hardly any memory but the outputs. T is int64_t or
// double. The values may be null.
template <class T>
void sort_long_row(const Machine& machine, const T* in, int64_t length, bool descending,
                   int64_t* positions, T* values);

}  // namespace foothill::cpu
