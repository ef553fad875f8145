#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

namespace surefoot::cli {

// A temporary folder that only this user can enter. It is removed with all that is in it.
class ScratchFolder {
 public:
  static absl::StatusOr<std::unique_ptr<ScratchFolder>> Create() {
    std::error_code error;
    const std::filesystem::path parent = std::filesystem::temp_directory_path(error);
    std::string path = std::filesystem::absolute(parent / "surefoot-XXXXXX").string();
    if (!error && mkdtemp(path.data()) == nullptr) error.assign(errno, std::generic_category());
    if (error) return absl::InternalError("cannot make a temporary folder: " + error.message());
    return std::unique_ptr<ScratchFolder>(new ScratchFolder(std::move(path)));
  }

  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string PathOf(const std::string& name) const { return path_ + "/" + name; }

 private:
  explicit ScratchFolder(std::string path) : path_(std::move(path)) {}

  std::string path_;
};

}  // namespace surefoot::cli
