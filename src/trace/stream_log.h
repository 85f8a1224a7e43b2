#pragma once

#include <deque>
#include <memory>

#include "trace/labels.h"
#include "trace/totals.h"

namespace foothill::trace {

// Times a stream's work by a fence before and one after each item, which suits any back end.
class StreamLog {
 public:
  struct Item {
    Label label;
    uint64_t arrow;
    Time launched;
    std::shared_ptr<Fence> before;
    std::shared_ptr<Fence> after;
    std::optional<Annotation> annotation = std::nullopt;  // In place of work.
  };

  StreamLog(const StreamInfo& stream, std::string name);

  Track track() const { return track_; }
  const std::string& name() const { return name_; }
  size_t unfinished() const { return pending_.size(); }

  void add(Item item) { pending_.push_back(std::move(item)); }
  void forget_pending() { pending_.clear(); }

  // Reports the items that have finished.
  void collect(Events& events, Totals& totals);

 private:
  Track track_;
  std::string name_;
  std::deque<Item> pending_;
  Time free_since_ = 0;
};

}  // namespace foothill::trace
