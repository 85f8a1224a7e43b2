// Keys with values in scratch memory, and CUB's stable radix sort of them.
#pragma once

#include <cstdint>

#include "backend/cuda/machine.h"

namespace foothill::cuda {

// Key is uint32_t or uint64_t, and holds the count.
template <class Key>
class Pairs {
 public:
  Pairs(const Machine& machine, int64_t count);

  // A sort may change these addresses.
  Key* keys() const { return keys_; }
  Key* values() const { return values_; }

  // For keys of at most `largest`.
  void sort(Key largest);

 private:
  const Machine& machine_;
  int64_t count_;
  Scratch memory_;
  Key* keys_;
  Key* values_;
  Key* spare_keys_;
  Key* spare_values_;
};

extern template class Pairs<uint32_t>;
extern template class Pairs<uint64_t>;

}  // namespace foothill::cuda
