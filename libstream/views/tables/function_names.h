#pragma once

#include <string>
#include <vector>

#include "profile/function.h"
#include "profile/interner.h"

namespace perfpipe::tables {

// This numbers functions, and gives each a name that selects no other when it is copied into an
// option. A name gets a suffix only where it needs one for that.
class FunctionNames {
 public:
  u32 add(profile::Function function);
  const std::vector<profile::Function>& all() const { return functions_; }

  std::string whole(u32 function) const;
  std::string fitted(u32 function, size_t cells) const;
  // This counts the functions that have its name and its object, itself included.
  u32 overloads(u32 function) const { return homes_[home_of_[function]].functions; }

 private:
  // A home is a name within one object.
  struct Home {
    u32 name;
    u32 functions = 0;
  };
  struct ShortForm {
    std::string text;
    u32 function;
  };

  std::string suffix(u32 function) const;
  bool could_mean_another(std::string_view shortened, u32 function) const;

  std::vector<profile::Function> functions_;
  std::vector<u32> home_of_;  // by function
  std::vector<Home> homes_;
  std::vector<u32> homes_of_name_;
  profile::Interner names_;
  profile::Interner objects_;
  HashMap<u64, u32> home_ids_;
  HashMap<u64, u32> function_ids_;

  // Only a terminal needs these, so they are made on demand. They are sorted by text.
  mutable std::vector<ShortForm> short_forms_;
  mutable u32 functions_with_forms_ = 0;
};

}  // namespace perfpipe::tables
