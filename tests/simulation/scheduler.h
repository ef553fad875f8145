#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <random>

#include "absl/time/time.h"

namespace surefoot::simulation {

// The simulation's only clock, chance and thread. Whatever would be a thread is a strand, and the
// seed decides which strand takes its next step, and how long each is held up.
class Scheduler {
 public:
  struct Strand {
    std::function<bool()> step;  // Returns whether it had anything to do.
    const void* owner = nullptr;
    absl::Duration held_until;
    bool stepping = false;
  };

  explicit Scheduler(uint64_t seed) : random_(seed) {}

  absl::Duration now() const { return now_; }

  // Not the standard's distributions, which differ between libraries.
  uint64_t Bits() { return random_(); }
  int Below(int bound) { return static_cast<int>(random_() % bound); }
  bool OneIn(int times) { return Below(times) == 0; }
  absl::Duration UpTo(absl::Duration most) { return most * Below(1'000) / 1'000; }

  void AddStrand(const void* owner, std::function<bool()> step);
  // Not from within Tick.
  void RemoveStrands(const void* owner);
  void Hold(const void* owner, absl::Duration time);

  void After(absl::Duration delay, std::function<void()> task);

  // Lets a little time pass, in which some strands take a step. A step may call it too, so that
  // other strands run in the middle of that step.
  void Tick();

 private:
  std::mt19937_64 random_;
  absl::Duration now_;
  std::list<Strand> strands_;
  std::multimap<absl::Duration, std::function<void()>> tasks_;
};

}  // namespace surefoot::simulation
