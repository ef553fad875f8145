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

}  // namespace
}  // namespace surefoot::server
