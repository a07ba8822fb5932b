#include "stacks/symbolize/windows.h"

#include "base/clock.h"
#include "base/error.h"
#include "event/loss_fields.h"

namespace perfpipe::symbolize {
namespace {

// A corrupt time must not ask for years of empty windows, or cut one wait into millions.
constexpr u64 kMostWindowsAtOnce = 100'000;

}  // namespace

void Windows::Open::on_sample(Sample& sum) {
  sum.window = end.window;
  sum.time = time;
  next.on_sample(sum);
}

void Windows::on_record(const Record& record) {
  const Origin& origin = recording_.origin();
  if (origin.clocks && !record.is<WindowEnd>()) {
    const auto time = record.stamp().real_time();
    if (time) advance_to(wall_time(time));
    // An idle recording has no sample to start its first window.
    if (latest_ == 0 && record.is<Feature>()) advance_to(origin.clocks->wall);
    charge_losses(time ? wall_time(time) : latest_);
  }
  if (!record.is<WindowEnd>()) next_.on_record(record);
}

void Windows::on_sample(Sample& sample) {
  u64 wall = wall_time(sample.time);
  advance_to(wall);
  if (sample.duration() == 0) return window_at(wall).merge.on_sample(sample);

  // A wait gives each window the part that lies in it.
  Sample piece = sample;
  for (u64 left = sample.duration(), pieces = 1; left != 0; left -= piece.period, ++pieces) {
    Open& open = window_at(wall);
    const u64 room = open.end.window.end_ms * kNanosecondsPerMillisecond - wall;
    piece.period = pieces == kMostWindowsAtOnce ? left : std::min(left, room);
    open.merge.on_sample(piece);
    wall += piece.period;
  }
}

void Windows::on_pause() {
  const u64 monotonic = now(CLOCK_MONOTONIC);
  if (!silent_since_) silent_since_ = monotonic;
  if (latest_ != 0)
    close_before(std::min(latest_ + monotonic - *silent_since_, now(CLOCK_REALTIME)));
  next_.on_pause();
}

void Windows::on_end() {
  if (latest_ != 0) window_at(latest_);
  while (!open_.empty()) close_oldest();
  next_.on_end();
}

u64 Windows::wall_time(std::optional<u64> time) const {
  if (!time) throw Error("--window needs each sample's time, which this input lacks");
  const auto wall = recording_.origin().wall_time(*time);
  if (!wall) {
    throw Error(
        "--window needs the time of day, which this recording lacks; record with pcap-rec, "
        "or with perf record -k CLOCK_MONOTONIC");
  }
  return std::min<u64>(*wall, std::numeric_limits<i64>::max());
}

Windows::Open& Windows::window_at(u64 wall) {
  const u64 start = wall / kNanosecondsPerMillisecond / length_ms_ * length_ms_;
  const Origin::ClockPair& clocks = *recording_.origin().clocks;
  const u64 time =
      std::max(start * kNanosecondsPerMillisecond + clocks.recording, clocks.wall) - clocks.wall;
  return open_.try_emplace(start, Window{start, start + length_ms_}, time, next_).first->second;
}

void Windows::advance_to(u64 wall) {
  silent_since_.reset();
  if (wall <= latest_) return;
  latest_ = wall;
  close_before(wall);
}

void Windows::close_before(u64 wall) {
  const u64 wall_ms = wall / kNanosecondsPerMillisecond;
  if (next_start_ms_ == 0 || wall_ms > next_start_ms_ + kMostWindowsAtOnce * length_ms_) {
    next_start_ms_ = wall_ms / length_ms_ * length_ms_;
  }
  // A window in which nothing ran is written too, since idle is not the same as unrecorded.
  for (; next_start_ms_ <= wall_ms; next_start_ms_ += length_ms_) {
    window_at(next_start_ms_ * kNanosecondsPerMillisecond);
  }
  while (!open_.empty() && open_.begin()->first + length_ms_ + kGraceInMilliseconds <= wall_ms) {
    close_oldest();
  }
}

void Windows::close_oldest() {
  auto& [start, open] = *open_.begin();
  if (start < closed_until_ms_) open.end.late = ++late_count_;
  closed_until_ms_ = std::max(closed_until_ms_, open.end.window.end_ms);
  open.merge.on_end();
  next_.on_record(Record(open.end));
  open_.erase(open_.begin());
}

void Windows::charge_losses(u64 wall) {
  const Losses losses = recording_.losses();
  for (const auto& [name, count] : kLossFields) {
    if (losses.*count <= charged_.*count) continue;
    window_at(wall).end.losses.*count +=
        losses.*count - std::exchange(charged_.*count, losses.*count);
  }
}

}  // namespace perfpipe::symbolize
