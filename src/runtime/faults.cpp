#include "runtime/faults.h"

#include <array>
#include <cstdio>
#include <mutex>
#include <utility>

#include "acl/acl.h"
#include "base/fork.h"
#include "base/settings.h"

namespace foothill {
namespace {

constinit ForkSafe<std::mutex> faults_mutex;

// The latest faults that have a copy on each of several streams, and whether the program knows
// them.
class SharedFaults {
 public:
  void add(const Error& fault) {
    const std::lock_guard lock(faults_mutex);
    latest_[count_++ % latest_.size()] = {fault, false};
  }

  // Returns whether the program had been told of the fault before.
  bool mark_told(const Error& fault) {
    const std::lock_guard lock(faults_mutex);
    for (auto& [shared, is_told] : latest_) {
      // Copies of an exception share its text.
      if (shared && shared->what() == fault.what()) return std::exchange(is_told, true);
    }
    return false;
  }

 private:
  std::array<std::pair<std::optional<Error>, bool>, kMaxDevices> latest_{};
  size_t count_ = 0;
};

// A union's member is not destroyed at exit.
constinit union State {
  constexpr State() : faults() {}
  ~State() {}  // NOLINT(modernize-use-equals-default): that would delete it

  struct {
    SharedFaults shared;
    std::array<FaultSlot, kMaxDevices> kept;
  } faults;
} state;

}  // namespace

void prepare_for_faults() { faults_mutex.enrol(); }

bool FaultSlot::post(const Error& fault) {
  const std::lock_guard lock(faults_mutex);
  if (is_posted_.exchange(true)) return false;
  fault_ = fault;
  return true;
}

std::optional<Error> FaultSlot::peek() const {
  if (!is_posted_) return std::nullopt;
  const std::lock_guard lock(faults_mutex);
  return fault_;
}

std::optional<Error> FaultSlot::take() {
  if (!is_posted_) return std::nullopt;
  const std::lock_guard lock(faults_mutex);
  is_posted_ = false;
  return std::exchange(fault_, std::nullopt);
}

void keep_for_device(int device, const Error& fault) {
  FaultSlot& slot = state.faults.kept[device];
  if (slot.post(fault)) return;
  const std::optional<Error> first = slot.peek();
  if (!first || first->what() != fault.what()) drop_fault(fault);
}

std::optional<Error> take_kept_fault(int device) { return state.faults.kept[device].take(); }

void share_fault(const Error& fault) { state.faults.shared.add(fault); }

Error reported(const Error& fault) {
  state.faults.shared.mark_told(fault);
  return fault;
}

void drop_fault(const Error& fault) {
  // A forked child that never synchronises has lost nothing by not running its parent's work.
  if (fault.status() == ACL_ERROR_RT_DEVICE_TASK_ABORT || state.faults.shared.mark_told(fault))
    return;
  std::fprintf(stderr, "foothill: queued work failed with %d, and no call has reported it: %s\n",
               fault.status(), fault.what());
}

}  // namespace foothill
