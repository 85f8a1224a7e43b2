/* Foothill lacks the operator RecurrentGatedDeltaRule, so nothing is declared here. This header
 * exists for clients that include it without calling the operator. */
#ifndef FOOTHILL_ACLNNOP_ACLNN_RECURRENT_GATED_DELTA_RULE_H_
#define FOOTHILL_ACLNNOP_ACLNN_RECURRENT_GATED_DELTA_RULE_H_

#include "../aclnn/aclnn_base.h"

#endif
