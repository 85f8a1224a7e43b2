// The statuses that a group's failures have in the runtime. api/arguments.cpp has those of HCCL.
#pragma once

#include "aclnn/acl_meta.h"
#include "base/error.h"

namespace foothill::collective {

inline constexpr aclError kNull = ACLNN_ERR_PARAM_NULLPTR;
inline constexpr aclError kLate = ACL_ERROR_RT_TASK_TIMEOUT;
inline constexpr aclError kGone = ACL_ERROR_RT_LOST_HEARTBEAT;
inline constexpr aclError kMismatch = ACL_ERROR_RT_TS_ERROR;
inline constexpr aclError kUnavailable = ACL_ERROR_RT_TASK_TYPE_NOT_SUPPORT;
inline constexpr aclError kNoResource = ACL_ERROR_RT_NO_STREAM_RESOURCE;

}  // namespace foothill::collective
