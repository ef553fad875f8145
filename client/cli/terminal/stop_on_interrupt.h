#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <thread>

#include "client/cli/terminal/interrupt.h"

namespace surefoot::cli {

// Turns Ctrl-C into a stop request, which a signal handler may not make itself.
class StopOnInterrupt {
 public:
  StopOnInterrupt() : watcher_([this](const std::stop_token& done) { Watch(done); }) {
    CatchInterrupts();
  }

  std::stop_token token() const { return source_.get_token(); }

 private:
  void Watch(const std::stop_token& done) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    while (!done.stop_requested()) {
      if (pause.wait_for(lock, done, std::chrono::milliseconds(50), Interrupted)) {
        source_.request_stop();
        return;
      }
    }
  }

  std::stop_source source_;
  std::jthread watcher_;
};

}  // namespace surefoot::cli
