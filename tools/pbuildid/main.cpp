#include <algorithm>

#include "cli/filter.h"
#include "cli/run.h"
#include "cli/search_options.h"
#include "formats/perfdata/reader.h"
#include "views/buildids/build_id_list.h"
#include "views/buildids/collect.h"
#include "views/buildids/local_items.h"

using namespace perfpipe;
using buildids::Item;
using buildids::ListFormat;

namespace {

struct Settings {
  ListFormat format = ListFormat::kAutomatic;
  bool verbose = false;
  bool only_hit = false;
  bool only_missing = false;
  bool kernel = false;
  bool modules = false;
  std::string collect_into;
  objects::SearchPaths paths{.symfs = "", .debug_dirs = {}, .use_debuginfod = false};
};

void add_options(cli::Options& options, Settings& settings) {
  options.flag("-v,--verbose", settings.verbose, "Print ID PATH, as --format table does");
  options.choice("--format", settings.format,
                 {{"ids", ListFormat::kIds},
                  {"table", ListFormat::kTable},
                  {"rpm", ListFormat::kRpm},
                  {"json", ListFormat::kJson}},
                 "Default: table on a terminal, else rpm where RPMs are installed, else ids");
  options.flag("-H,--with-hits", settings.only_hit, "List only objects with samples");
  options.flag("--missing", settings.only_missing, "List only objects without debug info");
  options.flag("-k,--kernel", settings.kernel, "List the running kernel");
  options.flag("-m,--kernel-maps", settings.modules, "List the loaded kernel modules");
  options.option("--collect", "DIR", settings.collect_into,
                 "Copy into DIR what psym --debug-dir DIR needs on another machine");
  cli::add_search_options(options, settings.paths);
}

// Only what can be read twice can be spared its data section.
bool head_lists_all_ids(io::Input& input, const readers::Format& format) {
  if (format.content != readers::Content::kRawEvents ||
      !(input.is_regular_file() || input.is_directory())) {
    return false;
  }
  buildids::HeadCheck check;
  perfdata::read(input, check, {.data = false});
  return check.lists_all_ids();
}

std::vector<Item> read_recording(cli::Filter& filter, io::Input& input,
                                 const readers::Format& format, const Settings& settings) {
  const bool needs_maps = settings.only_hit || !settings.collect_into.empty();
  buildids::Inventory inventory(settings.only_hit);
  filter.read_events(
      input, format, inventory, cli::Accepts::kAny,
      {.data = needs_maps || !head_lists_all_ids(input, format), .sample_details = false});
  return inventory.items();
}

bool has_id(const Item& item) { return !item.id.build_id.empty(); }

int list_build_ids(cli::Filter& filter, const Settings& settings, const Log& log) {
  std::vector<Item> items;
  const auto add = [&items](const std::vector<Item>& more) {
    items.insert(items.end(), more.begin(), more.end());
  };
  bool failed = false;
  if (settings.kernel) add({buildids::running_kernel_item()});
  if (settings.modules) add(buildids::loaded_module_items());
  if (!filter.paths().empty() || !(settings.kernel || settings.modules)) {
    filter.for_each_input(
        [&](io::Input& input, const readers::Format& format) {
          if (format.content == readers::Content::kElf) {
            add({buildids::elf_file_item(input)});
            if (has_id(items.back())) return;
            log.say("{} has no build id; link it with -Wl,--build-id", input.name());
            failed = true;
          } else {
            const std::vector<Item> found = read_recording(filter, input, format, settings);
            if (std::none_of(found.begin(), found.end(), has_id)) {
              log.say("{} holds no build ids; pcap-rec and perf record --buildid-mmap write them",
                      input.name());
            }
            add(found);
          }
        },
        [](const Damage& /*a list has no place for it*/) {});
  }

  objects::Finder finder(settings.paths, log);
  std::erase_if(items, [&](const Item& item) {
    return !item.is_hit || (settings.only_missing && buildids::has_debug_info(item, finder));
  });
  if (!settings.collect_into.empty()) {
    buildids::Collector collector(settings.collect_into, finder, settings.paths, log);
    for (const Item& item : items) collector.collect(item);
    collector.report();
  }
  const bool is_table = settings.verbose && settings.format == ListFormat::kAutomatic;
  buildids::write_build_ids(items, is_table ? ListFormat::kTable : settings.format,
                            settings.paths.symfs, filter.output(), log);
  const int status = filter.finish();
  return failed ? cli::kFailed : status;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run("pbuildid", [&](Log& log) {
    cli::Options options(log.tool(), "List the build ids of a recording, an ELF file or the kernel",
                         "pbuildid | xargs debuginfo-install");
    cli::Filter filter(options, log);
    Settings settings;
    add_options(options, settings);
    options.parse(argc, argv);
    return list_build_ids(filter, settings, log);
  });
}
