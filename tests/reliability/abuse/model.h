// A plain account of what the runtime should hold. Each move makes a random call, sound or not,
// and compares its status, and what it shows, with the account.
#pragma once

#include <deque>
#include <initializer_list>
#include <list>

#include "abuse/dice.h"
#include "api/client.h"

// The call must give the status of a rule that it breaks, or succeed if it breaks none. The value
// is whether it should have succeeded.
#define EXPECT_BY_RULES(call, ...) \
  ::foothill::test::follows_rules({#call, __FILE__, __LINE__}, (call), {__VA_ARGS__})

namespace foothill::test {

struct Rule {
  bool broken;
  aclError status;
};

bool follows_rules(const CallSite& site, aclError status, std::initializer_list<Rule> rules);

class Model {
 public:
  explicit Model(int seed);
  // Checks every block's contents, and releases everything.
  ~Model();
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  void make_a_move();

 private:
  struct Stream {
    aclrtStream handle = nullptr;
    bool alive = true;
    bool held = false;  // Behind a closed gate, its own or through an event.
    bool has_fault = false;

    Rule rule() const { return {!alive, ACL_ERROR_RT_STREAM_CONTEXT}; }
  };

  struct Event {
    aclrtEvent handle = nullptr;
    bool alive = true;
    bool recorded = false;
    bool held = false;

    Rule rule() const { return {!alive, ACL_ERROR_RT_INVALID_HANDLE}; }
  };

  struct Block {
    int64_t* data = nullptr;
    bool alive = true;
    Integers values;  // Once all queued work is done.
    Stream* last_user = nullptr;
  };

  // It may leave its block.
  struct View {
    Block* block;
    int64_t offset;
    int64_t count;
    int64_t stride;

    int64_t* data() const { return block->data + offset; }
    size_t bytes() const { return count * sizeof(int64_t); }
    Rule rule(aclError status = ACL_ERROR_INVALID_PARAM) const;
    Integers read() const;
    void write(const Integers& values) const;
  };

  struct Tensor {
    aclTensor* handle;
    View view;
    bool alive = true;
  };

  // Of out = self % divisor.
  struct Executor {
    aclOpExecutor* handle;
    View self;
    View out;
    int64_t divisor;
    bool alive = true;
    bool repeatable = false;
  };

  template <class Thing>
  Thing& pick(std::deque<Thing>& things) {
    // Mostly a live one.
    Thing* thing = &dice_.pick(things);
    for (int tries = 0; tries < 6 && !thing->alive; ++tries) thing = &dice_.pick(things);
    return *thing;
  }
  View pick_view(int64_t count, int64_t stride = 1);
  int64_t pick_count() { return 1 + 3 * dice_.below(2); }

  // Whatever may block comes after this.
  void open_gates();
  void order_after_last_user(Block& block, Stream& stream);
  void settle(Block& block);

  void create_stream();
  void destroy_stream();
  void hold_stream();
  void queue_fault();
  void poll_stream();
  void synchronize_stream();
  void synchronize_device();
  void create_event();
  void destroy_event();
  void record_event();
  void reset_event();
  void await_event();
  void poll_event();

  void allocate();
  void free();
  void fill();
  void upload();
  void copy();
  void download();
  void create_tensor();
  void destroy_tensor();
  void plan();
  void make_repeatable();
  void destroy_executor();
  void launch();

  Client client_;
  Dice dice_;
  std::deque<Stream> streams_;
  std::deque<Event> events_;
  std::deque<Block> blocks_;
  std::deque<Tensor> tensors_;
  std::deque<Executor> executors_;
  std::list<Gate> gates_;
};

}  // namespace foothill::test
