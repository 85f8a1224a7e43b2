// Foothill's npu-smi. Build scripts read the chip from the third field of its seventh line.
#include <cstdio>
#include <cstring>

#include "acl/acl.h"

int main(int argc, char** argv) {
  if (argc != 2 || std::strcmp(argv[1], "info") != 0) {
    std::fputs("npu-smi: this is Foothill's, which knows only `npu-smi info`\n", stderr);
    return 2;
  }
  uint32_t count = 0;
  if (aclrtGetDeviceCount(&count) != ACL_SUCCESS) {
    std::fprintf(stderr, "npu-smi (Foothill): %s\n", aclGetRecentErrMsg());
    return 1;
  }
  const char* chip = aclrtGetSocName() + std::strlen("Ascend");
  const char* rule = "+------------------------------------------------------------+";
  std::puts(rule);
  std::puts("| npu-smi of Foothill. These devices are emulated.           |");
  std::puts("| FOOTHILL_SOC chooses the chip; `foothill info` tells more. |");
  std::puts(rule);
  std::puts("| NPU   Name                                                 |");
  std::puts(rule);
  for (uint32_t device = 0; device < count; ++device) std::printf("| %-5u %-52s |\n", device, chip);
  std::puts(rule);
  return 0;
}
