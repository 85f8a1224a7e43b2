#include "runtime/graph.h"

#include "base/handle_table.h"
#include "runtime/address_space.h"
#include "runtime/backend_choice.h"
#include "runtime/device_memory.h"
#include "runtime/patience.h"
#include "runtime/task_group.h"

namespace foothill {
namespace {

constinit HandleTable<std::shared_ptr<Graph>, HandleKind::kGraph> graphs;

aclError status_for(aclmdlRI graph) {
  return graph == nullptr ? ACL_ERROR_INVALID_PARAM : ACL_ERROR_RT_INVALID_HANDLE;
}

Range span_of(const Transfer& transfer, int64_t pitch) {
  return {0, (transfer.rows - 1) * pitch + transfer.width};
}

Recording::Copy from_snapshot(const Transfer& transfer) {
  const auto snapshot = std::make_shared<std::vector<std::byte>>(transfer.bytes());
  const work::Copy packing{transfer.packing_into(snapshot->data()), ACL_MEMCPY_DEFAULT, true};
  submit(nullptr, packing, [&] { backend().copy(packing.transfer); });
  return {transfer.unpacking_from(snapshot->data()), snapshot};
}

}  // namespace

void Graph::add(const work::Launch& launch) {
  for (const Argument& argument : launch.arguments) {
    use({launch.plan.name, argument.name, argument.address, argument.bytes});
  }
  append(Recording::Launch{launch.queued, launch.addresses}, [&] {
    return Detail{&launch.plan != &launch.queued ? std::optional(launch.plan) : std::nullopt,
                  launch.arguments, launch.workspace};
  });
}

void Graph::add(const work::Copy& copy) {
  const Transfer& transfer = copy.transfer;
  use({"copy", "dst", transfer.target, span_of(transfer, transfer.target_pitch)});
  use({"copy", "src", transfer.source, span_of(transfer, transfer.source_pitch)});
  append(copy.pageable_source ? from_snapshot(transfer) : Recording::Copy{transfer, nullptr}, [&] {
    return Detail{std::nullopt, {}, {}, copy.kind};
  });
}

void Graph::add(const Fill& fill) {
  use({"fill", "devPtr", fill.target, {0, fill.size}});
  append(fill, [] { return Detail(); });
}

void Graph::add(const HostTask& task) {
  for (const UsedMemory& memory : task.memory) use(memory);
  segments_.emplace_back();
  Segment& ended = segments_[segments_.size() - 2];
  ended.queue_task = task.queue;
  ended.node_of_task = announce_node();
}

void Graph::use(const UsedMemory& span) {
  if (span.bytes.empty() || kept_.add(span.argument, span.pointer, span.bytes)) return;
  if (check_mapped(span.argument, span.pointer, span.bytes, ACL_ERROR_INVALID_PARAM)) {
    mapped_.push_back(span);
  }
}

size_t Graph::announce_node() {
  notify(&Observer::node_captured, handle_, node_count_);
  return node_count_++;
}

void Graph::append(Recording::Item item, FunctionRef<Detail()> describe) {
  Segment& segment = segments_.back();
  // Even if nobody observes now, since the profiler may see a replay.
  segment.details.resize(segment.recording->items.size() + 1);
  segment.details.back() = describe();
  segment.details.back().node = node_count_;
  segment.recording->items.push_back(std::move(item));
  announce_node();
}

std::vector<std::string_view> Graph::work_names() const {
  std::vector<std::string_view> names;
  for (const Segment& segment : segments_) {
    for (const Recording::Item& item : segment.recording->items) {
      const auto* launch = std::get_if<Recording::Launch>(&item);
      names.emplace_back(launch != nullptr                    ? launch->plan.name
                         : std::holds_alternative<Fill>(item) ? "a fill"
                                                              : "a copy");
    }
  }
  return names;
}

void Graph::require_finished() const {
  if (is_finished_) return;
  fail(ACL_ERROR_RT_MODEL_CAPTURED,
       "modelRI is still being captured; call aclmdlRICaptureEnd first");
}

void Graph::require_mapped() {
  const uint64_t now = unmapping_count();
  if (checked_at_ == now) return;
  for (const UsedMemory& span : mapped_) {
    const std::string name = fmt::format("{} of the captured {}", span.argument, span.work);
    if (!check_mapped(name.c_str(), span.pointer, span.bytes, ACL_ERROR_INVALID_PARAM)) {
      fail({Misuse::Kind::kFreedMemory, span.pointer, span.bytes.begin, span.bytes.end},
           ACL_ERROR_INVALID_PARAM,
           "{} ({}) is in a reservation that was released; capture the graph again", name,
           span.pointer);
    }
  }
  checked_at_ = now;
}

void Graph::replay(const Stream& stream) {
  require_finished();
  if (stream.device() != device_) {
    fail(
        ACL_ERROR_RT_STREAM_MODEL,
        "stream belongs to device {}, but modelRI was captured on device {}; pass a stream of that",
        stream.device(), device_);
  }
  require_mapped();
  for (const Segment& segment : segments_) {
    if (is_observed()) {
      submit_each(segment, stream.info(), [&](const auto& item) { enqueue(stream.queue(), item); });
    } else if (!segment.recording->items.empty()) {
      stream.queue().replay(segment.recording);
    }
    if (segment.queue_task) as_node(segment.node_of_task, [&] { segment.queue_task(stream); });
  }
}

void Graph::run_now(Queue& queue) {
  require_mapped();
  const auto run = [&](const Recording::Item& item) {
    enqueue(queue, item);
    queue.drain(kNoDeadline);
  };
  if (is_observed()) {
    submit_each(segments_.front(), nullptr, run);
  } else {
    std::ranges::for_each(segments_.front().recording->items, run);
  }
  if (const std::optional<Error> fault = queue.take_fault()) throw Error(*fault);
}

void Graph::as_node(size_t node, FunctionRef<void()> replay) const {
  notify(&Observer::node_replay_began, handle_, node);
  try {
    replay();
  } catch (...) {
    notify(&Observer::node_replay_ended);
    throw;
  }
  notify(&Observer::node_replay_ended);
}

void Graph::submit_each(const Segment& segment, const StreamInfo* stream,
                        FunctionRef<void(const Recording::Item&)> give) const {
  for (size_t i = 0; i < segment.recording->items.size(); ++i) {
    const Recording::Item& item = segment.recording->items[i];
    const Detail& detail = segment.details[i];
    const auto submit_as = [&](const auto& work) {
      as_node(detail.node, [&] { submit(stream, work, [&] { give(item); }); });
    };
    if (const auto* launch = std::get_if<Recording::Launch>(&item)) {
      submit_as(work::Launch{detail.unrewritten ? *detail.unrewritten : launch->plan, launch->plan,
                             detail.arguments, launch->addresses, detail.workspace});
    } else if (const auto* copy = std::get_if<Recording::Copy>(&item)) {
      submit_as(work::Copy{copy->transfer, detail.copy_kind, copy->snapshot != nullptr});
    } else {
      submit_as(std::get<Fill>(item));
    }
  }
}

std::shared_ptr<Graph> create_graph(int device) {
  auto graph = std::make_shared<Graph>(device);
  graph->handle_ = graphs.emplace(graph);
  return graph;
}

std::shared_ptr<Graph> find_graph(aclmdlRI graph) {
  return graphs.copy(graph, "modelRI", status_for(graph));
}

void destroy_graph(aclmdlRI graph) {
  {
    // So that the graph goes after the table is unlocked.
    const std::shared_ptr<Graph> last = find_graph(graph);
    last->require_finished();
    graphs.erase(graph, "modelRI", status_for(graph));
    std::ranges::for_each(last->task_groups_, destroy_task_group);
  }
  reclaim_memory(patience_of_free());
}

}  // namespace foothill
