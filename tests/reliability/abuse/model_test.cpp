#include "abuse/model.h"

#include <array>

namespace foothill::test {
namespace {

constexpr int kSequences = 60;
// Too few to free more blocks than the runtime remembers.
constexpr int kMoves = 500;

size_t free_memory() {
  size_t free = 0;
  size_t total = 0;
  EXPECT_OK(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
  return free;
}

}  // namespace

bool follows_rules(const CallSite& site, aclError status, std::initializer_list<Rule> rules) {
  aclError expected = ACL_SUCCESS;
  for (const Rule& rule : rules) {
    if (rule.broken && (expected == ACL_SUCCESS || rule.status == status)) expected = rule.status;
  }
  expect_status(site, status, expected, "");
  return expected == ACL_SUCCESS;
}

Model::Model(int seed) : dice_(seed) {
  streams_.emplace_back();  // The default one.
  create_stream();
  create_event();
  allocate();
  while (executors_.empty() && !testing::Test::HasFailure()) {
    create_tensor();
    plan();
  }
}

Model::~Model() {
  open_gates();
  EXPECT_OK(aclrtResetDevice(0));
  for (const Block& block : blocks_) {
    if (!block.alive) continue;
    EXPECT_EQ(Client::download(block.data, block.values.size()), block.values);
    EXPECT_OK(aclrtFree(block.data));
  }
  const auto destroy_all = [](const auto& things, const auto& destroy) {
    for (const auto& thing : things) {
      if (thing.handle == nullptr) continue;
      EXPECT_EQ(destroy(thing.handle) == ACL_SUCCESS, thing.alive);
    }
  };
  destroy_all(executors_, aclDestroyAclOpExecutor);
  destroy_all(tensors_, aclDestroyTensor);
  destroy_all(events_, aclrtDestroyEvent);
  destroy_all(streams_, aclrtDestroyStream);
}

void Model::make_a_move() {
  struct Move {
    int weight;
    void (Model::*make)();
  };
  // clang-format off
  static constexpr auto kChoices = std::to_array<Move>({
      {2, &Model::create_stream},      {1, &Model::destroy_stream}, {6, &Model::hold_stream},
      {1, &Model::queue_fault},        {4, &Model::poll_stream},    {2, &Model::synchronize_stream},
      {1, &Model::synchronize_device}, {2, &Model::create_event},   {1, &Model::destroy_event},
      {5, &Model::record_event},       {1, &Model::reset_event},    {4, &Model::await_event},
      {4, &Model::poll_event},         {2, &Model::allocate},       {1, &Model::free},
      {3, &Model::fill},               {6, &Model::upload},         {6, &Model::copy},
      {3, &Model::download},           {6, &Model::create_tensor},  {2, &Model::destroy_tensor},
      {12, &Model::plan},              {2, &Model::make_repeatable}, {1, &Model::destroy_executor},
      {10, &Model::launch},
  });
  // clang-format on
  const Move* move = &dice_.pick(kChoices);
  while (dice_.below(12) >= move->weight) move = &dice_.pick(kChoices);
  (this->*move->make)();
}

TEST(RandomCalls, GiveTheStatusesAndValuesOfAPlainModel) {
  EXPECT_OK(aclrtSetDevice(0));
  const size_t free_before = free_memory();
  for (int sequence = 0; sequence < kSequences && !HasFailure(); ++sequence) {
    SCOPED_TRACE(testing::Message() << "sequence " << sequence);
    Model model(sequence);
    for (int move = 0; move < kMoves && !HasFailure(); ++move) {
      SCOPED_TRACE(testing::Message() << "move " << move);
      model.make_a_move();
    }
  }
  EXPECT_EQ(free_memory(), free_before);
}

}  // namespace foothill::test
