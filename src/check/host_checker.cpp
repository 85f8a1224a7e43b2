#include "check/host_checker.h"

#include <fmt/format.h>

#include <thread>

#include "check/memory/pages.h"
#include "check/rules/stray_access.h"

namespace foothill::check {
namespace {

// A signal handler may call write while its thread holds what the lock's owner is waiting for.
bool try_lock_patiently(Lock& lock) {
  constexpr int kAttempts = 200;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    if (lock.try_lock()) return true;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  return false;
}

bool is_live_pinned(const Block& block, int64_t address) {
  return block.is_pinned() && !block.freer && block.pages().contains(address);
}

}  // namespace

bool HostChecker::is_guarded(int64_t address) {
  const Block* block = rule_state_.blocks.around(address);
  return block != nullptr && block->kind != Block::Kind::kPlain;
}

bool HostChecker::owns_address(int64_t address) {
  if (lock_.is_held_by_this_thread()) return false;
  const std::lock_guard guard(lock_);
  return is_guarded(address);
}

bool HostChecker::handle_fault(int64_t address, const Stack& stack) {
  const std::lock_guard guard(lock_);
  Block* block = rule_state_.blocks.around(address);
  if (block == nullptr) return false;
  const Caller host = rule_state_.sites.host_at(stack);
  if (is_live_pinned(*block, address)) {
    races_.check_host_use({address, address + 1}, HostUse::kFault, host);
    // Whoever closed the page, the access must not fault for ever.
    const int64_t page = address / page_size() * page_size();
    protect_pages({page, page + page_size()}, Permission::kReadWrite);
    return true;
  }
  report_stray_access(rule_state_, *block, address, host);
  return host_copies_.map_copy(*block, address);
}

bool HostChecker::begin_system_call(Range bytes, bool is_written, const char* function) {
  if (is_in_call || lock_.is_held_by_this_thread() || !try_lock_patiently(lock_)) return false;
  const bool is_ours = is_guarded(bytes.begin);
  lock_.unlock();
  if (!is_ours) return false;

  const Stack stack = own_stack();
  const std::string action = fmt::format(
      fmt::runtime(is_written ? "fills the memory with {}" : "passes the memory to {}"), function);
  const std::lock_guard guard(lock_);
  Block* block = rule_state_.blocks.around(bytes.begin);
  if (block == nullptr) return false;
  const Caller host = rule_state_.sites.host_at(stack);
  int64_t stray = bytes.begin;
  if (is_live_pinned(*block, bytes.begin)) {
    races_.check_host_use(bytes, is_written ? HostUse::kWrite : HostUse::kRead, host,
                          action.c_str());
    stray = block->pages().end;
  }
  const int64_t end = std::min(bytes.end, block->territory.end);
  // A short read never gets to the end of the size that it was offered.
  if (stray < end && !(is_written && stray > bytes.begin)) {
    report_stray_access(rule_state_, *block, stray, host, action.c_str());
    for (int64_t page = stray / page_size() * page_size(); page < end; page += page_size()) {
      host_copies_.map_copy(*block, page);
    }
  }
  races_.guard().begin_system_call(bytes);
  return true;
}

void HostChecker::end_system_call(Range bytes) {
  const std::lock_guard guard(lock_);
  races_.guard().end_system_call(bytes);
}

void HostChecker::close_opened_memory() {
  if (!host_copies_.any() && !races_.guard().has_relaxed()) return;
  const std::lock_guard guard(lock_);
  host_copies_.write_back_all();
  races_.guard().tighten();
}

}  // namespace foothill::check
