#include "runtime/device.h"

#include "runtime/backend_choice.h"

namespace foothill {

int device_count() { return static_cast<int>(backend().devices().visible.size()); }

void check_device(const char* argument, int device) {
  const int count = device_count();
  if (count == 0) {
    fail(ACL_ERROR_RT_NO_DEVICE,
         "ASCEND_RT_VISIBLE_DEVICES leaves no device visible; start it with a number below {}, or "
         "raise FOOTHILL_DEVICE_COUNT",
         backend().devices().installed);
  }
  if (device < 0 || device >= count) {
    fail(ACL_ERROR_RT_INVALID_DEVICEID,
         "{} is {}, but the visible devices are 0 to {}; FOOTHILL_DEVICE_COUNT and "
         "ASCEND_RT_VISIBLE_DEVICES decide how many there are",
         argument, device, count - 1);
  }
}

}  // namespace foothill
