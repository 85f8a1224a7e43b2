// Threads hand chains of dependent work from stream to stream, with only events to order them. No
// two steps commute, so one that is lost, repeated or out of turn changes the result.
#include <list>
#include <mutex>
#include <numeric>

#include "abuse/dice.h"
#include "aclnnop/aclnn_remainder.h"
#include "aclnnop/aclnn_scatter.h"
#include "aclnnop/aclnn_take.h"
#include "api/client.h"

namespace foothill::test {
namespace {

using Words = std::vector<int32_t>;

constexpr int kThreads = 8;
constexpr int kRounds = 250;

Words shuffled(int count, Dice& dice) {
  Words order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int i = 1; i < count; ++i) std::swap(order[i], order[dice.below(i + 1)]);
  return order;
}

class Chain {
 public:
  Chain(Client& client, int count, Dice& dice)
      : order_(shuffled(count, dice)),
        expected_(shuffled(count, dice)),
        values_(client.upload(expected_)),
        spare_(client.upload(expected_)),
        device_order_(client.upload(order_)),
        last_step_(client.new_event()) {}

  void extend(aclrtStream stream, Dice& dice) {
    const std::lock_guard lock(mutex_);
    EXPECT_OK(aclrtStreamWaitEvent(stream, last_step_));
    dice.one_in(4) ? overwrite_one(stream, dice) : mix(stream, 1000 + dice.below(1000));
    if (dice.one_in(3)) {
      queue_call(stream, [this, turn = calls_queued_++] { EXPECT_EQ(calls_run_++, turn); });
    }
    EXPECT_OK(aclrtRecordEvent(last_step_, stream));
  }

  void verify() {
    const std::lock_guard lock(mutex_);
    EXPECT_OK(aclrtSynchronizeEvent(last_step_));
    EXPECT_TRUE(Client::download(values_, expected_.size()) == expected_);
    EXPECT_EQ(calls_run_, calls_queued_);
  }

 private:
  void overwrite_one(aclrtStream stream, Dice& dice) {
    const int position = dice.below(expected_.size());
    const int32_t value = expected_[position] = dice.below(1000);
    EXPECT_OK(aclrtMemcpyAsync(values_ + position, sizeof value, &value, sizeof value,
                               ACL_MEMCPY_HOST_TO_DEVICE, stream));
  }

  // Gathers by the order, adds the old values scattered by it, and wraps the sums.
  void mix(aclrtStream stream, int32_t modulus) {
    Words next(expected_.size());
    for (size_t i = 0; i < next.size(); ++i) next[i] = expected_[order_[i]];
    for (size_t i = 0; i < next.size(); ++i) next[order_[i]] += expected_[i];
    for (size_t i = 0; i < next.size(); ++i) expected_[i] = next[i] % modulus;

    aclTensor* values = create_vector(values_, ACL_INT32, std::ssize(next));
    aclTensor* spare = create_vector(spare_, ACL_INT32, std::ssize(next));
    aclTensor* order = create_vector(device_order_, ACL_INT32, std::ssize(next));
    aclScalar* divisor = aclCreateScalar(&modulus, ACL_INT32);
    aclOpExecutor* take = prepare(aclnnTakeGetWorkspaceSize, values, order, spare);
    aclOpExecutor* add = prepare(aclnnInplaceScatterGetWorkspaceSize, spare, 0, order, values, 1);
    aclOpExecutor* wrap =
        prepare(aclnnRemainderTensorScalarGetWorkspaceSize, spare, divisor, values);
    EXPECT_OK(aclnnTake(nullptr, 0, take, stream));
    EXPECT_OK(aclnnInplaceScatter(nullptr, 0, add, stream));
    EXPECT_OK(aclnnRemainderTensorScalar(nullptr, 0, wrap, stream));
    for (const aclTensor* tensor : {values, spare, order}) EXPECT_OK(aclDestroyTensor(tensor));
    EXPECT_OK(aclDestroyScalar(divisor));
  }

  std::mutex mutex_;
  const Words order_;
  Words expected_;
  int32_t* values_;
  int32_t* spare_;
  int32_t* device_order_;
  aclrtEvent last_step_;
  int calls_queued_ = 0;
  int calls_run_ = 0;  // Guarded by nothing but the order of the streams.
};

void extend_on_a_passing_stream(Chain& chain, Dice& dice) {
  aclrtStream stream = nullptr;
  EXPECT_OK(aclrtCreateStream(&stream));
  chain.extend(stream, dice);
  EXPECT_OK(dice.one_in(2) ? aclrtDestroyStream(stream) : aclrtDestroyStreamForce(stream));
}

void free_memory_that_is_in_use(aclrtStream stream) {
  void* block = nullptr;
  EXPECT_OK(aclrtMalloc(&block, kLargeCount * 2, ACL_MEM_MALLOC_HUGE_FIRST));
  queue_fill(stream, static_cast<uint8_t*>(block), 1, kLargeCount * 2);
  EXPECT_OK(aclrtFree(block));
}

TEST(Stress, ChainsOfWorkKeepTheirOrderAcrossThreadsStreamsAndDevices) {
  Client other_device(1);
  Client client(0);
  Dice setup(0);
  std::list<Chain> chains;
  for (int i = 0; i < 12; ++i) chains.emplace_back(client, 1 + setup.below(500), setup);
  // Large enough for the thread pool.
  std::list<Chain> long_chains;
  for (int i = 0; i < 2; ++i) long_chains.emplace_back(client, kLargeCount / 2, setup);
  std::vector<aclrtStream> streams{nullptr};
  for (int i = 0; i < 32; ++i) {
    EXPECT_OK(aclrtSetDevice(i % 2));
    streams.push_back((i % 2 == 0 ? client : other_device).new_stream());
  }

  on_threads(kThreads, [&](int thread) {
    Dice dice(1 + thread);
    EXPECT_OK(aclrtSetDevice(thread % 2));
    for (int round = 0; round < kRounds; ++round) {
      Chain& chain = dice.pick(dice.one_in(60) ? long_chains : chains);
      aclrtStream stream = dice.pick(streams);
      switch (dice.below(40)) {
        case 0: chain.verify(); break;
        case 1: EXPECT_OK(aclrtSynchronizeStream(stream)); break;
        case 2: EXPECT_OK(aclrtSynchronizeDevice()); break;
        case 3: free_memory_that_is_in_use(stream); break;
        case 4:
        case 5: extend_on_a_passing_stream(chain, dice); break;
        default: chain.extend(stream, dice);
      }
    }
  });
  for (Chain& chain : chains) chain.verify();
  for (Chain& chain : long_chains) chain.verify();
}

}  // namespace
}  // namespace foothill::test
