// Independent multiply-adds in registers, on several threads. It is compiled for the CPU that runs
// it.
#include <sched.h>

#include <cstdint>
#include <thread>
#include <vector>

namespace {

#if defined(__AVX512F__)
constexpr int64_t kLanes = 16;
#elif defined(__AVX__)
constexpr int64_t kLanes = 8;
#else
constexpr int64_t kLanes = 4;
#endif
// At least the latency of a multiply-add times the number of units.
constexpr int kChains = kLanes == 4 ? 24 : 12;
constexpr int64_t kRounds = 4'000'000;

// The volatile keeps the compiler from folding the loop.
void multiply_and_add() {
  using Vector [[gnu::vector_size(kLanes * sizeof(float))]] = float;
  volatile float number = 0.5F;
  const Vector factor = Vector{} + number;
  Vector sums[kChains];  // NOLINT(modernize-avoid-c-arrays): a template would drop the attribute.
  for (Vector& sum : sums) sum = factor + number;
  for (int64_t round = 0; round < kRounds; ++round) {
#pragma GCC unroll 24
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
  for (const Vector& sum : sums) {
    for (int64_t lane = 0; lane < kLanes; ++lane) number = sum[lane];
  }
}

}  // namespace

// Returns the number of multiply-adds done. Each thread is pinned, or two could share a core.
extern "C" int64_t run_at_peak_rate(unsigned count) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<std::thread> threads;
  for (int cpu = 0; cpu < CPU_SETSIZE && threads.size() < count; ++cpu) {
    if (!CPU_ISSET(cpu, &allowed)) continue;
    threads.emplace_back([cpu] {
      cpu_set_t own{};
      CPU_SET(cpu, &own);
      sched_setaffinity(0, sizeof own, &own);
      multiply_and_add();
    });
  }
  for (std::thread& thread : threads) thread.join();
  return static_cast<int64_t>(threads.size()) * kRounds * kChains * kLanes;
}
