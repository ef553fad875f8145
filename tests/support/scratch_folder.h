#pragma once

#include <filesystem>
#include <string>

namespace surefoot::testing {

// A new, empty folder that is deleted with the object.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string operator/(const std::string& name) const { return path_ / name; }

  // Returns the file's path.
  std::string Write(const std::string& name, const std::string& contents) const;

 private:
  std::filesystem::path path_;
};

// Empty if there is no such file.
std::string ReadFile(const std::string& path);

}  // namespace surefoot::testing
