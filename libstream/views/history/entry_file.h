// An entry's file is one JSON object, compressed by zstd. Files form chains, in which each holds
// only the frames and stacks that those before it lack. phistory(1) has the fields.
#pragma once

#include "views/history/entry.h"

namespace simdjson::dom {
class parser;
}

namespace perfpipe::history {

inline constexpr std::string_view kEntrySuffix = ".json.zst";

class ChainWriter {
 public:
  std::string encode(const Entry& entry);
  u32 stack_count() const { return written_.stack_count(); }

 private:
  StackBook written_;
};

// A later release wrote the file, which is then not damaged.
class NewerFormat : public Error {
 public:
  using Error::Error;
};

class ChainReader {
 public:
  ChainReader();
  ~ChainReader();

  // One reader serves many chains, since its parser's memory is dear to get afresh.
  void start_chain(std::shared_ptr<StackBook> stacks);
  // Give it the files of one chain, in order. It throws Error for a file that is damaged.
  Entry decode(Bytes file);

 private:
  std::shared_ptr<StackBook> stacks_ = std::make_shared<StackBook>();
  std::unique_ptr<simdjson::dom::parser> parser_;
  // These turn the chain's numbers into those of `stacks_`.
  HashMap<u64, u32> frame_numbers_;
  HashMap<u64, u32> stack_numbers_;
};

// After a crash at any moment, the file is either whole or absent.
void write_durably(const std::string& path, Bytes contents);
// A writer that was killed leaves a file whose name starts with this.
inline constexpr std::string_view kDraftPrefix = ".draft-";

}  // namespace perfpipe::history
