#include "cli/filter.h"
#include "cli/run.h"
#include "request.h"
#include "views/history/entry_builder.h"

using namespace perfpipe;
using cli::HistoryRequest;

namespace {

int put(const HistoryRequest& request, history::Place& place, cli::Filter& filter, const Log& log) {
  history::EntryBuilder builder(
      request.labels(), [&](const history::Entry& entry) { place.put(entry); }, log);
  place.start_putting();
  filter.read_events(builder, cli::Accepts::kSymbolized, {.sample_details = false});
  place.finish_putting();
  const int status = filter.finish();
  return status == cli::kDone && builder.unclosed() != 0 ? cli::kDamaged : status;
}

int get(const HistoryRequest& request, history::Place& place, cli::Filter& filter, const Log& log) {
  const history::Query query = request.query();
  history::Answer answer(query);
  place.get(query, answer);
  if (!request.event().empty()) answer.keep_event(request.event());
  answer.write(filter.output());
  const int status = filter.finish();
  return answer.report(log) ? cli::kDamaged : status;
}

int list(const HistoryRequest& request, history::Place& place, cli::Filter& filter) {
  history::LabelList labels;
  place.list(request.query(), labels);
  labels.write(filter.output());
  return filter.finish();
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run("phistory", [&](Log& log) -> int {
    cli::Options options("phistory", "Keep a history of profiles in a folder or in ClickHouse",
                         "phistory get /var/lib/perfpipe --since 2h | pflame > night.svg");
    cli::Filter filter(options, log, false);
    HistoryRequest request(options);
    options.parse(argc, argv);

    const HistoryRequest::Command command = request.command();
    for (const std::string& path : request.inputs()) filter.add_path(path);
    const std::unique_ptr<history::Place> place = request.open_place(log);
    switch (command) {
      case HistoryRequest::Command::kPut: return put(request, *place, filter, log);
      case HistoryRequest::Command::kGet: filter.exit(get(request, *place, filter, log));
      case HistoryRequest::Command::kList: return list(request, *place, filter);
      case HistoryRequest::Command::kInit: place->init();
    }
    return cli::kDone;
  });
}
