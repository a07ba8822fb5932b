#pragma once

#include <functional>
#include <string>

#include "event/splitter.h"
#include "io/input.h"

namespace perfpipe::cli {

// Readers push into this, ahead of a tool's own sink. It notices damage, a recording that lacks the
// end that it promised, and samples that have yet to go through psym.
class Intake final : public Sink {
 public:
  using DamageHandler = std::function<void(const Damage&, std::string_view default_input)>;

  // If `named_stacks_for` is a tool, samples without names are refused on its behalf.
  Intake(Sink& sink, DamageHandler on_damage, std::string named_stacks_for)
      : splitter_(sink), on_damage_(std::move(on_damage)), tool_(std::move(named_stacks_for)) {}

  // Calls `read`, which pushes the events of `input` into this.
  void take(const io::Input& input, bool is_raw, const std::function<void()>& read);
  // Tells later stages of damage that the user has heard of already.
  void pass_on(const Damage& damage) { splitter_.on_record(Record(damage)); }

  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_pause() override { splitter_.on_pause(); }
  void on_end() override;

 private:
  void note_position();

  Splitter splitter_;
  DamageHandler on_damage_;
  std::string tool_;

  const io::Input* input_ = nullptr;
  bool is_raw_ = false;
  Damage missing_end_;
  bool awaits_end_ = false;
  bool stopped_at_damage_ = false;
};

// The damage that ended an input's bytes early, if any did.
std::optional<Damage> fault_of(const io::Input& input);

}  // namespace perfpipe::cli
