#pragma once

#include "views/history/answer.h"
#include "views/history/label_list.h"

namespace perfpipe::history {

// A place keeps entries: a folder, or ClickHouse. Every call throws Error if it cannot do it all.
class Place {
 public:
  virtual ~Place() = default;

  virtual void init() = 0;
  virtual void start_putting() = 0;
  virtual void put(const Entry& entry) = 0;
  // This waits until all that was put is stored.
  virtual void finish_putting() = 0;
  virtual void get(const Query& query, Answer& answer) = 0;
  virtual void list(const Query& query, LabelList& list) = 0;
};

}  // namespace perfpipe::history
