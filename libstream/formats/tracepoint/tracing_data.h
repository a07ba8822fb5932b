#pragma once

#include <map>
#include <string>

#include "base/cursor.h"
#include "event/value.h"

namespace perfpipe::tracepoint {

// A recording describes its tracepoints with files that were copied from tracefs.
struct TracingData {
  struct Format {
    std::string system;
    std::string name;
    std::string text;
  };

  std::string version;
  std::endian order = std::endian::native;
  u8 long_size = 0;
  u32 page_size = 0;
  std::map<u64, Format> formats;  // by attr.config
  std::string printk_formats;

  // Bad data throws Malformed.
  static TracingData parse(Cursor in);
  Fields describe() const;
};

}  // namespace perfpipe::tracepoint
