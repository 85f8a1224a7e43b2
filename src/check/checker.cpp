#include "check/checker.h"

#include <fmt/format.h>

#include <unordered_map>

#include "base/fork.h"
#include "base/handle_table.h"
#include "check/chip/chip_checker.h"
#include "check/host_checker.h"
#include "check/memory/imports.h"
#include "check/memory/masking_backend.h"
#include "check/rules/lifetimes.h"
#include "check/rules/mismatches.h"
#include "check/rules/refusals.h"
#include "check/rules/regions.h"
#include "check/rules/workspaces.h"
#include "check/work_checker.h"
#include "python/executor_stacks.h"

namespace foothill::check {
namespace {

// What the thread's wait will have made known. A plain pointer, since calls are made while a
// thread's objects are being destroyed.
thread_local VectorClock* promise = nullptr;

// For every library that has been loaded since the last time. Takes the loader's lock, so call it
// without the checker's.
void intercept_imports() {
  redirect_new_imports([](std::string_view function) {
    void* interceptor = system_call_interceptor(function);
    return interceptor != nullptr ? interceptor : warning_interceptor(function);
  });
}

// Passes what happens on to the rules.
class Checker final : public Observer {
 public:
  Checker(const Settings& settings, Backend& inner)
      : rule_state_(settings.check),
        backend_(make_masking_backend(inner, settings.device_kind == DeviceKind::kCpu,
                                      rule_state_.blocks, lock_)),
        work_(settings, rule_state_, lock_, *backend_),
        host_(rule_state_, lock_, work_.races, inner),
        chip_(settings, rule_state_, lock_) {}

  HostChecker& host() { return host_; }
  ChipChecker& chip() { return chip_; }
  Backend& backend() { return *backend_; }

  void call_began(const ApiCall& /*call*/) override {
    unblock_faults_once();
    Sites::forget_call();
    host_.close_opened_memory();
  }
  // What the program has read of device memory may be out of date after a wait.
  void call_ended(const ApiCall& call) override {
    python::ExecutorStacks::end_call();
    call_began(call);
  }

  void call_failed(const ApiCall& call, const Error& error) override {
    const std::lock_guard guard(lock_);
    report_refusal(rule_state_, lifetimes_, call, error);
    chip_.check_failure(call, error.misuse());
  }
  void call_judged(const chips::Call& call, const chips::Ruling& ruling) override {
    const std::lock_guard guard(lock_);
    chip_.check_call(call, ruling);
  }

  void executor_launched(const void* executor) override { executor_stacks_.launch(executor); }
  void handle_created(const void* handle) override {
    executor_stacks_.add(handle);
    const std::lock_guard guard(lock_);
    lifetimes_.begin(handle);
    if (kind_of(handle) == HandleKind::kPhysicalMemory) unmapped_contents_[handle] = std::nullopt;
  }
  void handle_destroyed(const void* handle) override {
    executor_stacks_.remove(handle);
    const std::lock_guard guard(lock_);
    lifetimes_.end(handle);
    if (kind_of(handle) == HandleKind::kEvent) work_.order.forget_event(handle);
    if (kind_of(handle) == HandleKind::kPhysicalMemory) unmapped_contents_.erase(handle);
    captured_calls_.erase(handle);
  }
  void handle_destroyed_again(const void* handle) override {
    const std::lock_guard guard(lock_);
    lifetimes_.report_stale(handle,
                            fmt::format("a member of the list ({}) was already destroyed", handle));
  }

  void runtime_initialised() override {
    const std::lock_guard guard(lock_);
    work_.contexts.initialise();
  }
  void runtime_finalised() override {
    const std::lock_guard guard(lock_);
    work_.contexts.finalise();
  }
  void context_created(const void* context, int device) override {
    const std::lock_guard guard(lock_);
    work_.contexts.create(context, device);
  }
  void context_destroyed(const void* context) override {
    const std::lock_guard guard(lock_);
    work_.contexts.destroy(context);
  }
  void device_set(int device) override {
    const std::lock_guard guard(lock_);
    work_.contexts.set(device);
  }
  void device_reset(int device, bool forced) override {
    const std::lock_guard guard(lock_);
    work_.contexts.reset(device, forced);
  }
  void context_needed(std::optional<int> current, const StreamInfo* stream) override {
    if (stream != nullptr) Sites::note_stream(*stream);
    const std::lock_guard guard(lock_);
    work_.contexts.check_use(current, stream);
  }

  void stream_joined(const StreamInfo& stream, const void* context) override {
    const std::lock_guard guard(lock_);
    work_.contexts.join(stream, context);
  }
  void stream_left(uint64_t name) override {
    const std::lock_guard guard(lock_);
    work_.contexts.leave(name);
  }
  void stream_destroyed(const StreamInfo& stream) override {
    const std::lock_guard guard(lock_);
    work_.order.close(stream);
    work_.suspects.acquit(stream);
  }

  void allocated(const Allocation& allocation) override {
    intercept_imports();
    const std::lock_guard guard(lock_);
    Block& block = *rule_state_.blocks.around(address_of(allocation.data));
    Blocks::trim(block, allocation.size);
    reclaim_faults();
    block.allocator = rule_state_.sites.caller();
    work_.contexts.add(block);
  }
  void freed(const Allocation& allocation) override {
    const std::lock_guard guard(lock_);
    Block& block = *rule_state_.blocks.around(address_of(allocation.data));
    work_.contexts.check_use(block);
    work_.races.check_free(block);
    block.freer = rule_state_.sites.caller();
  }

  void memory_requested(int device, int64_t size, int64_t total, bool is_granted) override {
    const std::lock_guard guard(lock_);
    chip_.notes.add_memory_request(device, size, total, is_granted);
  }

  void reserved(const Allocation& addresses) override {
    const std::lock_guard guard(lock_);
    Block& block = *rule_state_.blocks.around(address_of(addresses.data));
    Blocks::trim(block, addresses.size);
    reclaim_faults();
    block.allocator = rule_state_.sites.caller();
  }
  void unreserved(const Allocation& addresses) override {
    const std::lock_guard guard(lock_);
    rule_state_.blocks.around(address_of(addresses.data))->freer = rule_state_.sites.caller();
  }
  void mapped(const Allocation& mapping, const void* physical) override {
    const Range bytes = shifted({0, mapping.size}, address_of(mapping.data));
    const std::lock_guard guard(lock_);
    Block& block = *rule_state_.blocks.around(bytes);
    const Range part = shifted(bytes, -block.bytes.begin);
    block.written.grow_to(part.end);
    block.mappings.add(bytes);
    const auto kept = unmapped_contents_.find(physical);
    if (kept != unmapped_contents_.end() && kept->second) {
      block.written.copy(part, *kept->second, 0);
    } else {
      block.written.spoil(part);
    }
    block.backing.device = mapping.device;
    work_.contexts.add(block);
  }
  void unmapped(const Allocation& mapping, const void* physical) override {
    const Range bytes = shifted({0, mapping.size}, address_of(mapping.data));
    const std::lock_guard guard(lock_);
    Block& block = *rule_state_.blocks.around(bytes);
    work_.contexts.check_use(block);
    work_.races.check_unused(bytes, "unmaps memory");
    block.mappings.remove(bytes, rule_state_.sites.caller());
    const auto kept = unmapped_contents_.find(physical);
    if (kept == unmapped_contents_.end()) return;
    kept->second.emplace(mapping.size)
        .copy({0, mapping.size}, block.written, bytes.begin - block.bytes.begin);
  }

  void memory_shared(const void* address) override {
    const std::lock_guard guard(lock_);
    rule_state_.blocks.around(address_of(address))->is_shared = true;
  }
  void host_registered(const void* start, int64_t size) override {
    const std::lock_guard guard(lock_);
    rule_state_.blocks.register_host(shifted({0, size}, address_of(start)));
  }
  void host_unregistered(const void* start) override {
    const std::lock_guard guard(lock_);
    rule_state_.blocks.unregister_host(address_of(start));
  }

  void region_registered(const void* start, uint64_t size) override {
    const std::lock_guard guard(lock_);
    const auto limited = static_cast<int64_t>(std::min<uint64_t>(size, kMaxSpanBytes));
    // A postponed verdict on the memory's earlier owner must not be given on this one.
    register_region(rule_state_, shifted({0, limited}, address_of(start)),
                    !work_.postponed.is_empty(), captures_ > 0);
  }
  void region_unregistered(const void* start) override {
    const std::lock_guard guard(lock_);
    unregister_region(rule_state_, address_of(start), work_.order.latest_tick());
  }

  void capture_began() override { ++captures_; }
  void capture_ended() override { --captures_; }
  void node_captured(const void* graph, size_t node) override {
    const std::lock_guard guard(lock_);
    std::vector<Caller>& calls = captured_calls_[graph];
    calls.resize(std::max(calls.size(), node + 1));
    calls[node] = rule_state_.sites.caller();
  }
  void node_replay_began(const void* graph, size_t node) override {
    const std::lock_guard guard(lock_);
    const auto calls = captured_calls_.find(graph);
    const bool is_known = calls != captured_calls_.end() && node < calls->second.size();
    Sites::begin_replay(is_known ? calls->second[node] : Caller());
  }
  void node_replay_ended() override { Sites::end_replay(); }

  uint64_t workspace_wanted(const Plan& plan) override {
    return work_.demands_workspaces ? workspace_size(plan) : 0;
  }

  std::shared_ptr<Witness> call_witness() override { return witness_of_call(rule_state_, lock_); }

  void before_work(const StreamInfo* stream, const Work& work) override {
    if (stream != nullptr && std::holds_alternative<work::Copy>(work)) intercept_imports();
    work_.check(stream, work);
  }
  void after_work(const StreamInfo* stream, const Work& work, bool accepted) override {
    work_.check_results(stream, accepted);
    const auto* callback = std::get_if<work::Callback>(&work);
    if (callback != nullptr && !accepted) callback_ended(*callback);
    // After the copy, since a value write may come while it is under way.
    const auto* copy = std::get_if<work::Copy>(&work);
    if (copy == nullptr || stream != nullptr) return;
    const std::lock_guard guard(lock_);
    const Range source = shifted({0, copy->transfer.width}, address_of(copy->transfer.source));
    if (work_.order.read_words(source)) work_.races.update();
  }

  void callback_began(const work::Callback& callback) override {
    change_order([&](Order& order) { order.begin_callback(callback); });
  }
  void callback_ended(const work::Callback& callback) override {
    change_order([&](Order& order) {
      if (callback.kind == work::Callback::Kind::kValueWait) {
        const Range word = shifted({0, sizeof(uint64_t)}, address_of(callback.word));
        for (const size_t lane : work_.races.lanes_that_write(word)) order.release(callback, lane);
      }
      order.end_callback(callback);
      work_.postponed.resume();
    });
  }

  void wait_began(const Wait& wait) override {
    const std::lock_guard guard(lock_);
    promise = new VectorClock(work_.order.promise_of(wait));
  }
  void wait_ended(const Wait& /*wait*/, bool finished) override {
    const std::unique_ptr<VectorClock> kept(std::exchange(promise, nullptr));
    if (finished && kept) change_order([&](Order& order) { order.learn(*kept); });
  }

  void fault_taken(const StreamInfo& stream, const Error& fault) override {
    const std::lock_guard guard(lock_);
    if (const auto finding = work_.suspects.blame(stream, fault)) rule_state_.report(*finding);
    work_.suspects.acquit(stream);
  }
  void found_no_fault(const StreamInfo& stream) override {
    const std::lock_guard guard(lock_);
    work_.suspects.acquit(stream);
  }

  void process_ending(int* status) override {
    *status = rule_state_.reporter.exit_status(*status);
    // A signal handler has called exit, perhaps from the checker's own handler of SIGSEGV.
    if (is_in_call || lock_.is_held_by_this_thread()) return;
    Reporter::note_unchecked(work_.await_inspections());
    const std::lock_guard guard(lock_);
    lifetimes_.report_leaks();
    chip_.notes.note_exact_peaks();
    rule_state_.reporter.write_summary();
    *status = rule_state_.reporter.exit_status(*status);
  }

  void hand_over_findings() {
    work_.await_inspections();
    const std::lock_guard guard(lock_);
    rule_state_.reporter.hand_over();
  }

  void mute(bool is_muted) { rule_state_.reporter.mute(is_muted); }

  // For base/fork.h.
  bool try_lock() { return lock_.try_lock(); }
  void prepare_to_fork() { rule_state_.blocks.prepare_to_fork(); }
  void restart_in_child() {
    rule_state_.reporter.restart_in_child();
    rule_state_.blocks.restart_in_child();
    lifetimes_.restart_in_child();
    work_.restart_in_child();
  }
  void unlock() {
    rule_state_.blocks.finish_fork();
    lock_.unlock();
  }

 private:
  template <class Change>
  void change_order(const Change& change) {
    const std::lock_guard guard(lock_);
    change(work_.order);
    work_.races.update();
    host_.write_back_copies();
  }

  Lock lock_;  // Of all the state. Nothing waits for a stream while it is held.
  RuleState rule_state_;
  std::unique_ptr<Backend> backend_;
  WorkChecker work_;
  HostChecker host_;
  ChipChecker chip_;
  Lifetimes lifetimes_{rule_state_};
  python::ExecutorStacks executor_stacks_;
  // What was written of each physical memory when it was last unmapped.
  std::unordered_map<const void*, std::optional<WrittenBytes>> unmapped_contents_;
  std::unordered_map<const void*, std::vector<Caller>> captured_calls_;  // By graph and node.
  std::atomic<int> captures_{0};                                         // Those in progress.
};

constinit std::atomic<Checker*> started{nullptr};

}  // namespace

// The pytest plug-in calls this after each test, and then reads the test's findings from the JSON
// file. So it first writes those that wait for queued work.
extern "C" [[gnu::visibility("default")]] void foothill_hand_over_findings() {
  if (Checker* checker = started) checker->hand_over_findings();
}

// For a traceback, pytest prints the tensors among the arguments, even unwritten ones.
extern "C" [[gnu::visibility("default")]] void foothill_mute_findings(int is_muted) {
  if (Checker* checker = started) checker->mute(is_muted != 0);
}

Installation start_checker(const Settings& settings, Backend& backend) {
  Checker& checker = *new Checker(settings, backend);
  enrol_for_fork(checker);
  install_fault_handler(checker.host());
  listen_to_system_calls(checker.host());
  listen_to_warnings(checker.chip());
  intercept_imports();
  started = &checker;
  return {checker.backend(), checker};
}

}  // namespace foothill::check
