/* Newer toolkits declare the basic types here. */
#ifndef FOOTHILL_ACL_ACL_BASE_RT_H_
#define FOOTHILL_ACL_ACL_BASE_RT_H_

#include "acl_base.h"

#endif
