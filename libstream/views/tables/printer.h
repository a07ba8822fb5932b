#pragma once

#include "base/log.h"
#include "io/output.h"
#include "views/tables/table.h"

namespace perfpipe::tables {

// This fails if NO_COLOR or TERM says that a terminal is to get no colour.
bool wants_colour();

// The printer fits a table to a terminal, or writes it whole for a pipe, or as JSON.
class Printer {
 public:
  Printer(io::Output& output, const Log& log, bool as_json)
      : output_(output), log_(log), as_json_(as_json) {}

  bool on_terminal() const { return output_.is_terminal() && !as_json_; }
  // From now on each table takes the place of the one before, or no longer does.
  void draw_in_place(bool in_place) { in_place_ = in_place && on_terminal(); }

  // Unless the user gave limits, a terminal gets as many rows of a ranking as it has room for,
  // without those that would read 0.00%. The table must have its head and foot by now.
  Limits limits_for(const Table& table, Limits given) const;
  void print(const Table& table);
  // This is true if the terminal has another size than when a table was last printed.
  bool was_resized() const { return on_terminal() && screen() != printed_on_; }
  void flush() { output_.flush(); }

 private:
  struct Screen {
    size_t width = 80;
    size_t height = 24;

    bool operator==(const Screen&) const = default;
  };

  Screen screen() const;
  void print_json(const Table& table);
  void print_for_pipe(const Table& table);
  void print_on_terminal(const Table& table);

  io::Output& output_;
  const Log& log_;
  bool as_json_;
  Screen printed_on_;
  bool in_place_ = false;
  bool has_printed_ = false;
};

}  // namespace perfpipe::tables
