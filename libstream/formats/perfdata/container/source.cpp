#include "formats/perfdata/container/source.h"

#include <algorithm>

#include "base/error.h"

namespace perfpipe::perfdata {
namespace {

constexpr u64 kLargestFolio = u64{2} << 20;

}  // namespace

void Source::expect_unchanged() const {
  if (mapped_ != nullptr && mapped_->has_changed()) {
    throw Malformed(offset(), "the file was cut or overwritten while it was being read");
  }
}

class MappedSource::Pages {
 public:
  Pages(MappedSource& source, u64 begin, u64 end) : source_(source), begin_(begin), end_(end) {
    ++source_.leases_;
  }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() {
    evict();
    --source_.leases_;
  }

  // A page fault maps the neighbours too, so they go as well; else they would pile up.
  void evict() const {
    const u64 first = begin_ - begin_ % kLargestFolio;
    const u64 size = end_ + io::MappedFile::kFaultAround - first;
    source_.pager_ ? source_.pager_->evict(first, size) : source_.mapped_->evict(first, size);
  }

 private:
  MappedSource& source_;
  u64 begin_;
  u64 end_;
};

MappedSource::MappedSource(const io::MappedFile& file, u64 begin, u64 end)
    : MappedSource(file, begin, end, kLargestFolio) {
  if (end - begin > 4 * step_) pager_.emplace(file);
}

bool MappedSource::extend() {
  constexpr u64 kMaxResidentLeases = 8;
  if (end_offset_ >= end_) return false;
  if (leases_ > kMaxResidentLeases) static_cast<const Pages*>(lease_.get())->evict();

  const u64 begin = offset();
  end_offset_ = std::min(end_, (end_offset_ / step_ + 1) * step_);
  window_ = mapped_->bytes().substr(begin, end_offset_ - begin);
  if (pager_) pager_->enter(end_offset_ - std::min(end_offset_, step_), step_);
  lease_ = std::make_shared<Pages>(*this, begin, end_offset_);
  return true;
}

std::shared_ptr<char> BlockPool::take() {
  if (idle_.empty()) {
    blocks_.push_back(std::make_unique_for_overwrite<char[]>(kBlockSize));
    idle_.reserve(blocks_.capacity());  // so that ending a lease cannot fail
    idle_.push_back(blocks_.back().get());
  }
  char* block = idle_.back();
  idle_.pop_back();
  return {block, [this](char* returned) { idle_.push_back(returned); }};
}

bool BufferedSource::extend() {
  if (room_.empty()) {
    const std::shared_ptr<char> block = pool_.take();
    std::copy(window_.begin(), window_.end(), block.get());
    window_ = {block.get(), window_.size()};
    room_ = std::span(block.get(), BlockPool::kBlockSize).subspan(window_.size());
    lease_ = block;
  }
  const size_t size = fill_(room_);
  room_ = room_.subspan(size);
  window_ = {window_.data(), window_.size() + size};
  end_offset_ += size;
  return size != 0;
}

}  // namespace perfpipe::perfdata
