/* What every operator header needs.
 *
 * An operator X is two functions. aclnnXGetWorkspaceSize checks the arguments and makes an
 * executor, without touching tensor data; the workspace size that it reports is 0. aclnnX queues
 * the executor's work on a stream and consumes the executor. */
#ifndef FOOTHILL_ACLNN_ACLNN_BASE_H_
#define FOOTHILL_ACLNN_ACLNN_BASE_H_

#include "acl_meta.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Optional: operators work without these two. The first checks the settings. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnInit(const char* configPath);
ACL_FUNC_VISIBILITY aclnnStatus aclnnFinalize(void);

#ifdef __cplusplus
}
#endif

#endif
