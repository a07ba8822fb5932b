#pragma once

#include <map>
#include <string>
#include <vector>

#include "code/dwarf/checksums.h"
#include "code/objects/binary.h"

namespace perfpipe::annotate {

struct SourcePaths {
  std::vector<std::pair<std::string, std::string>> prefixes;  // from the old to the new
  std::vector<std::string> folders;
};

struct SourceFile {
  std::string path;                // as the compiler knew it
  std::string found_at;            // empty if it is not shown
  std::string why;                 // the reason for that
  std::vector<std::string> lines;  // from line 1

  const std::string* line(u32 number) const {
    return number - 1 < lines.size() ? &lines[number - 1] : nullptr;
  }
};

// This finds the source files that a binary was compiled from, and never others.
class Sources {
 public:
  explicit Sources(SourcePaths paths) : paths_(std::move(paths)) {}

  // The path is that of a source frame at the address. The result lasts as long as this.
  const SourceFile& find(objects::Binary& binary, ElfAddress address, std::string_view path);

 private:
  std::vector<std::string> candidates_for(std::string_view path) const;

  SourcePaths paths_;
  std::map<objects::Binary*, dwarf::SourceChecksums> checksums_;
  // Two units may have been compiled from different versions of a header, so the sum is in the key.
  std::map<std::tuple<objects::Binary*, std::string_view, Bytes>, SourceFile> files_;
};

}  // namespace perfpipe::annotate
