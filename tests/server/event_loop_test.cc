#include "server/driver/event_loop.h"

#include <gtest/gtest.h>

#include <future>
#include <optional>
#include <random>
#include <thread>
#include <vector>

namespace surefoot::server {
namespace {

class RunningLoop : public ::testing::Test {
 protected:
  ~RunningLoop() override {
    loop_.Stop();
    thread_.join();
  }

  // Posts with an assistant until it runs a task itself, which it does once the loop is idle.
  void RunOnThisThread(EventLoop::Assistant& assistant, const std::function<void()>& work) {
    for (bool here = false; !here; std::this_thread::yield()) {
      std::promise<bool> ran;
      loop_.Post([&, self = std::this_thread::get_id()] {
        if (std::this_thread::get_id() == self) work();
        ran.set_value(std::this_thread::get_id() == self);
      });
      assistant.RunPosted();
      here = ran.get_future().get();
    }
  }

  EventLoop loop_;
  std::thread thread_{[this] { loop_.Run(); }};
};

TEST_F(RunningLoop, ATimerThatAnAssistantSetsFiresOnTheLoopsThread) {
  EventLoop::Assistant assistant(loop_);
  std::promise<std::thread::id> fired;
  RunOnThisThread(assistant, [&] {
    loop_.After(absl::Milliseconds(1), [&] { fired.set_value(std::this_thread::get_id()); });
  });
  EXPECT_EQ(fired.get_future().get(), thread_.get_id());
}

TEST_F(RunningLoop, AnAssistantLeavesOtherThreadsTasksAlone) {
  EventLoop::Assistant assistant(loop_);
  std::promise<std::thread::id> ran;
  RunOnThisThread(assistant, [&] {
    std::jthread([&] { loop_.Post([&] { ran.set_value(std::this_thread::get_id()); }); }).join();
  });
  loop_.Post([] {});
  assistant.RunPosted();
  EXPECT_EQ(ran.get_future().get(), thread_.get_id());
}

TEST_F(RunningLoop, TasksRunOneAtATimeAndInOrderWhoeverRunsThem) {
  constexpr int kTasks = 5'000;
  std::vector<int> counts(3);  // The loop's own, so they need no lock.
  int total = 0;
  std::vector<std::jthread> posters;
  for (int poster = 0; poster < std::ssize(counts); ++poster) {
    posters.emplace_back([&, poster] {
      std::mt19937_64 random(poster);
      std::optional<EventLoop::Assistant> assistant;
      if (poster > 0) assistant.emplace(loop_);
      for (int i = 0; i < kTasks; ++i) {
        loop_.Post([&, poster, i] {
          EXPECT_EQ(counts[poster]++, i);
          ++total;
        });
        if (assistant && random() % 2 == 0) assistant->RunPosted();
        if (random() % 8 == 0) std::this_thread::yield();
      }
    });
  }
  posters.clear();
  std::promise<int> done;
  loop_.Post([&] { done.set_value(total); });
  EXPECT_EQ(done.get_future().get(), 3 * kTasks);
}

}  // namespace
}  // namespace surefoot::server
