#pragma once

#include <string>
#include <vector>

#include "views/flame/wording.h"

namespace perfpipe::flame {

// This is what a graph says of itself, for a reader who has only the file.
struct Heading {
  struct Note {
    std::string text;
    bool is_alarm = false;  // the graph misleads anyone who misses it
  };

  // `before` is null unless two profiles are compared.
  Heading(const profile::Profile& after, const profile::Profile* before, const Wording& wording,
          const Options& options);

  std::string title;
  std::string subtitle;
  std::vector<Note> notes;
  std::string guide;  // how to read it
};

}  // namespace perfpipe::flame
