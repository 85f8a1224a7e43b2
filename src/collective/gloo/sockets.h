// Gloo's sockets, which it does not show. They are found by the addresses of their two ends.
#pragma once

#include <gloo/context.h>
#include <sys/types.h>

#include <vector>

#include "collective/mesh.h"

namespace foothill::collective {

// Gloo may close the descriptor at any time, and its number may then be another file's.
class BorrowedSocket {
 public:
  // One that was not found, and never seems closed.
  BorrowedSocket() = default;
  explicit BorrowedSocket(int descriptor);

  bool is_closed() const;
  // In the child of a fork. The other side sees no end while any process has the socket open.
  void disown() const;

 private:
  int descriptor_ = -1;
  ino_t inode_ = 0;
};

// One for each rank, and all are made to close on exec. Every rank has to call this.
std::vector<BorrowedSocket> find_sockets(gloo::Context& context, Store& store);

}  // namespace foothill::collective
