// Entry points that concern the whole process, and the plain helpers.
#include <mutex>

#include "acl/acl.h"
#include "base/boundary.h"
#include "base/dtype.h"
#include "base/float_mode.h"
#include "base/fork.h"
#include "base/settings.h"
#include "runtime/configuration.h"
#include "runtime/context.h"
#include "runtime/device.h"
#include "runtime/launch.h"

using namespace foothill;

namespace {

enum class Phase : uint8_t { kNew, kInitialised, kFinalised };

constinit ForkSafe<std::mutex> phase_mutex;
constinit Phase phase = Phase::kNew;

}  // namespace

aclError aclInit(const char* configPath) {
  return guarded(__func__, [&] {
    const std::lock_guard lock(phase_mutex);
    if (phase == Phase::kInitialised) {
      fail(ACL_ERROR_REPEAT_INITIALIZE, "the runtime is already initialised, and stays usable");
    }
    check_settings();
    const Configuration configuration = read_configuration(configPath);
    if (configuration.default_device) check_device("defaultDevice", *configuration.default_device);
    set_fallback_device(configuration.default_device);
    phase = Phase::kInitialised;
    notify(&Observer::runtime_initialised);
  });
}

aclError aclFinalize() {
  return guarded(__func__, [&] {
    finish_device(std::nullopt, kNoDeadline);
    const std::lock_guard lock(phase_mutex);
    if (phase == Phase::kNew) fail(ACL_ERROR_UNINITIALIZE, "aclInit has not been called");
    if (phase == Phase::kFinalised) {
      fail(ACL_ERROR_REPEAT_FINALIZE,
           "the runtime is already finalised; call this once for each aclInit");
    }
    drop_faults(std::nullopt);
    set_fallback_device(std::nullopt);
    phase = Phase::kFinalised;
    notify(&Observer::runtime_finalised);
  });
}

aclError aclrtGetVersion(int32_t* majorVersion, int32_t* minorVersion, int32_t* patchVersion) {
  return guarded(__func__, [&] {
    int32_t& major = required("majorVersion", majorVersion);
    int32_t& minor = required("minorVersion", minorVersion);
    required("patchVersion", patchVersion) = ACL_PATCH_VERSION;
    minor = ACL_MINOR_VERSION;
    major = ACL_MAJOR_VERSION;
  });
}

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
  return guarded(__func__, [&] { required("runMode", runMode) = ACL_HOST; });
}

const char* aclrtGetSocName() {
  // Clients crash on null, so bad settings give an empty name and a message.
  const char* soc_name = "";
  guarded(__func__, [&] { soc_name = settings().presented_chip().soc_name.c_str(); });
  return soc_name;
}

float aclFloat16ToFloat(aclFloat16 value) { return widen(Half{value}); }

aclFloat16 aclFloatToFloat16(float value) {
  const StandardFloatMode mode;
  // Volatile keeps the arithmetic inside the mode.
  const volatile float input = value;
  const volatile uint16_t bits = narrow<Half>(input).bits;
  return bits;
}

size_t aclDataTypeSize(aclDataType dataType) {
  const std::optional<DType> dtype = from_acl(enum_value(dataType));
  return dtype ? size_of(*dtype) : 0;
}
