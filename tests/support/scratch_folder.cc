#include "tests/support/scratch_folder.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace surefoot::testing {

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "surefoot-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) std::abort();
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() { std::filesystem::remove_all(path_); }

std::string ScratchFolder::Write(const std::string& name, const std::string& contents) const {
  std::ofstream(path_ / name) << contents;
  return path_ / name;
}

std::string ReadFile(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path).rdbuf();
  return contents.str();
}

}  // namespace surefoot::testing
