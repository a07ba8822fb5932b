// There are two tables. `stacks` has each stack once, by its id. `windows` has a row for each
// series of each entry, with its sums in arrays. Both replace a row by a later one with the same
// key, and are read as if that had happened, so whatever is inserted twice counts once.
#pragma once

#include "views/history/clickhouse/connection.h"
#include "views/history/entry.h"

namespace perfpipe::history::clickhouse {

// With a cluster, each table stands for the tables NAME_local of all its shards.
void create_tables(Connection& connection, const std::string& cluster);

class Inserter {
 public:
  explicit Inserter(Connection& connection) : connection_(connection) {}

  void insert(std::span<const Entry> entries);

 private:
  Connection& connection_;
  HashSet<Fingerprint, Fingerprint::Hash> sent_stacks_;
};

}  // namespace perfpipe::history::clickhouse
