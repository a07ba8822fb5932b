#include "cli/intake.h"

#include "cli/wrong_input.h"

namespace perfpipe::cli {

std::optional<Damage> fault_of(const io::Input& input) {
  if (input.fault().empty()) return std::nullopt;
  return Damage{input.name(), Damage::Unit::kOffset, input.offset(), input.fault()};
}

void Intake::take(const io::Input& input, bool is_raw, const std::function<void()>& read) {
  input_ = &input;
  is_raw_ = is_raw;
  read();
  note_position();
  if (const auto fault = fault_of(input)) on_record(Record(*fault));
}

void Intake::note_position() {
  missing_end_ = {input_->name(), Damage::Unit::kOffset, input_->offset(),
                  "the stream stops before its end line; did the stage before this one fail?"};
}

void Intake::on_record(const Record& record) {
  if (const auto* header = record.as<Header>()) {
    note_position();
    on_end();
    awaits_end_ = header->promises_end;
  } else if (record.is<End>()) {
    // The recording stays open, since a reader keeps its frames until the next header.
    awaits_end_ = false;
    return;
  } else if (const auto* damage = record.as<Damage>()) {
    // Damage that an earlier stage has passed on does not lie in this input.
    on_damage_(*damage, is_raw_ ? input_->name() : "the recording");
  }
  stopped_at_damage_ = record.is<Damage>();
  splitter_.on_record(record);
}

void Intake::on_sample(Sample& sample) {
  // A stack that jq has emptied still has psym's `comm` beside it.
  if (!tool_.empty() && sample.stack.empty() && !sample.comm) throw_needs_psym(*input_, tool_);
  stopped_at_damage_ = false;
  splitter_.on_sample(sample);
}

void Intake::on_end() {
  // A line that is cut short says as much already.
  if (std::exchange(awaits_end_, false) && !stopped_at_damage_) {
    on_damage_(missing_end_, "");
    pass_on(missing_end_);
  }
  splitter_.on_end();
}

}  // namespace perfpipe::cli
