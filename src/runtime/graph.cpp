#include "runtime/graph.h"

#include "base/handle_table.h"
#include "runtime/address_space.h"
#include "runtime/backend_choice.h"
#include "runtime/device_memory.h"
#include "runtime/exchange.h"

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

void Graph::use(const Span& span) {
  if (span.bytes.empty() || kept_.add(span.argument, span.pointer, span.bytes)) return;
  if (check_mapped(span.argument, span.pointer, span.bytes, ACL_ERROR_INVALID_PARAM)) {
    mapped_.push_back(span);
  }
}

void Graph::append(Recording::Item item, FunctionRef<Detail()> describe) {
  const size_t node = recording_->items.size();
  if (is_observed()) {
    details_.resize(node + 1);
    details_[node] = describe();
  }
  recording_->items.push_back(std::move(item));
  notify(&Observer::node_captured, handle_, node);
}

void Graph::require_finished() const {
  if (is_finished_) return;
  fail(ACL_ERROR_RT_MODEL_CAPTURED,
       "modelRI is still being captured; call aclmdlRICaptureEnd first");
}

void Graph::require_mapped() {
  const uint64_t now = unmapping_count();
  if (checked_at_ == now) return;
  for (const Span& span : mapped_) {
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
  if (!is_observed()) return stream.queue().replay(recording_);
  for (size_t node = 0; node < recording_->items.size(); ++node) {
    notify(&Observer::node_replay_began, handle_, node);
    try {
      replay_observed(stream, node);
    } catch (...) {
      notify(&Observer::node_replay_ended);
      throw;
    }
    notify(&Observer::node_replay_ended);
  }
}

void Graph::replay_observed(const Stream& stream, size_t node) const {
  const Recording::Item& item = recording_->items[node];
  const Detail& detail = details_[node];
  const auto give = [&] { enqueue(stream.queue(), item); };
  if (const auto* launch = std::get_if<Recording::Launch>(&item)) {
    submit(stream.info(),
           work::Launch{detail.unrewritten ? *detail.unrewritten : launch->plan, launch->plan,
                        detail.arguments, launch->addresses, detail.workspace},
           give);
  } else if (const auto* copy = std::get_if<Recording::Copy>(&item)) {
    submit(stream.info(), work::Copy{copy->transfer, detail.copy_kind, copy->snapshot != nullptr},
           give);
  } else {
    submit(stream.info(), std::get<Fill>(item), give);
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
  }
  reclaim_memory(patience_of_free());
}

}  // namespace foothill
