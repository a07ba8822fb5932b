#include "views/history/clickhouse/queries.h"

#include <fmt/format.h>

#include "event/loss_fields.h"
#include "views/history/clickhouse/wire.h"
#include "views/history/labels.h"

namespace perfpipe::history::clickhouse {
namespace {

enum class Of : u8 { kWindows, kSources };

std::string condition(const Query& query, Of what) {
  std::string sql = what == Of::kSources ? "1"
                                         : fmt::format("start_ms >= {} AND start_ms < {}",
                                                       query.since_ms, query.until_ms);
  for (const auto& [key, values] : query.labels) {
    const SourceLabel* column = source_label_named(key);
    if ((column != nullptr) != (what == Of::kSources)) continue;
    std::vector<std::string> choices;
    for (const std::string& value : values) {
      if (column == nullptr) {
        choices.push_back(
            fmt::format("has(labels, {})", literal(fmt::format("{}={}", key, value))));
      } else if (Query::takes_prefix(key)) {
        choices.push_back(fmt::format("startsWith({}, {})", column->name, literal(value)));
      } else {
        choices.push_back(fmt::format("{} = {}", column->name, literal(value)));
      }
    }
    sql += fmt::format(" AND ({})", fmt::join(choices, " OR "));
  }
  return sql;
}

// A window that a spool has dropped may have arrived after all, and then nothing was lost.
void select_windows(Connection& connection, const Query& query, Answer& answer) {
  std::string of_window;
  std::string totals;
  for (const auto& [name, count] : kLossFields) {
    of_window += fmt::format(", max({0}) AS its_{0}", name);
    totals += fmt::format(", sum(its_{})", name);
  }
  Reply reply(connection.run(fmt::format(
      "SELECT host, count(), min(its_start), max(its_end), sum(its_dropped){} FROM ("
      "SELECT host, id, min(start_ms) AS its_start, max(end_ms) AS its_end, "
      "min(dropped_samples) AS its_dropped{} FROM `{}`.windows WHERE {} GROUP BY host, id "
      "HAVING max({}) OR its_dropped > 0) GROUP BY host FORMAT RowBinary",
      totals, of_window, connection.endpoint().database, condition(query, Of::kWindows),
      condition(query, Of::kSources))));
  while (reply.has_more()) {
    const std::string host(reply.text());
    const u64 count = reply.number();
    const Window span{reply.number(), reply.number()};
    const u64 dropped = reply.number();
    Losses losses;
    for (const LossField& field : kLossFields) losses.*field.count = reply.number();
    losses.samples += dropped;
    answer.add_windows(count, span, losses, host);
  }
}

using StackNumbers = HashMap<Fingerprint, u32, Fingerprint::Hash>;

StackNumbers select_stacks(Connection& connection, std::span<const Fingerprint> ids,
                           StackBook& book) {
  constexpr size_t kIdsAtOnce = 100'000;
  StackNumbers numbers;
  std::vector<u32> objects;
  for (size_t first = 0; first < ids.size(); first += kIdsAtOnce) {
    Reply reply(
        connection.run_with_ids(fmt::format("SELECT id, task, frames FROM `{}`.stacks WHERE id IN "
                                            "wanted LIMIT 1 BY id FORMAT RowBinary",
                                            connection.endpoint().database),
                                bytes_of(&ids[first], std::min(kIdsAtOnce, ids.size() - first))));
    while (reply.has_more()) {
      const Fingerprint id = reply.id();
      objects.assign(1, book.add_object(reply.text()));
      for (u64 left = reply.array_size(); left > 0; --left)
        objects.push_back(book.add_object(reply.text()));
      const u32 stack = book.add_stack(objects);
      if (book.id_of(stack) == id) numbers[id] = stack;
    }
  }
  if (numbers.size() < ids.size()) {
    throw Error("{} lacks {} of the stacks that its windows name", connection.endpoint().url,
                ids.size() - numbers.size());
  }
  return numbers;
}

}  // namespace

void select_sums(Connection& connection, const Query& query, Answer& answer) {
  select_windows(connection, query, answer);
  // The server's sums wrap around in silence, which the sum of their upper halves gives away.
  Reply reply(connection.run(fmt::format(
      "SELECT toUInt64({}) AS step, event, cgroup, unit, container, min(event_rank), stack, "
      "sum(its_count), "
      "sum(its_period), sum(bitShiftRight(its_period, 32)) FROM `{}`.windows FINAL "
      "ARRAY JOIN stacks AS stack, counts AS its_count, periods AS its_period WHERE {} AND {} "
      "GROUP BY step, event, cgroup, unit, container, stack FORMAT RowBinary",
      query.step_ms == 0 ? "0" : fmt::format("start_ms - start_ms % {}", query.step_ms),
      connection.endpoint().database, condition(query, Of::kWindows),
      condition(query, Of::kSources))));

  std::map<std::pair<u64, Source>, Series> groups;
  StackNumbers places;  // in `ids`
  std::vector<Fingerprint> ids;
  while (reply.has_more()) {
    std::pair<u64, Source> group{reply.number(), {}};
    for (const auto& [name, value] : kSourceLabels) group.second.*value = reply.text();
    const u64 rank = reply.number();
    Series& series = groups.try_emplace(std::move(group), Series{{}, rank}).first->second;
    series.rank = std::min(series.rank, rank);
    const auto [place, is_new] = places.try_emplace(reply.id(), ids.size());
    if (is_new) ids.push_back(place->first);
    const Sum& sum = series.sums.emplace_back(Sum{place->second, reply.number(), reply.number()});
    if (reply.number() > sum.period >> 32) throw_too_heavy();
  }

  const StackNumbers numbers = select_stacks(connection, ids, *answer.stacks());
  for (auto& [group, series] : groups) {
    for (Sum& sum : series.sums) sum.stack = numbers.at(ids[sum.stack]);
    answer.add_sums(group.first, group.second, series.rank, series.sums);
  }
}

void select_labels(Connection& connection, const Query& query, LabelList& list) {
  std::vector<std::string> of_source;
  of_source.reserve(std::size(kSourceLabels));
  for (const auto& [name, value] : kSourceLabels)
    of_source.push_back(fmt::format("concat('{0}=', {0})", name));
  Reply reply(connection.run(
      fmt::format("SELECT arrayJoin(arrayConcat(labels, [{}])) AS label, uniqExact(id), "
                  "min(start_ms), max(end_ms) "
                  "FROM `{}`.windows WHERE {} AND {} GROUP BY label FORMAT RowBinary",
                  fmt::join(of_source, ", "), connection.endpoint().database,
                  condition(query, Of::kWindows), condition(query, Of::kSources))));
  while (reply.has_more()) {
    const std::string label(reply.text());
    const u64 windows = reply.number();
    list.add(label, windows, Window{reply.number(), reply.number()});
  }
}

}  // namespace perfpipe::history::clickhouse
