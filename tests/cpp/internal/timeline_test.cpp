#include "queue/timeline.h"

#include <gtest/gtest.h>

#include "support/threads.h"

namespace foothill::test {
namespace {

class Timelines : public testing::Test {
 protected:
  ~Timelines() override {
    gate_.raise();
    drain();
    timeline_->close();
  }

  Timeline::Ticket push_gate(int64_t held_bytes = 0) {
    return timeline_->push({[this] { gate_.wait(); }, true, held_bytes});
  }
  Timeline::Ticket push_note(int number) {
    return timeline_->push({[this, number] { notes_.push_back(number); }});
  }
  void drain() { EXPECT_TRUE(timeline_->wait(timeline_->last_ticket(), kNoDeadline)); }
  aclError take_status() {
    return timeline_->take_fault().value_or(Error(ACL_SUCCESS, "")).status();
  }

  std::shared_ptr<Timeline> timeline_ = Timeline::create();
  Flag gate_;
  std::vector<int> notes_;
};

TEST_F(Timelines, FinishTicketsInOrder) {
  const Timeline::Ticket before = push_note(1);
  push_gate();
  const Timeline::Ticket after = push_note(2);
  EXPECT_TRUE(timeline_->wait(before, kNoDeadline));
  EXPECT_TRUE(timeline_->has_finished(before));
  EXPECT_FALSE(timeline_->wait(after, Clock::now()));
  EXPECT_FALSE(timeline_->has_finished(after));
  EXPECT_FALSE(timeline_->run_if_idle([&] { notes_.push_back(99); }));
  gate_.raise();
  drain();
  EXPECT_TRUE(timeline_->run_if_idle([&] { notes_.push_back(3); }));
  EXPECT_EQ(notes_, (std::vector{1, 2, 3}));
}

TEST_F(Timelines, StartATaskThatWasPushedWhileTheCallerWorked) {
  Flag ran;
  EXPECT_TRUE(timeline_->run_if_idle([&] {
    timeline_->push({[&] {
      notes_.push_back(2);
      ran.raise();
    }});
    notes_.push_back(1);
  }));
  ran.wait();
  EXPECT_EQ(notes_, (std::vector{1, 2}));
}

TEST_F(Timelines, WakeEachWaiterAtItsOwnTicket) {
  Flag second_gate;
  const Timeline::Ticket first = push_gate();
  timeline_->push({[&] { second_gate.wait(); }, true});
  const Background late([&] { drain(); });
  EXPECT_TRUE(late.blocks());
  Background early([&] { timeline_->wait(first, kNoDeadline); });
  EXPECT_TRUE(early.blocks());
  gate_.raise();
  early.join();
  EXPECT_TRUE(late.blocks());
  second_gate.raise();
}

TEST_F(Timelines, KeepTheFirstFaultAndGoOn) {
  timeline_->push({[] { throw Error(5, "first"); }});
  timeline_->push({[] { throw Error(6, "second"); }});
  push_note(1);
  drain();
  EXPECT_EQ(notes_, std::vector{1});
  EXPECT_EQ(take_status(), 5);
  EXPECT_EQ(take_status(), ACL_SUCCESS);
  timeline_->run_if_idle([] { throw std::bad_alloc(); });
  EXPECT_EQ(take_status(), ACL_ERROR_RT_MEMORY_ALLOCATION);
}

TEST_F(Timelines, ReleaseWhatATaskHoldsBeforeItCountsAsFinished) {
  const auto held = std::make_shared<int>(0);
  timeline_->push({[held] { ++*held; }, true});
  drain();
  EXPECT_EQ(held.use_count(), 1);
}

TEST_F(Timelines, MakeAProducerWaitWhileTooManyBytesAreHeld) {
  push_gate(Timeline::kMaxHeldBytes);
  Background producer([&] { push_note(1); });
  EXPECT_TRUE(producer.blocks());
  gate_.raise();
  producer.join();
  drain();
  EXPECT_EQ(notes_, std::vector{1});
}

TEST_F(Timelines, FinishTheirTasksAfterBeingClosed) {
  push_gate();
  push_note(1);
  timeline_->close();
  gate_.raise();
  drain();
  EXPECT_EQ(notes_, std::vector{1});
}

TEST_F(Timelines, KeepEachProducersOrderAndRunOneTaskAtATime) {
  constexpr int kProducers = 4;
  constexpr int kTasks = 10'000;
  on_threads(kProducers, [&](int producer) {
    for (int task = 0; task < kTasks; ++task) {
      const int number = task * kProducers + producer;
      if (task % 3 != 0 || !timeline_->run_if_idle([&] { notes_.push_back(number); })) {
        push_note(number);
      }
      if (task % 100 == producer) drain();
    }
  });
  drain();
  ASSERT_EQ(std::ssize(notes_), kProducers * kTasks);
  std::vector<int> next(kProducers);
  for (const int number : notes_) ASSERT_EQ(number / kProducers, next[number % kProducers]++);
}

}  // namespace
}  // namespace foothill::test
