// The counts of Losses have these names wherever they are stored.
#pragma once

#include <array>

#include "event/losses.h"
#include "event/value.h"

namespace perfpipe {

struct LossField {
  std::string_view name;
  u64 Losses::*count;
};

inline constexpr std::array<LossField, 6> kLossFields = {{
    {"lost_samples", &Losses::samples},
    {"lost_records", &Losses::other_records},
    {"throttles", &Losses::throttles},
    {"damaged_places", &Losses::damaged_places},
    {"multiplexed_ns", &Losses::multiplexed_time},
    {"uncounted_ns", &Losses::uncounted_time},
}};

// Counts of zero are left out.
inline Fields fields_of(const Losses& losses) {
  Fields fields;
  for (const auto& [name, count] : kLossFields) {
    if (losses.*count != 0) fields.add(name, losses.*count);
  }
  return fields;
}

inline Losses losses_in(const Fields& fields) {
  Losses losses;
  for (const auto& [name, count] : kLossFields) losses.*count = fields[name].to_u64().value_or(0);
  return losses;
}

}  // namespace perfpipe
