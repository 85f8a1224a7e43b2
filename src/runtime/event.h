#pragma once

#include <memory>
#include <vector>

#include "runtime/callbacks.h"
#include "runtime/capture.h"

namespace foothill {

// Stands for its latest record. Whoever has used an earlier one keeps that. A record in a
// capture orders work only within that capture, and is forgotten when it ends.
class Event {
 public:
  virtual ~Event() = default;

  virtual void record(const Stream& stream);
  virtual void reset(const Stream& stream);

  // Null if there is none. Throws if it is in a capture.
  std::shared_ptr<Fence> latest_record();

  // Whether there is a record, and it has been reached.
  virtual bool is_complete();

  // Throws on a timeout, and if the caller is what the record is waiting for.
  virtual void synchronize(const Deadline& deadline);

  virtual void hold(const Stream& stream);
  bool holds_a_stream();

 protected:
  [[noreturn]] static void refuse_late_event();

 private:
  friend aclrtEvent add_event(const std::shared_ptr<Event>& event);

  // Null unless the latest record is in a capture that goes on.
  std::shared_ptr<const CapturePoint> point_in_capture();
  void require_not_captured();
  void forget_reached();

  aclrtEvent handle_ = nullptr;
  const Queue* recorder_ = nullptr;
  std::shared_ptr<const FaultSlot> recorders_fault_;
  CallbackPoint callbacks_before_;
  std::shared_ptr<Fence> record_;
  std::shared_ptr<const CapturePoint> captured_;
  std::vector<std::shared_ptr<Fence>> awaited_;
};

aclrtEvent add_event(const std::shared_ptr<Event>& event);
void destroy_event(aclrtEvent event);
std::shared_ptr<Event> find_event(const char* argument, aclrtEvent event);

}  // namespace foothill
