#pragma once

// Marks what one of Foothill's libraries needs of another, in layers that are otherwise hidden.
#define FOOTHILL_SHARED __attribute__((visibility("default")))
