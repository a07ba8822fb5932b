// The server does the adding up, on all shards at once.
#pragma once

#include "views/history/answer.h"
#include "views/history/clickhouse/connection.h"
#include "views/history/label_list.h"

namespace perfpipe::history::clickhouse {

void select_sums(Connection& connection, const Query& query, Answer& answer);
void select_labels(Connection& connection, const Query& query, LabelList& list);

}  // namespace perfpipe::history::clickhouse
