// The model's moves with memory, tensors and executors.
#include <cstring>
#include <utility>

#include "abuse/model.h"
#include "aclnnop/aclnn_reciprocal.h"
#include "aclnnop/aclnn_remainder.h"

namespace foothill::test {

Rule Model::View::rule(aclError status) const {
  const Integers& values = block->values;
  const int64_t last = offset + (count - 1) * stride;
  return {!block->alive || last < 0 || last >= std::ssize(values), status};
}

Integers Model::View::read() const {
  Integers values;
  for (int64_t i = 0; i < count; ++i) values.push_back(block->values[offset + i * stride]);
  return values;
}

void Model::View::write(const Integers& values) const {
  for (int64_t i = 0; i < count; ++i) block->values[offset + i * stride] = values[i];
}

Model::View Model::pick_view(int64_t count, int64_t stride) {
  Block& block = pick(blocks_);
  return {&block, dice_.below(block.values.size()), count, stride};
}

// The program is to be free of races, so that the values can be foretold.
void Model::order_after_last_user(Block& block, Stream& stream) {
  if (!stream.alive) return;
  if (block.last_user != nullptr && !block.last_user->alive) settle(block);
  if (block.last_user != nullptr && block.last_user != &stream) {
    aclrtEvent event = nullptr;
    EXPECT_OK(aclrtCreateEvent(&event));
    EXPECT_OK(aclrtRecordEvent(event, block.last_user->handle));
    EXPECT_OK(aclrtStreamWaitEvent(stream.handle, event));
    EXPECT_OK(aclrtDestroyEvent(event));
    stream.held |= block.last_user->held;
  }
  block.last_user = &stream;
}

// Waits for the block's last user, and leaves its fault to it.
void Model::settle(Block& block) {
  const Stream* user = std::exchange(block.last_user, nullptr);
  if (user == nullptr) return;
  if (!user->alive) return synchronize_device();
  if (user->held) open_gates();
  aclrtEvent event = client_.new_event();
  EXPECT_OK(aclrtRecordEvent(event, user->handle));
  EXPECT_OK(aclrtSynchronizeEvent(event));
}

void Model::allocate() {
  void* data = nullptr;
  EXPECT_REFUSED(
      aclrtMalloc(&data, dice_.one_in(2) ? SIZE_MAX : SIZE_MAX / 2, ACL_MEM_MALLOC_HUGE_FIRST),
      ACL_ERROR_RT_MEMORY_ALLOCATION, "bytes");
  Block& block = blocks_.emplace_back();
  block.values.resize(1 + dice_.below(40));
  for (int64_t& value : block.values) value = dice_.below(1'000'000);
  EXPECT_OK(aclrtMalloc(&data, block.values.size() * sizeof(int64_t), ACL_MEM_MALLOC_HUGE_FIRST));
  block.data = static_cast<int64_t*>(data);
  Client::overwrite(block.data, block.values);
}

void Model::free() {
  open_gates();
  Block& block = pick(blocks_);
  EXPECT_REFUSED(aclrtFreeHost(block.data), ACL_ERROR_INVALID_PARAM, "hostPtr");
  EXPECT_REFUSED(aclrtFree(block.data + 1), ACL_ERROR_INVALID_PARAM, "devPtr");
  EXPECT_BY_RULES(aclrtFree(block.data), {!block.alive, ACL_ERROR_INVALID_PARAM});
  block.alive = false;
}

void Model::fill() {
  const View target = pick_view(pick_count());
  Stream& stream = pick(streams_);
  const int byte = dice_.below(256);
  order_after_last_user(*target.block, stream);
  if (EXPECT_BY_RULES(
          aclrtMemsetAsync(target.data(), target.bytes(), byte, target.bytes(), stream.handle),
          target.rule(), stream.rule())) {
    Integers values(target.count);
    std::memset(values.data(), byte, target.bytes());
    target.write(values);
  }
}

void Model::upload() {
  const View target = pick_view(pick_count());
  Stream& stream = pick(streams_);
  Integers values(target.count);
  for (int64_t& value : values) value = dice_.below(1'000'000) - 500'000;
  const size_t room = target.bytes() - (dice_.one_in(10) ? 1 : 0);
  order_after_last_user(*target.block, stream);
  if (EXPECT_BY_RULES(aclrtMemcpyAsync(target.data(), room, values.data(), target.bytes(),
                                       ACL_MEMCPY_HOST_TO_DEVICE, stream.handle),
                      target.rule(), stream.rule(),
                      {room < target.bytes(), ACL_ERROR_INVALID_PARAM})) {
    target.write(values);
  }
}

void Model::copy() {
  const View source = pick_view(pick_count());
  const View target = pick_view(source.count);
  Stream& stream = pick(streams_);
  for (Block* block : {source.block, target.block}) order_after_last_user(*block, stream);
  if (EXPECT_BY_RULES(aclrtMemcpyAsync(target.data(), target.bytes(), source.data(), source.bytes(),
                                       ACL_MEMCPY_DEVICE_TO_DEVICE, stream.handle),
                      source.rule(), target.rule(), stream.rule())) {
    target.write(source.read());
  }
}

void Model::download() {
  const View source = pick_view(pick_count());
  settle(*source.block);
  const Integers untouched(source.count, -1);
  Integers values = untouched;
  const bool copied = EXPECT_BY_RULES(aclrtMemcpy(values.data(), source.bytes(), source.data(),
                                                  source.bytes(), ACL_MEMCPY_DEVICE_TO_HOST),
                                      source.rule());
  EXPECT_EQ(values, copied ? source.read() : untouched);
}

void Model::create_tensor() {
  const int64_t count = pick_count();
  const View view = pick_view(count, dice_.below(5) - 2);
  tensors_.push_back({create_vector(view.data(), ACL_INT64, view.count, view.stride), view});
}

void Model::destroy_tensor() {
  Tensor& tensor = pick(tensors_);
  EXPECT_BY_RULES(aclDestroyTensor(tensor.handle), {!tensor.alive, ACLNN_ERR_PARAM_INVALID});
  tensor.alive = false;
}

void Model::plan() {
  const Tensor& self = pick(tensors_);
  const Tensor& out = pick(tensors_);
  int64_t divisor = 1 + dice_.below(100'000);
  aclScalar* other = dice_.one_in(20) ? nullptr : aclCreateScalar(&divisor, ACL_INT64);
  uint64_t size = 0;
  aclOpExecutor* handle = nullptr;
  const bool suit = self.alive && out.alive && self.view.count == out.view.count;
  if (EXPECT_BY_RULES(aclnnRemainderTensorScalarGetWorkspaceSize(self.handle, other, out.handle,
                                                                 &size, &handle),
                      {other == nullptr, ACLNN_ERR_PARAM_NULLPTR},
                      {other != nullptr && !suit, ACLNN_ERR_PARAM_INVALID})) {
    executors_.push_back({handle, self.view, out.view, divisor});
  } else {
    EXPECT_EQ(handle, nullptr);
  }
  EXPECT_OK(aclDestroyScalar(other));
}

void Model::make_repeatable() {
  Executor& executor = pick(executors_);
  executor.repeatable = EXPECT_BY_RULES(aclSetAclOpExecutorRepeatable(executor.handle),
                                        {!executor.alive, ACLNN_ERR_PARAM_INVALID});
}

void Model::destroy_executor() {
  Executor& executor = pick(executors_);
  EXPECT_REFUSED(aclnnReciprocal(nullptr, 0, executor.handle, nullptr), ACLNN_ERR_PARAM_INVALID,
                 "executor");
  EXPECT_BY_RULES(aclDestroyAclOpExecutor(executor.handle),
                  {!executor.alive, ACLNN_ERR_PARAM_INVALID});
  executor.alive = false;
}

void Model::launch() {
  Executor& work = pick(executors_);
  Stream& stream = pick(streams_);
  for (Block* block : {work.self.block, work.out.block}) order_after_last_user(*block, stream);
  if (!EXPECT_BY_RULES(aclnnRemainderTensorScalar(nullptr, 0, work.handle, stream.handle),
                       {!work.alive, ACLNN_ERR_PARAM_INVALID}, stream.rule(),
                       work.self.rule(ACLNN_ERR_PARAM_INVALID),
                       work.out.rule(ACLNN_ERR_PARAM_INVALID))) {
    return;
  }
  Integers values = work.self.read();
  for (int64_t& value : values) value = (value % work.divisor + work.divisor) % work.divisor;
  work.out.write(values);
  work.alive = work.repeatable;
}

}  // namespace foothill::test
