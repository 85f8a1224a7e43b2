#pragma once

#include <memory>
#include <vector>

#include "runtime/stream.h"

namespace foothill {

// Stands for its latest record. Whoever has used an earlier one keeps that.
class Event {
 public:
  void record(const Stream& stream);
  void reset();

  // Null if there is none.
  std::shared_ptr<Fence> latest_record();

  // Whether there is a record, and it has been reached.
  bool is_complete();

  // Throws on a timeout, and if the caller is what the record is waiting for.
  void synchronize(const Deadline& deadline);

  void hold(const Stream& stream);
  bool holds_a_stream();

 private:
  friend aclrtEvent create_event();

  void forget_reached();

  aclrtEvent handle_ = nullptr;
  const Queue* recorder_ = nullptr;
  std::shared_ptr<Fence> record_;
  std::vector<std::shared_ptr<Fence>> awaited_;
};

aclrtEvent create_event();
void destroy_event(aclrtEvent event);
std::shared_ptr<Event> find_event(const char* argument, aclrtEvent event);

}  // namespace foothill
