// Entry points that write a word of device memory, and wait for one.
#include "runtime/values.h"

#include "acl/acl.h"
#include "base/boundary.h"
#include "runtime/context.h"

using namespace foothill;

aclError aclrtValueWrite(void* devAddr, uint64_t value, uint32_t flag, aclrtStream stream) {
  return guarded(__func__, [&] {
    if (flag != 0) fail(ACL_ERROR_INVALID_PARAM, "flag is {}; it must be 0", flag);
    write_value(*find_stream(stream), devAddr, value);
  });
}

aclError aclrtValueWait(void* devAddr, uint64_t value, uint32_t flag, aclrtStream stream) {
  return guarded(__func__, [&] {
    if (flag > ACL_STREAM_WAIT_VALUE_NOR) {
      fail(ACL_ERROR_INVALID_PARAM, "flag is {}; pass a condition such as ACL_STREAM_WAIT_VALUE_EQ",
           flag);
    }
    wait_for_value(*find_stream(stream), devAddr, value, flag);
  });
}

aclError aclrtSetOpWaitTimeout(uint32_t timeout) {
  return guarded(__func__, [&] { set_value_wait_timeout(std::chrono::seconds(timeout)); });
}
