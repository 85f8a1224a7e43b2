/* Foothill lacks the operator GroupedMatmulV3, so nothing is declared here. This header exists for
 * clients that include it without calling the operator. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_GROUPED_MATMUL_V3_H_
#define FOOTHILL_ACLNNOP_ACLNN_GROUPED_MATMUL_V3_H_

#include "../aclnn/aclnn_base.h"

#endif
