#include "views/history/clickhouse/tables.h"

#include <fmt/format.h>

#include "base/text.h"
#include "event/loss_fields.h"
#include "views/history/clickhouse/wire.h"

namespace perfpipe::history::clickhouse {
namespace {

constexpr size_t kMostRememberedStacks = 400'000;

constexpr auto kStackColumns = std::to_array<ColumnType>({
    {"id", "FixedString(16)"},
    {"task", "String"},
    {"frames", "Array(String)"},
});

constexpr auto kWindowColumns = std::to_array<ColumnType>({
    {"id", "FixedString(16)"},    {"start_ms", "UInt64"},
    {"end_ms", "UInt64"},         {"host", "String"},
    {"labels", "Array(String)"},  {"dropped_samples", "UInt64"},
    {"lost_samples", "UInt64"},   {"lost_records", "UInt64"},
    {"throttles", "UInt64"},      {"damaged_places", "UInt64"},
    {"multiplexed_ns", "UInt64"}, {"uncounted_ns", "UInt64"},
    {"event", "String"},          {"cgroup", "String"},
    {"unit", "String"},           {"container", "String"},
    {"event_rank", "UInt64"},     {"stacks", "Array(FixedString(16))"},
    {"counts", "Array(UInt64)"},  {"periods", "Array(UInt64)"},
});
static_assert(kLossFields.size() == 6, "each count needs a column");

struct Table {
  std::string_view name;
  std::span<const ColumnType> columns;
  std::string_view layout;
  // Rows with one key must reach one shard, which alone can tell that they are the same.
  std::string_view sharding_key;
};

// Rows are wide, so the index is dense. The unit leads its key, since most questions are of one.
constexpr std::array<Table, 2> kTables = {{
    {"stacks", kStackColumns, "ORDER BY id SETTINGS index_granularity = 256", "cityHash64(id)"},
    {"windows", kWindowColumns,
     "PARTITION BY intDiv(start_ms, 86400000) ORDER BY (unit, start_ms, id, event, cgroup, "
     "container) "
     "SETTINGS index_granularity = 128",
     "cityHash64(host)"},
}};

void add_row(Block& block, const Entry& entry, const Series& series,
             const std::vector<Fingerprint>& ids) {
  block.add(entry.id);
  block.add(entry.window.start_ms);
  block.add(entry.window.end_ms);
  block.add(entry.labels.contains(kHostLabel) ? entry.labels.at(kHostLabel) : "");
  block.add_array(entry.labels, [](const auto& label) { return label.first + '=' + label.second; });
  block.add(entry.dropped_samples);
  for (const auto& [name, count] : kLossFields) block.add(entry.losses.*count);
  for (const auto& [name, value] : kSourceLabels) block.add(series.source.*value);
  block.add(series.rank);
  block.add_array(series.sums, [&](const Sum& sum) { return ids[sum.stack]; });
  block.add_array(series.sums, [](const Sum& sum) { return sum.count; });
  block.add_array(series.sums, [](const Sum& sum) { return sum.period; });
}

}  // namespace

void create_tables(Connection& connection, const std::string& cluster) {
  const std::string& database = connection.endpoint().database;
  if (!cluster.empty() &&
      connection.run("SELECT 1 FROM system.clusters WHERE cluster = " + literal(cluster)).empty()) {
    throw Error("{} knows no cluster '{}'", connection.endpoint().url, cluster);
  }
  connection.run(fmt::format("CREATE DATABASE IF NOT EXISTS `{}`", database));
  for (const Table& table : kTables) {
    const std::string engine = connection.run(
        fmt::format("SELECT engine FROM system.tables WHERE database = {} AND name = '{}'",
                    literal(database), table.name));
    if (!engine.empty() && engine.starts_with("Distributed") == cluster.empty()) {
      throw Error("the tables in {} were made {} --cluster; use another ?database=NAME", database,
                  cluster.empty() ? "with" : "without");
    }
    std::vector<std::string> columns;
    for (const auto& [name, type] : table.columns)
      columns.push_back(fmt::format("{} {}", name, type));
    const auto create = [&](std::string_view suffix, const std::string& as) {
      connection.run(fmt::format("CREATE TABLE IF NOT EXISTS `{}`.{}{} ({}) ENGINE = {}", database,
                                 table.name, suffix, fmt::join(columns, ", "), as));
    };
    create(cluster.empty() ? "" : "_local", fmt::format("ReplacingMergeTree() {}", table.layout));
    if (cluster.empty()) continue;
    create("", fmt::format("Distributed({}, {}, '{}_local', {})", literal(cluster),
                           literal(database), table.name, table.sharding_key));
  }
}

void Inserter::insert(std::span<const Entry> entries) {
  if (sent_stacks_.size() > kMostRememberedStacks) sent_stacks_ = {};
  Block stacks(kStackColumns);
  Block windows(kWindowColumns);
  HashSet<Fingerprint, Fingerprint::Hash> new_stacks;
  for (const Entry& entry : entries) {
    const StackBook& book = *entry.stacks;
    std::vector<Fingerprint> ids;
    for (u32 stack = 0; stack < book.stack_count(); ++stack) {
      const Fingerprint id = ids.emplace_back(book.id_of(stack));
      if (sent_stacks_.contains(id) || !new_stacks.insert(id).second) continue;
      stacks.add(id);
      stacks.add(book.object(book.stack(stack).front()));
      stacks.add_array(book.stack(stack).subspan(1), [&](u32 frame) { return book.object(frame); });
    }
    for (const Series& series : entry.series) add_row(windows, entry, series, ids);
    if (entry.series.empty()) add_row(windows, entry, {}, ids);
  }
  const auto send = [&](std::string_view table, const Block& block) {
    if (block.row_count() == 0) return;
    connection_.run(
        fmt::format("INSERT INTO `{}`.{} FORMAT Native", connection_.endpoint().database, table),
        block.encode());
  };
  // Stacks go first, so that no window ever names one that is missing.
  send("stacks", stacks);
  sent_stacks_.insert(new_stacks.begin(), new_stacks.end());
  send("windows", windows);
}

}  // namespace perfpipe::history::clickhouse
