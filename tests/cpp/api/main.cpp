#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // The same simulated machine everywhere. FOOTHILL_SIMD is left to whoever runs the tests.
  setenv("FOOTHILL_DEVICE_COUNT", "2", 1);
  setenv("FOOTHILL_THREADS", "3", 1);
  unsetenv("ASCEND_RT_VISIBLE_DEVICES");
  unsetenv("FOOTHILL_SOC");
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
