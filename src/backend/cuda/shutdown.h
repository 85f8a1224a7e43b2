// CUDA shuts down in an exit handler, before the program's older handlers, its static destructors
// and the observers run. A younger handler of ours first finishes what is queued, keeps what may
// still be asked for, and ends all calls of CUDA.
#pragma once

#include <memory>
#include <new>

#include "base/deadline.h"

namespace foothill::cuda {

// While this lives, the thread may call CUDA, and has a GPU as its current one.
class Use {
 public:
  // Throws if the process is ending.
  explicit Use(int gpu);
  // For waits and releases, which have nothing left to do then. It converts to false.
  Use(int gpu, std::nothrow_t /*tag*/);
  // For calls that concern no GPU in particular. Left to itself, CUDA would start on its first one,
  // which the program may not be using.
  static int any_gpu();
  static void prefer(int gpu);

  ~Use();
  Use(const Use&) = delete;
  Use& operator=(const Use&) = delete;

  explicit operator bool() const { return is_open_; }

 private:
  bool enter();
  void leave() const;

  int outer_gpu_;
  bool is_open_;
};

// Something that the exit handler has to see to, for as long as it is enrolled.
class Parked {
 public:
  // Hands CUDA the work that is still waiting on the host.
  virtual void finish(const Deadline& /*deadline*/) {}
  // The last chance to call CUDA.
  virtual void park() = 0;

 protected:
  ~Parked() = default;
};

// Makes the handler run before those that a library has just registered for its own shutdown.
void renew_exit_handler();

void enrol_for_exit(Parked* object, std::weak_ptr<Parked> owner);
void withdraw_from_exit(Parked* object);

}  // namespace foothill::cuda
