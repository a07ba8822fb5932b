// A source supplies the bytes of records. They are not copied while they wait for their turn, so it
// lends its memory out.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "io/pager.h"

namespace perfpipe::perfdata {

// Keeps a window's bytes in place for as long as it lives. It must not outlive its source.
using Lease = std::shared_ptr<const void>;

class Source {
 public:
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  // The window is the bytes at hand that have not been consumed.
  Bytes window() const { return window_; }
  u64 offset() const { return end_offset_ - window_.size(); }
  const Lease& lease() const { return lease_; }
  void consume(size_t size) { window_.remove_prefix(size); }

  // Lengthens the window, which holds less than one record and may move. Returns false at the end.
  virtual bool extend() = 0;

  // Whether a file has been truncated under the lent bytes. It is cheap enough for each record.
  bool was_cut() const { return mapped_ != nullptr && mapped_->was_cut(); }
  // Throws Malformed if the bytes lent so far may not be those that the file first had.
  void expect_unchanged() const;

 protected:
  explicit Source(u64 offset, const io::MappedFile* mapped = nullptr)
      : end_offset_(offset), mapped_(mapped) {}

  Bytes window_;
  u64 end_offset_;
  Lease lease_;
  const io::MappedFile* mapped_;  // null if the bytes are copies
};

// Reads a part of a mapped file. Pages leave resident memory when their lease ends, and sooner if
// too many are on lease.
class MappedSource final : public Source {
 public:
  // The window grows by `step` at a time.
  MappedSource(const io::MappedFile& file, u64 begin, u64 end, u64 step)
      : Source(begin, &file), end_(end), step_(step) {}
  // A file that is read by itself is worth a thread for its pages, if it is large.
  MappedSource(const io::MappedFile& file, u64 begin, u64 end);
  ~MappedSource() override { lease_.reset(); }

  bool extend() override;

 private:
  class Pages;

  u64 end_;
  u64 step_;
  u64 leases_ = 0;
  std::optional<io::Pager> pager_;
};

// Holds the memory of BufferedSources. A block is used again as soon as its lease ends.
class BlockPool {
 public:
  static constexpr size_t kBlockSize = size_t{512} << 10;

  std::shared_ptr<char> take();
  u64 bytes_on_lease() const { return (blocks_.size() - idle_.size()) * kBlockSize; }

 private:
  std::vector<std::unique_ptr<char[]>> blocks_;
  std::vector<char*> idle_;
};

// Buffers what a function reads from a pipe or a decompressor.
class BufferedSource final : public Source {
 public:
  // Returns how many bytes it wrote; 0 if it has none.
  using Fill = std::function<size_t(std::span<char>)>;

  BufferedSource(BlockPool& pool, Fill fill, u64 offset = 0)
      : Source(offset), pool_(pool), fill_(std::move(fill)) {}

  bool extend() override;

 private:
  BlockPool& pool_;
  Fill fill_;
  std::span<char> room_;  // follows the window
};

}  // namespace perfpipe::perfdata
