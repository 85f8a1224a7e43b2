/* The AscendCL runtime. Include this one header. */
#ifndef FOOTHILL_ACL_ACL_H_
#define FOOTHILL_ACL_ACL_H_

/* Existing programs call printf with no include but this one. */
#include <stdio.h>

#include "acl_mdl.h"
#include "acl_op.h"
#include "acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ACL_MAJOR_VERSION 1
#define ACL_MINOR_VERSION 15
#define ACL_PATCH_VERSION 0

/* Reads the settings and, unless configPath is null or empty, a JSON file of which only
 * "defaultDevice" has an effect. A second call gives ACL_ERROR_REPEAT_INITIALIZE. */
ACL_FUNC_VISIBILITY aclError aclInit(const char* configPath);

/* Waits for all queued work. aclInit may follow. */
ACL_FUNC_VISIBILITY aclError aclFinalize(void);

/* The version of the interface, as in the macros above. */
ACL_FUNC_VISIBILITY aclError aclrtGetVersion(int32_t* majorVersion, int32_t* minorVersion,
                                             int32_t* patchVersion);

/* Takes the message of this thread's latest failure: empty if there is none, never null. The text
 * lasts until the thread calls this function again. */
ACL_FUNC_VISIBILITY const char* aclGetRecentErrMsg(void);

#ifdef __cplusplus
}
#endif

#endif
