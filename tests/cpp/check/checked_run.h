// Runs a small client under the checker, in a process of its own, and collects what it reports.
#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "api/client.h"
#include "support/processes.h"

namespace foothill::test {

using Lines = std::vector<std::string>;

struct Report {
  int status;  // As a shell gives it.
  std::string text;
  Lines ledger;  // Such as "error stream-race".
  Lines json;

  // The value at a JSON pointer in a line, as text.
  std::string field(const char* pointer, size_t line = 0) const;
  bool says(std::string_view part) const { return text.find(part) != std::string::npos; }
};

using Scenario = std::function<void(Client&)>;

// The tests' own process never uses the library, so a fork starts it afresh.
Report run_program(const std::function<void()>& main, const Environment& environment = {});

// With a client, which waits for the device and releases all that it has made.
Report run_checked(const Scenario& scenario, const Environment& environment = {});

// Runs a scenario with its flaw, which must give exactly these findings, and then its twin without,
// which must give none. Returns the first report.
Report expect_findings(const Lines& findings,
                       const std::function<void(Client&, bool flawed)>& scenario,
                       const Environment& environment = {});

void expect_quiet(const Scenario& scenario, const Environment& environment = {});

// Shorthand for scenarios.
inline constexpr int64_t kCount = 1024;
inline constexpr size_t kBytes = kCount * sizeof(float);

inline float* ones(Client& client, int64_t count = kCount) {
  return client.upload(Floats(count, 1));
}
inline float* blank(Client& client, int64_t count = kCount) {
  return static_cast<float*>(client.allocate(count * sizeof(float)));
}
inline void synchronize(aclrtStream stream) { EXPECT_OK(aclrtSynchronizeStream(stream)); }

void* allocate_device(size_t size);
float* allocate_pinned(size_t size);
void queue_copy(aclrtStream stream, void* to, const void* from, size_t size, aclrtMemcpyKind kind);
void queue_reciprocal(aclrtStream stream, aclTensor* in, aclTensor* out);
void queue_take(aclrtStream stream, aclTensor* self, aclTensor* index, aclTensor* out);
// Replaces, in place, along dimension 0.
void queue_scatter(aclrtStream stream, aclTensor* self, aclTensor* index, aclTensor* source);
void make_wait(Client& client, aclrtStream waiter, aclrtStream awaited);

// What the optimiser cannot drop.
inline float load(const float* address) { return *static_cast<const volatile float*>(address); }
inline void store(float* address, float value) { *static_cast<volatile float*>(address) = value; }

}  // namespace foothill::test
