// All that makes one execution of the server differ from another: the time, chance and threads.
// Nothing else in the server reads a clock or seeds a generator, so a simulation that supplies
// these can repeat an execution exactly.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/time/time.h"
#include "server/base/executor.h"

namespace surefoot::server {

// Thread-safe.
class Runtime {
 public:
  virtual ~Runtime() = default;

  // The time of day, for records and deadlines. It may jump.
  virtual absl::Time Now() const = 0;
  // The time since some fixed point, for timers. It never goes back.
  virtual absl::Duration Uptime() const = 0;
  // The processor time that the calling thread has used.
  virtual absl::Duration ThreadTime() const = 0;

  virtual uint64_t RandomSeed() = 0;

  // Threads with a queue of `capacity` tasks, at `niceness` less priority than the process.
  virtual std::unique_ptr<Executor> StartWorkers(int threads, size_t capacity, int niceness) = 0;
};

// The machine's own clocks and threads.
class SystemRuntime : public Runtime {
 public:
  absl::Time Now() const override;
  absl::Duration Uptime() const override;
  absl::Duration ThreadTime() const override;
  uint64_t RandomSeed() override;
  std::unique_ptr<Executor> StartWorkers(int threads, size_t capacity, int niceness) override;
};

}  // namespace surefoot::server
