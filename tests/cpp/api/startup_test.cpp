// What a process does once: aclInit, its file, and the settings.
#include <string>

#include "aclnn/aclnn_base.h"
#include "api/client.h"
#include "support/files.h"
#include "support/processes.h"

namespace foothill::test {
namespace {

aclError init_with(const std::string& configuration) {
  return aclInit(TemporaryFolder().write("acl.json", configuration).c_str());
}

void expect_device_count(uint32_t expected) {
  uint32_t count = 99;
  EXPECT_OK(aclrtGetDeviceCount(&count));
  EXPECT_EQ(count, expected);
}

TEST(Init, AlternatesWithFinalize) {
  in_fresh_process({}, [] {
    EXPECT_REFUSED(aclFinalize(), ACL_ERROR_UNINITIALIZE, "aclInit");
    for (const char* path : {static_cast<const char*>(nullptr), ""}) {
      EXPECT_OK(aclInit(path));
      EXPECT_REFUSED(aclInit(path), ACL_ERROR_REPEAT_INITIALIZE, "already");
      EXPECT_OK(aclnnInit(path));
      EXPECT_OK(aclnnFinalize());
      EXPECT_OK(aclFinalize());
      EXPECT_REFUSED(aclFinalize(), ACL_ERROR_REPEAT_FINALIZE, "already");
    }
  });
}

TEST(Init, FinalizeWaitsForEveryDeviceAndReleasesNothing) {
  in_fresh_process({}, [] {
    EXPECT_OK(aclInit(nullptr));
    Client client(1);
    uint8_t* byte = client.upload(Bytes{0});
    Gate gate(client.stream());
    queue_fill(client.stream(), byte, 1);
    EXPECT_OK(aclrtSetDevice(0));
    gate.expect_to_hold([] { EXPECT_OK(aclFinalize()); });
    EXPECT_EQ(Client::download(byte, 1), Bytes{1});
    queue_fill(client.stream(), byte, 2);
    EXPECT_OK(aclrtSynchronizeStream(client.stream()));
    EXPECT_OK(aclrtSynchronizeStream(nullptr));
    EXPECT_EQ(Client::download(byte, 1), Bytes{2});
  });
}

TEST(Init, SucceedsForOneOfManyThreads) {
  in_fresh_process({}, [] {
    std::atomic<int> successes = 0;
    on_threads(8, [&](int) { successes += aclInit(nullptr) == ACL_SUCCESS ? 1 : 0; });
    EXPECT_EQ(successes, 1);
  });
}

TEST(Configuration, KeysWithoutAnEffectAreIgnored) {
  in_fresh_process({}, [] {
    for (const char* text : {"", " \n", "{}", R"({"dump": {"dump_path": "x"}, "other": [1]})"}) {
      int32_t device = 0;
      EXPECT_OK(init_with(text));
      EXPECT_REFUSED(aclrtGetDevice(&device), ACL_ERROR_RT_CONTEXT_NULL, "aclrtSetDevice");
      EXPECT_OK(aclFinalize());
    }
  });
}

TEST(Configuration, ADefaultDeviceServesEveryThread) {
  in_fresh_process({}, [] {
    EXPECT_OK(init_with(R"({"defaultDevice": {"list": [0], "default_device": "1", "other": 0},
                           "dump": {"defaultDevice": 0, "default_device": 0}})"));
    on_threads(2, [](int) {
      int32_t device = 0;
      EXPECT_OK(aclrtGetDevice(&device));
      EXPECT_EQ(device, 1);
      EXPECT_OK(aclrtSynchronizeStream(nullptr));
    });
  });
}

TEST(Configuration, ABadFileIsRefusedAndInitialisesNothing) {
  in_fresh_process({}, [] {
    constexpr size_t kLargestFile = size_t{1} << 20;
    const TemporaryFolder folder;
    const std::string absent = folder.path() + "/absent.json";
    EXPECT_REFUSED(aclInit(absent.c_str()), ACL_ERROR_INVALID_FILE, "absent.json");
    EXPECT_REFUSED(aclInit(folder.path().c_str()), ACL_ERROR_INVALID_FILE, "cannot be read");
    EXPECT_REFUSED(init_with(std::string(kLargestFile + 1, ' ')), ACL_ERROR_INVALID_FILE_SIZE,
                   "limit");
    for (const std::string& text :
         {std::string("{"), std::string("[]"), std::string(200'000, '[')}) {
      EXPECT_REFUSED(init_with(text), ACL_ERROR_PARSE_FILE, "JSON");
    }
    // UTF-16 with and without its mark, GBK, and a surrogate.
    for (const std::string& text :
         {std::string("\xff\xfe{\0}\0", 6), std::string("{\0}\0", 4),
          std::string("{\"a\": \"\xc5\xe4\"}"), std::string("{\"a\": \"\xed\xa0\x80\"}")}) {
      EXPECT_REFUSED(init_with(text), ACL_ERROR_PARSE_FILE, "is not UTF-8 text; save it as UTF-8");
    }
    // The parser stops within the curly quote.
    EXPECT_REFUSED(init_with("{“a”: 1}"), ACL_ERROR_PARSE_FILE, "'{\\xe2'");
    for (const std::string value :
         {"{}", "null", "[0]", R"({"default_device": "first"})", R"({"default_device": 0.5})",
          R"({"default_device": "4294967296"})", R"({"other": {"default_device": 0}})",
          R"([{"default_device": 0}])", R"({"default_device": [0]})"}) {
      EXPECT_REFUSED(init_with(R"({"defaultDevice": )" + value + "}"), ACL_ERROR_FILE_ATTR_INVALID,
                     "defaultDevice");
    }
    EXPECT_REFUSED(init_with(R"({"defaultDevice": {"default_device": "2"}})"),
                   ACL_ERROR_RT_INVALID_DEVICEID, "defaultDevice is 2");
    EXPECT_OK(init_with("{}" + std::string(kLargestFile - 2, ' ')));
  });
}

TEST(Settings, DecideWhichDevicesThereAre) {
  struct Case {
    const char* machine;
    const char* visible;
    int count;
  };
  for (const Case& test : {Case{"", "", 1}, {"64", "", 64}, {"4", "2,3", 2}, {"4", "1,9,2", 1}}) {
    in_fresh_process(
        {{"FOOTHILL_DEVICE_COUNT", test.machine}, {"ASCEND_RT_VISIBLE_DEVICES", test.visible}},
        [&] {
          expect_device_count(test.count);
          EXPECT_OK(aclrtSetDevice(test.count - 1));
          EXPECT_REFUSED(aclrtSetDevice(test.count), ACL_ERROR_RT_INVALID_DEVICEID,
                         "FOOTHILL_DEVICE_COUNT");
        });
  }
}

TEST(Settings, MayLeaveNoDeviceVisible) {
  in_fresh_process({{"ASCEND_RT_VISIBLE_DEVICES", "5"}}, [] {
    aclrtContext context = nullptr;
    expect_device_count(0);
    EXPECT_REFUSED(aclrtSetDevice(0), ACL_ERROR_RT_NO_DEVICE, "ASCEND_RT_VISIBLE_DEVICES");
    EXPECT_REFUSED(aclrtCreateContext(&context, 0), ACL_ERROR_RT_NO_DEVICE, "no device");
  });
}

TEST(Settings, AreReadOnce) {
  in_fresh_process({{"FOOTHILL_DEVICE_COUNT", "3"}}, [] {
    expect_device_count(3);
    setenv("FOOTHILL_DEVICE_COUNT", "5", 1);
    expect_device_count(3);
  });
}

TEST(Settings, NameTheChip) {
  in_fresh_process({}, [] { EXPECT_STREQ(aclrtGetSocName(), "Ascend910B3"); });
  in_fresh_process({{"FOOTHILL_SOC", "Ascend310P"}},
                   [] { EXPECT_STREQ(aclrtGetSocName(), "Ascend310P3"); });
}

TEST(Settings, NonsenseFailsEveryCallThatNeedsTheRuntime) {
  for (const char* variable : {"FOOTHILL_THREADS", "FOOTHILL_DEVICE_COUNT", "FOOTHILL_SOC",
                               "FOOTHILL_SIMD", "ASCEND_RT_VISIBLE_DEVICES"}) {
    in_fresh_process({{variable, "many"}}, [&] {
      const std::string cause = variable + std::string(R"( is "many")");
      uint32_t count = 0;
      void* result = nullptr;
      Bytes bytes{1, 2};
      EXPECT_REFUSED(aclInit(nullptr), ACL_ERROR_INVALID_PARAM, cause);
      EXPECT_REFUSED(aclnnInit(nullptr), ACL_ERROR_INVALID_PARAM, cause);
      EXPECT_REFUSED(aclrtGetDeviceCount(&count), ACL_ERROR_INVALID_PARAM, cause);
      EXPECT_REFUSED(aclrtSetDevice(0), ACL_ERROR_INVALID_PARAM, cause);
      EXPECT_REFUSED(aclrtCreateStream(&result), ACL_ERROR_INVALID_PARAM, cause);
      EXPECT_REFUSED(aclrtMallocHost(&result, 1), ACL_ERROR_INVALID_PARAM, cause);
      EXPECT_REFUSED(aclrtMemset(bytes.data(), 2, 0, 2), ACL_ERROR_INVALID_PARAM, cause);
      EXPECT_EQ(result, nullptr);
      EXPECT_EQ(bytes, (Bytes{1, 2}));
      EXPECT_NE(aclrtGetSocName(), nullptr);
    });
  }
}

}  // namespace
}  // namespace foothill::test
