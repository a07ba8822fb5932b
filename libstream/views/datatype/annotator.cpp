#include "views/datatype/annotator.h"

namespace perfpipe::datatype {
namespace {

Fields data_field(const Attribution& attribution) {
  if (!attribution.hit) return {{"why", explain(attribution.hit.why).name}};
  Fields fields = fields_of(attribution.hit);
  fields.add("exact", attribution.is_exact);
  return fields;
}

}  // namespace

Fields fields_of(const Hit& hit) {
  Fields fields{
      {"type", hit.whole->type().name}, {"offset", hit.offset}, {"field", hit.part->path()}};
  if (!hit.variable.empty()) fields.add("variable", hit.variable);
  return fields;
}

void Annotator::on_begin(const Recording& recording) {
  recording_ = &recording;
  attributor_.begin(recording);
  if (next_ != nullptr) next_->on_begin(recording);
}

void Annotator::on_record(const Record& record) {
  if (next_ != nullptr) next_->on_record(record);
}

void Annotator::on_sample(Sample& sample) {
  const Attribution attribution = attributor_.attribute(sample);
  profile_.add(sample, recording_->attr_of(sample.event), attribution);
  if (next_ == nullptr) return;
  // An earlier pass had the registers, so its answer stands.
  if (!sample.regs.empty() || sample.details["data"]["type"].is_null()) {
    sample.details.set("data", data_field(attribution));
  }
  // Registers are the process's memory, and nothing later needs them.
  sample.regs.clear();
  next_->on_sample(sample);
}

void Annotator::on_pause() {
  if (next_ != nullptr) next_->on_pause();
}

void Annotator::on_end() {
  attributor_.end();
  profile_.add_losses(recording_->losses());
  if (next_ != nullptr) next_->on_end();
}

}  // namespace perfpipe::datatype
