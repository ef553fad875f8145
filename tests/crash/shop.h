// The role that the crash suite runs. All its variables but `ordered` only ever grow, so a value
// that goes back has been lost.

#pragma once

#include <array>
#include <cstdint>

namespace surefoot::crash {

// Agents report nothing but what a body changed. A dispatch's prediction thus shows what the store
// believes: which order this is, and which update the guard saw.
inline constexpr char kShop[] = R"(
name: Shop
state:
  ordered: 0
  charge: 0   # How many orders each action has dealt with.
  pack: 0
  ship: 0
  seen: 0
  measured: 0
  update: {initial: 1, external: true}
  probe: {initial: 0, external: true}
goals:
  - {name: served, condition: ship >= ordered}
actions:
  - name: charge
    precondition: charge == ship && update % 8 != 0
    postcondition: charge += 1, seen = update
  - name: pack
    precondition: pack < charge && update % 8 != 0
    postcondition: pack = charge, seen = update
    idempotent: true
  - name: ship
    precondition: ship < pack && update % 8 != 0
    postcondition: ship += 1, seen = update
)";

inline constexpr std::array kActions = {"charge", "pack", "ship"};
inline constexpr char kIdempotentAction[] = "pack";

inline bool MakesStepsStale(int64_t update) { return update % 8 == 0; }

}  // namespace surefoot::crash
