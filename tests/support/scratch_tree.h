#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "base/error.h"

namespace perfpipe::test {

// A temporary folder to make up files in.
class ScratchTree {
 public:
  ScratchTree() : root_(::testing::TempDir() + "perfpipe-XXXXXX") {
    if (mkdtemp(root_.data()) == nullptr) throw_errno("cannot create {}", root_);
  }
  ScratchTree(const ScratchTree&) = delete;
  ScratchTree& operator=(const ScratchTree&) = delete;
  ~ScratchTree() { std::filesystem::remove_all(root_); }

  const std::string& root() const { return root_; }

  // Returns the file's whole path.
  std::string write(const std::string& path, std::string_view contents) const {
    const std::filesystem::path file = std::filesystem::path(root_) / path;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << contents;
    return file;
  }

 private:
  std::string root_;
};

}  // namespace perfpipe::test
