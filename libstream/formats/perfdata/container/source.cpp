#include "formats/perfdata/container/source.h"

#include <algorithm>

namespace perfpipe::perfdata {
namespace {

constexpr u64 kUsualStep = u64{1} << 20;
constexpr u64 kSmallStep = u64{256} << 10;
constexpr u64 kWorthAThread = 8 * kUsualStep;

}  // namespace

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

  void evict() const { source_.pager_.leave(begin_, end_ - begin_); }

 private:
  MappedSource& source_;
  u64 begin_;
  u64 end_;
};

MappedSource::MappedSource(const io::MappedFile& file, u64 begin, u64 end, Company company)
    : Source(begin),
      file_(file),
      pager_(file, company == Company::kAlone && end - begin > kWorthAThread
                       ? io::Pager::Thread::kOwn
                       : io::Pager::Thread::kCallers),
      end_(end),
      step_(company == Company::kAlone ? kUsualStep : kSmallStep) {}

bool MappedSource::extend() {
  constexpr u64 kMaxResidentLeases = 16;
  if (end_offset_ >= end_) return false;
  if (leases_ > kMaxResidentLeases) static_cast<const Pages*>(lease_.get())->evict();

  const u64 begin = offset();
  end_offset_ = std::min(end_, (end_offset_ / step_ + 1) * step_);
  window_ = file_.bytes().substr(begin, end_offset_ - begin);
  pager_.enter(begin, window_.size());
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
