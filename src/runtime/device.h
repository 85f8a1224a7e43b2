#pragma once

namespace foothill {

// These throw if the settings make no sense.
int device_count();

// Throws unless the id names a visible device.
void check_device(const char* argument, int device);

}  // namespace foothill
