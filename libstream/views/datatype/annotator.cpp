#include "views/datatype/annotator.h"

namespace perfpipe::datatype {
namespace {

Fields data_field(const Attribution& attribution) {
  const Hit& hit = attribution.hit;
  if (!hit) return {{"why", explain(hit.why).name}};
  return {{"type", hit.whole->type().name},
          {"offset", hit.offset},
          {"field", hit.part->path()},
          {"exact", attribution.is_exact}};
}

}  // namespace

void Annotator::on_begin(const Recording& recording) {
  attributor_.begin(recording);
  if (next_ != nullptr) next_->on_begin(recording);
}

void Annotator::on_record(const Record& record) {
  if (next_ != nullptr) next_->on_record(record);
}

void Annotator::on_sample(Sample& sample) {
  const Attribution attribution = attributor_.attribute(sample);
  profile_.add(sample, attribution);
  if (next_ == nullptr) return;
  sample.details.set("data", data_field(attribution));
  next_->on_sample(sample);
}

void Annotator::on_pause() {
  if (next_ != nullptr) next_->on_pause();
}

void Annotator::on_end() {
  attributor_.end();
  if (next_ != nullptr) next_->on_end();
}

}  // namespace perfpipe::datatype
