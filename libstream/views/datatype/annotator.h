#pragma once

#include "event/sink.h"
#include "views/datatype/profile.h"

namespace perfpipe::datatype {

// These are the fields of `data` in NDJSON that say what was touched.
Fields fields_of(const Hit& hit);

// The annotator types each sample and counts it. Given a next sink, it passes everything on, each
// sample with a `data` field in place of its registers.
class Annotator final : public Sink {
 public:
  Annotator(objects::Finder& finder, const Log& log, Sink* next)
      : attributor_(finder, log), next_(next) {}

  void on_begin(const Recording& recording) override;
  void on_record(const Record& record) override;
  void on_sample(Sample& sample) override;
  void on_pause() override;
  void on_end() override;

  const Profile& profile() const { return profile_; }

 private:
  Attributor attributor_;
  Profile profile_;
  Sink* next_;
  const Recording* recording_ = nullptr;
};

}  // namespace perfpipe::datatype
