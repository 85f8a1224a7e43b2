// What the environment and the machine decide.
#include "base/settings.h"

#include <sched.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "internal/errors.h"
#include "support/files.h"
#include "support/processes.h"
#include "support/threads.h"

namespace foothill::test {
namespace {

Settings parse(const Environment& environment) {
  return parse_settings([&](const char* wanted) -> const char* {
    for (const auto& [name, value] : environment) {
      if (name == wanted) return value.c_str();
    }
    return nullptr;
  });
}

ContainerLimits limits_with(const std::vector<std::pair<const char*, const char*>>& files,
                            const char* memberships) {
  const TemporaryFolder root;
  root.write("proc/self/cgroup", memberships);
  for (const auto& [name, text] : files) root.write(std::string("sys/fs/cgroup/") + name, text);
  return container_limits(root.path());
}

TEST(Settings, HaveDefaultsForUnsetAndEmptyVariables) {
  for (const Settings& defaults :
       {parse({}), parse({{"FOOTHILL_THREADS", ""}, {"FOOTHILL_SOC", " "}})}) {
    EXPECT_EQ(defaults.threads, usable_cpus());
    EXPECT_EQ(defaults.device_kind, DeviceKind::kCpu);
    EXPECT_EQ(defaults.devices(3).visible, (std::vector{0, 1, 2}));
    EXPECT_FALSE(defaults.chip.has_value());
    EXPECT_EQ(defaults.simd, "");
  }
}

TEST(Settings, TakeCountsUpToTheirLimits) {
  EXPECT_EQ(parse({{"FOOTHILL_THREADS", "1"}}).threads, 1);
  EXPECT_EQ(parse({{"FOOTHILL_THREADS", " 1024\n"}}).threads, 1024);
  EXPECT_EQ(parse({{"FOOTHILL_DEVICE_COUNT", "64"}}).devices(1).installed, 64);
}

TEST(Settings, RefuseNonsenseAndSayWhatIsAccepted) {
  struct Case {
    const char* variable;
    const char* accepted;
    std::vector<const char*> values;
  };
  for (const Case& test : std::vector<Case>{
           {"FOOTHILL_THREADS",
            "1 to 1024",
            {"0", "-1", "1025", "2.5", "4x", "0x4", "1 2", "4294967297", "99999999999999999999"}},
           {"FOOTHILL_DEVICE", "cpu or cuda", {"gpu", "CUDA", "cuda:0", "0"}},
           {"FOOTHILL_CHECK", "1 or 0", {"yes", "2", "on"}},
           {"FOOTHILL_CHECK_STRICT", "1 or 0", {"true"}},
           {"FOOTHILL_CHECK_WORKSPACE", "1 or 0", {"-1"}},
           {"FOOTHILL_DEVICE_COUNT", "1 to 64", {"0", "65", "two"}},
           {"ASCEND_RT_VISIBLE_DEVICES", "commas", {"a", "0,", ",0", "0;1", "0-3", "9,x"}},
           {"FOOTHILL_SOC",
            "Ascend910B",
            {"910B", "ascend910b", "Ascend910B9", "Ascend950_1", "Ascend950PR_", "7"}}}) {
    for (const char* value : test.values) {
      EXPECT_TRUE(fails(
          [&] {
            parse({{test.variable, value}});
          },
          ACL_ERROR_INVALID_PARAM, test.accepted))
          << test.variable << "=" << value;
    }
  }
}

TEST(Settings, QuoteAValueOnOneShortLine) {
  EXPECT_EQ(foothill::quoted("a\nb"), R"("a\x0ab")");
  EXPECT_LT(foothill::quoted(std::string(100'000, '\x80')).size(), 400U);
}

TEST(Settings, VisibleDevicesEndAtTheFirstThatIsRepeatedOrAbsent) {
  const std::vector<std::pair<const char*, int>> cases{
      {"3", 1}, {"3,1,0,2", 4}, {"0, 1", 2}, {"0,0,1", 1}, {"1,4,2", 1}, {"-1,0", 0}, {"999", 0}};
  for (const auto& [list, count] : cases) {
    const Settings parsed =
        parse({{"FOOTHILL_DEVICE_COUNT", "4"}, {"ASCEND_RT_VISIBLE_DEVICES", list}});
    EXPECT_EQ(std::ssize(parsed.devices(1).visible), count) << list;
  }
}

TEST(Settings, NameAChipByFamilyOrInFull) {
  const std::vector<std::pair<const char*, Chip>> cases{
      {"Ascend910", {ChipFamily::k910, "Ascend910A", {}}},
      {"Ascend310B", {ChipFamily::k310B, "Ascend310B1", {}}},
      {"Ascend310P7", {ChipFamily::k310P, "Ascend310P7", {}}},
      {"Ascend910B", {ChipFamily::k910B, "Ascend910B3", {}}},
      {"Ascend910B4-1", {ChipFamily::k910B, "Ascend910B4-1", {}}},
      {"Ascend910_93", {ChipFamily::k910C, "Ascend910_9391", {}}},
      {"Ascend950PR_9599", {ChipFamily::k950, "Ascend950PR_9599", {}}}};
  for (const auto& [text, expected] : cases) {
    const Chip chip = parse({{"FOOTHILL_SOC", text}}).chip.value_or(Chip{});
    EXPECT_EQ(chip.family, expected.family) << text;
    EXPECT_EQ(chip.soc_name, expected.soc_name);
  }
}

TEST(ContainerLimits, AreTheTightestOfAGroupAndItsAncestors) {
  const ContainerLimits limits = limits_with({{"a/cpu.max", "250000 100000\n"},
                                              {"a/b:c/cpu.max", "800000 100000\n"},
                                              {"a/memory.max", "max\n"},
                                              {"a/b:c/memory.max", "4096\n"},
                                              {"other/memory.max", "1\n"}},
                                             "0::/a/b:c\n");
  EXPECT_EQ(limits.cpus, 3);
  EXPECT_EQ(limits.memory_bytes, 4096);
}

TEST(ContainerLimits, OfVersionOneAreFoundAtTheMountPoint) {
  const ContainerLimits limits = limits_with({{"cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
                                              {"cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                                              {"memory/memory.limit_in_bytes", "8192\n"}},
                                             "4:cpu,cpuacct:/unseen\n3:memory:/unseen\n");
  EXPECT_EQ(limits.cpus, 1);
  EXPECT_EQ(limits.memory_bytes, 8192);
}

TEST(ContainerLimits, ThatAreAbsentOrGarbledLimitNothing) {
  for (const ContainerLimits& limits :
       {limits_with({}, ""), limits_with({{"cpu.max", "max 100000\n"}}, "0::/\n"),
        limits_with({{"cpu.max", "100 0\n"}, {"memory.max", "lots"}}, "nonsense\n0::no-slash\n"),
        limits_with({{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "1"}},
                    "1:cpu:/")}) {
    EXPECT_EQ(limits.cpus, std::nullopt);
    EXPECT_EQ(limits.memory_bytes, std::nullopt);
  }
}

TEST(UsableCpus, FollowTheAffinityMask) {
  on_another_thread([] {
    cpu_set_t only_this;
    CPU_ZERO(&only_this);
    CPU_SET(sched_getcpu(), &only_this);
    ASSERT_EQ(sched_setaffinity(0, sizeof only_this, &only_this), 0);
    EXPECT_EQ(usable_cpus(), 1);
  });
}

TEST(Host, AddsUpTheLastLevelCachesThatTheThreadsNeed) {
  const TemporaryFolder root;
  EXPECT_EQ(last_level_cache_bytes(2, root.path()), std::nullopt);
  const std::string caches = "sys/devices/system/cpu/cpu0/cache/";
  root.write(caches + "index0/size", "32K\n");
  EXPECT_EQ(last_level_cache_bytes(2, root.path()), 32 * kKiB);
  root.write(caches + "index1/size", "16384K\n");
  root.write(caches + "index1/shared_cpu_list", "0-2,8,64-67\n");
  EXPECT_EQ(last_level_cache_bytes(8, root.path()), 16 * kMiB);
  EXPECT_EQ(last_level_cache_bytes(9, root.path()), 32 * kMiB);
}

}  // namespace
}  // namespace foothill::test
