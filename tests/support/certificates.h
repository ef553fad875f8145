#pragma once

#include <string>

#include "tests/support/scratch_folder.h"

namespace surefoot::testing {

// The paths of two PEM files.
struct Certificate {
  std::string certificate;
  std::string key;
};

// A new self-signed certificate for 127.0.0.1, which so is its own CA. It needs `openssl`.
Certificate MakeCertificate(const ScratchFolder& folder, const std::string& name);

}  // namespace surefoot::testing
