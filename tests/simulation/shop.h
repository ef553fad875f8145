// The crash suite's shop, with more for outsiders to change.

#pragma once

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/crash/ledger.h"
#include "tests/crash/shop.h"

namespace surefoot::simulation {

// An update of them all is large enough to be stored in batches.
inline constexpr int kShelves = 260;

// Every version has another initial `vintage`, which no instance of the first may take on.
inline std::string ShopRole(int version) {
  return absl::StrReplaceAll(
      crash::kShop, {{"\nstate:\n", absl::StrCat("\ntypes: {shelf: []}\nstate:\n  vintage: ",
                                                 version, "\n  stock[shelf]: 0\n")}});
}

inline std::string ShelfName(int64_t shelf) { return absl::StrCat("s", shelf); }

// One instance, and what its clients share.
struct Shop {
  std::string name;
  bool has_shelves = false;
  crash::Ledger ledger;
  bool closing = false;  // Its clients begin nothing new.
  int busy_clients = 0;
};

}  // namespace surefoot::simulation
