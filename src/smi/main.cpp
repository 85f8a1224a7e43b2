// Foothill's npu-smi. Its tables have the vendor's shape, since scripts read them: the chip is the
// third field of the seventh line, and a device's second line ends in "used / total".
#include <fmt/format.h>

#include <cstring>

#include "acl/acl.h"
#include "base/arithmetic.h"
#include "base/error.h"
#include "runtime/backend_choice.h"
#include "runtime/device_memory.h"
#include "runtime/usage.h"

using namespace foothill;

namespace {

void print_rule(char fill) { fmt::print("+{}+\n", std::string(68, fill)); }

void print_row(const std::string& left, const std::string& middle, const std::string& right) {
  fmt::print("| {:<20} | {:<18} | {:<22} |\n", left, middle, right);
}

void print_devices(const std::vector<int>& devices, const std::vector<ProcessUsage>& processes) {
  print_rule('-');
  fmt::print("| {:<66} |\n", "npu-smi of Foothill. These devices are emulated.");
  print_rule('-');
  print_row("NPU   Name", "Health", "");
  print_row("Chip", "", "HBM-Usage(MB)");
  print_rule('=');
  for (int device = 0; device < std::ssize(devices); ++device) {
    int64_t used = 0;
    for (const ProcessUsage& process : processes) used += process.bytes[devices[device]];
    print_row(fmt::format("{:<5} {}", device, aclrtGetSocName() + std::strlen("Ascend")), "OK", "");
    print_row("0", "",
              fmt::format("{} / {}", ceil_div(used, kMiB), device_capacity(device) / kMiB));
    print_rule('=');
  }
}

void print_processes(const std::vector<int>& devices, const std::vector<ProcessUsage>& processes) {
  print_row("NPU   Process id", "Process name", "Process memory(MB)");
  print_rule('=');
  for (int device = 0; device < std::ssize(devices); ++device) {
    for (const ProcessUsage& process : processes) {
      const int64_t bytes = process.bytes[devices[device]];
      if (bytes == 0) continue;
      print_row(fmt::format("{:<5} {}", device, process.pid), printable(process.name),
                std::to_string(ceil_div(bytes, kMiB)));
    }
  }
  print_rule('=');
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2 || std::strcmp(argv[1], "info") != 0) {
    std::fputs("npu-smi: this is Foothill's, which knows only `npu-smi info`\n", stderr);
    return 2;
  }
  uint32_t count = 0;
  if (aclrtGetDeviceCount(&count) != ACL_SUCCESS) throw std::runtime_error(aclGetRecentErrMsg());
  const std::vector<ProcessUsage> processes = usage_of_processes();
  print_devices(backend().devices().visible, processes);
  print_processes(backend().devices().visible, processes);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "npu-smi (Foothill): %s\n", error.what());
  return 1;
}
