#include <arpa/inet.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <thread>

#include "collective/ranks.h"

namespace foothill::test {
namespace {

constexpr HcclDataType kF32 = HCCL_DATA_TYPE_FP32;
const Environment kImpatient{{"HCCL_CONNECT_TIMEOUT", "1"}};

// Where this process's own TCP sockets of a kind are bound.
std::vector<sockaddr_in> own_sockets(bool listening) {
  std::vector<sockaddr_in> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    if (descriptor <= STDERR_FILENO) continue;
    sockaddr_in address{};
    socklen_t size = sizeof address;
    int listens = 0;
    socklen_t flag_size = sizeof listens;
    if (getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size) == 0 &&
        getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listens, &flag_size) == 0 &&
        address.sin_family != AF_UNIX && (listens != 0) == listening) {
      found.push_back(address);
    }
  }
  return found;
}

bool is_loopback(const sockaddr_in& address) {
  return address.sin_family == AF_INET && ntohl(address.sin_addr.s_addr) == INADDR_LOOPBACK;
}

void expect_to_join(Applicant& self) {
  HcclComm comm = nullptr;
  EXPECT_OK(HcclCommInitRootInfoConfig(self.size, &self.info, self.rank, nullptr, &comm));
  EXPECT_OK(HcclBarrier(comm, self.stream()));
  EXPECT_OK(aclrtSynchronizeStream(self.stream()));
  EXPECT_OK(HcclCommDestroy(comm));
}

TEST(Joining, GivesRankSizeAndACommonName) {
  run_ranks(9, [](Rank& self) {
    uint32_t rank = 99;
    uint32_t size = 99;
    EXPECT_OK(HcclGetRankId(self.comm, &rank));
    EXPECT_OK(HcclGetRankSize(self.comm, &size));
    EXPECT_EQ(rank, self.rank);
    EXPECT_EQ(size, 9);
    std::vector<char> name(32, '\0');
    EXPECT_OK(HcclGetCommName(self.comm, name.data()));
    char* data = self.upload(name);
    EXPECT_OK(HcclBroadcast(data, 32, HCCL_DATA_TYPE_INT8, 8, self.comm, self.stream()));
    EXPECT_EQ(self.result(data, 32), name);
    EXPECT_GT(std::strlen(name.data()), 16);
  });
}

TEST(Joining, UsesOnlyLoopbackAndLeavesNoSocket) {
  run_applicants(2, [](Applicant& self) {
    const std::vector<sockaddr_in> listeners = own_sockets(true);
    EXPECT_EQ(listeners.size(), self.rank == 0 ? 1 : 0);
    EXPECT_TRUE(std::all_of(listeners.begin(), listeners.end(), is_loopback));
    HcclComm comm = nullptr;
    EXPECT_OK(HcclCommInitRootInfo(2, &self.info, self.rank, &comm));
    const std::vector<sockaddr_in> connections = own_sockets(false);
    EXPECT_FALSE(connections.empty());
    EXPECT_TRUE(std::all_of(connections.begin(), connections.end(), is_loopback));
    EXPECT_OK(HcclCommDestroy(comm));
    while (!own_sockets(true).empty() || !own_sockets(false).empty()) std::this_thread::yield();
  });
}

TEST(Joining, TakesTheInterfaceByNameOrAddress) {
  for (const char* name : {"lo", "=lo", "l", "none,lo"}) {
    run_applicants(2, expect_to_join, {{"HCCL_SOCKET_IFNAME", name}});
  }
  run_applicants(2, expect_to_join, {{"HCCL_IF_IP", "127.0.0.1"}, {"HCCL_SOCKET_IFNAME", "none"}});
}

TEST(Joining, RefusesSettingsThatMakeNoSense) {
  const Environment bad{{"HCCL_SOCKET_IFNAME", "none"}, {"HCCL_SOCKET_IFNAME", "=l"},
                        {"HCCL_IF_IP", "0.0.0.0"},      {"HCCL_IF_IP", "localhost"},
                        {"HCCL_CONNECT_TIMEOUT", "0"},  {"HCCL_EXEC_TIMEOUT", "soon"}};
  for (const auto& setting : bad) {
    in_forked_child([&] {
      setenv(setting.first.c_str(), setting.second.c_str(), 1);
      const Client works_regardless;
      HcclRootInfo info;
      EXPECT_REFUSED(HcclGetRootInfo(&info), HCCL_E_PARA,
                     setting.first + " is \"" + setting.second + "\"; set it to");
    });
  }
}

TEST(Joining, AdmitsOnlyHoldersOfTheRootInfo) {
  run_applicants(2, [](Applicant& self) {
    if (self.rank != 0) return expect_to_join(self);
    // The secret follows a mark and a name.
    for (const int byte : {16, 47}) {
      HcclRootInfo forged = self.info;
      forged.internal[byte] ^= 1;
      HcclComm comm = nullptr;
      EXPECT_REFUSED(HcclCommInitRootInfo(2, &forged, 0, &comm), HCCL_E_REMOTE, "did not admit");
    }
    // One stranger says nothing, and the other talks nonsense. Neither hears a thing.
    const sockaddr_in address = own_sockets(true).at(0);
    const std::array strangers{socket(AF_INET, SOCK_STREAM, 0), socket(AF_INET, SOCK_STREAM, 0)};
    for (const int stranger : strangers) {
      EXPECT_EQ(connect(stranger, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    }
    std::string text(1000, 'x');
    EXPECT_EQ(write(strangers[1], text.data(), text.size()), 1000);
    expect_to_join(self);
    for (const int stranger : strangers) EXPECT_LE(read(stranger, text.data(), 1), 0);
  });
}

TEST(Joining, NamesTheRanksThatNeverArrive) {
  run_applicants(4,
                 [](Applicant& self) {
                   if (self.rank % 2 == 1) return;
                   HcclComm comm = nullptr;
                   // The first to run out of time ends the other's wait.
                   const HcclResult result = HcclCommInitRootInfo(4, &self.info, self.rank, &comm);
                   EXPECT_REFUSED(result, result == HCCL_E_REMOTE ? HCCL_E_REMOTE : HCCL_E_TIMEOUT,
                                  "ranks 1 and 3 did not arrive");
                   EXPECT_EQ(comm, nullptr);
                 },
                 {{"HCCL_CONNECT_TIMEOUT", "2"}});
}

TEST(Joining, SaysWhatTheRanksDisagreeOn) {
  run_applicants(2, [](Applicant& self) {
    HcclComm comm = nullptr;
    EXPECT_REFUSED(HcclCommInitRootInfo(2 + self.rank, &self.info, self.rank, &comm), HCCL_E_PARA,
                   "says that the group has");
  });
  run_applicants(2, [](Applicant& self) {
    HcclComm comm = nullptr;
    EXPECT_REFUSED(HcclCommInitRootInfo(2, &self.info, 1, &comm), HCCL_E_PARA,
                   "two callers say that they are rank 1");
  });
}

TEST(Joining, NeedsARootInfoThatIsStillOpen) {
  run_applicants(
      1,
      [](Applicant& self) {
        while (!own_sockets(true).empty()) usleep(10'000);
        HcclComm comm = nullptr;
        EXPECT_REFUSED(HcclCommInitRootInfo(1, &self.info, 0, &comm), HCCL_E_REMOTE,
                       "cannot be reached");
      },
      kImpatient);
}

TEST(Subgroups, WorkBesideTheirParent) {
  run_ranks(4, [](Rank& self) {
    const auto gather_among = [&](std::vector<uint32_t> members, uint64_t id) {
      const auto own = std::find(members.begin(), members.end(), self.rank);
      if (own == members.end()) return;
      HcclComm part = nullptr;
      EXPECT_OK(HcclCreateSubCommConfig(&self.comm, members.size(), members.data(), id,
                                        own - members.begin(), nullptr, &part));
      float* data = self.upload(Floats(members.size(), static_cast<float>(self.rank)));
      EXPECT_OK(HcclAllGather(data, data, 1, kF32, part, self.stream()));
      EXPECT_OK(HcclCommDestroy(part));
      EXPECT_EQ(self.result(data, members.size()), Floats(members.begin(), members.end()));
    };
    gather_among({2, 0}, 7);
    gather_among({1, 3}, 7);
    gather_among({3, 0, 1}, UINT64_MAX);
    gather_among({2}, 0);
    float* data = self.upload(Floats{1});
    EXPECT_OK(self.sum(data, 1));
    EXPECT_EQ(self.result(data, 1), Floats{4});
  });
}

TEST(Subgroups, NameAMemberThatNeverAsks) {
  run_ranks(2, [](Rank& self) {
    if (self.rank == 1) return;
    setenv("HCCL_CONNECT_TIMEOUT", "1", 1);
    std::array<uint32_t, 2> members{0, 1};
    HcclComm part = nullptr;
    EXPECT_REFUSED(HcclCreateSubCommConfig(&self.comm, 2, members.data(), 5, 0, nullptr, &part),
                   HCCL_E_TIMEOUT, "rank 1 did not ask for subgroup 5 within 1 s");
  });
}

// One rank frees memory while the other's stream is waiting for its next call.
TEST(OneProcess, HoldsAWholeGroup) {
  in_forked_child([] {
    setenv("FOOTHILL_DEVICE_COUNT", "2", 1);
    std::array<int32_t, 2> devices{1, 0};
    std::array<HcclComm, 2> comms{};
    EXPECT_OK(HcclCommInitAll(2, devices.data(), comms.data()));
    Client first(1);
    float* a = first.upload(Floats{1});
    Client second(0);
    float* b = second.upload(Floats{2});
    EXPECT_REFUSED(HcclBarrier(comms[0], second.stream()), HCCL_E_PARA,
                   "stream is of device 0, but comm was made on device 1");
    EXPECT_OK(HcclAllReduce(a, a, 1, kF32, HCCL_REDUCE_SUM, comms[0], first.stream()));
    void* other = nullptr;
    EXPECT_OK(aclrtMalloc(&other, 64, ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT_OK(aclrtFree(other));
    EXPECT_OK(HcclAllReduce(b, b, 1, kF32, HCCL_REDUCE_SUM, comms[1], second.stream()));
    for (const Client* client : {&first, &second}) {
      EXPECT_OK(aclrtSynchronizeStream(client->stream()));
    }
    EXPECT_EQ(Client::download(a, 1), Floats{3});
    EXPECT_EQ(Client::download(b, 1), Floats{3});
    for (HcclComm comm : comms) EXPECT_OK(HcclCommDestroy(comm));
  });
}

TEST(Forking, LeavesTheParentsCommunicatorAlone) {
  run_ranks(2, [](Rank& self) {
    in_forked_child([&] {
      EXPECT_REFUSED(HcclBarrier(self.comm, self.stream()), HCCL_E_PARA, "before a fork");
      EXPECT_OK(HcclCommDestroy(self.comm));
    });
    float* data = self.upload(Floats{1});
    EXPECT_OK(self.sum(data, 1));
    EXPECT_EQ(self.result(data, 1), Floats{2});
  });
}

}  // namespace
}  // namespace foothill::test
