#include "server/base/wake_batch.h"

#include <gtest/gtest.h>

#include <future>
#include <latch>
#include <thread>
#include <vector>

#include "server/base/event_loop.h"
#include "server/base/worker_pool.h"

namespace surefoot::server {
namespace {

// A lost wake-up would hang, because the loop has no timer.
TEST(WakeBatch, WakesEveryLoopThatItPostedTo) {
  const SystemRuntime runtime;
  EventLoops first_group(runtime);
  EventLoops second_group(runtime);
  EventLoop& one = first_group.Add(EventLoop::Round::kAllPosted);
  EventLoop& two = second_group.Add(EventLoop::Round::kAllPosted);
  first_group.Start();
  second_group.Start();
  for (int round = 0; round < 200; ++round) {
    std::vector<int> order;
    std::promise<void> one_done;
    std::promise<void> two_done;
    {
      const WakeBatch batch;
      EXPECT_TRUE(batch.empty());
      for (int i = 0; i < 3; ++i) one.Post([&, i] { order.push_back(i); });
      one.Post([&] { one_done.set_value(); });
      two.Post([&] { two_done.set_value(); });
    }
    one_done.get_future().wait();
    two_done.get_future().wait();
    EXPECT_EQ(order, (std::vector{0, 1, 2}));
  }
}

TEST(EventLoops, OneThatBlocksHoldsUpNeitherTheTasksNorTheTimersOfAnother) {
  const SystemRuntime runtime;
  EventLoops loops(runtime);
  EventLoop& main = loops.Add(EventLoop::Round::kAllPosted);
  EventLoop& store = loops.Add(EventLoop::Round::kOneTask);
  loops.Start();
  for (int round = 0; round < 200; ++round) {
    const auto together = std::make_shared<std::latch>(3);
    main.Post([&, together, round] {
      store.Post([together] { together->arrive_and_wait(); });
      main.After(absl::Microseconds(round % 2 * 100), [together] { together->count_down(); });
    });
    together->arrive_and_wait();
  }
}

TEST(WakeBatch, PutsOffAnyOtherWakeUpToItsEnd) {
  int wakes = 0;
  {
    const WakeBatch batch;
    WakeBatch::WakeBy([&] { ++wakes; });
    EXPECT_FALSE(batch.empty());
    EXPECT_EQ(wakes, 0);
  }
  EXPECT_EQ(wakes, 1);
  WakeBatch::WakeBy([&] { ++wakes; });
  EXPECT_EQ(wakes, 2);
}

TEST(WakeBatch, WakesAWorkerForEachTask) {
  WorkerPool pool(/*threads=*/3, /*capacity=*/3, /*niceness=*/0);
  for (int round = 0; round < 200; ++round) {
    const auto together = std::make_shared<std::latch>(4);
    {
      const WakeBatch batch;
      for (int i = 0; i < 3; ++i)
        ASSERT_TRUE(pool.TrySubmit([together] { together->arrive_and_wait(); }));
    }
    together->arrive_and_wait();
  }
}

TEST(EventLoops, ALoopThatBlocksLosesItsTurn) {
  const SystemRuntime runtime;
  EventLoops group(runtime);
  EventLoop& one = group.Add(EventLoop::Round::kAllPosted, EventLoop::Turns::kTaken);
  EventLoop& two = group.Add(EventLoop::Round::kOneTask, EventLoop::Turns::kTaken);
  group.Start();
  for (int round = 0; round < 30; ++round) {
    std::latch blocked(1);
    std::latch released(1);
    std::promise<void> done;
    const auto release = [&] { released.count_down(); };
    // What it waits for is a task from outside, a task from a loop, or a timer.
    one.Post([&] {
      two.Post([&] {
        blocked.count_down();
        released.wait();
        done.set_value();
      });
      if (round % 3 == 1) one.Post(release);
      if (round % 3 == 2) one.After(absl::Milliseconds(1), release);
    });
    blocked.wait();
    if (round % 3 == 0) one.Post(release);
    done.get_future().wait();
    group.Stop();  // So that no task outlasts what it refers to.
    group.Start();
  }
}

}  // namespace
}  // namespace surefoot::server
