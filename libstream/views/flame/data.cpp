#include "views/flame/data.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "profile/short_names.h"
#include "profile/wording.h"
#include "views/flame/sizes.h"
#include "views/flame/xml.h"

namespace perfpipe::flame {
namespace {

using Column = Layout::Column;

// A list is spread over several elements, as libxml2 refuses a text of ten megabytes.
template <class Entry, class Append>
void write_list(io::Output& output, std::string_view name, const std::vector<Entry>& entries,
                Append append) {
  constexpr size_t kElementSize = size_t{1} << 20;
  std::string text;
  for (const Entry& entry : entries) {
    append(text, entry);
    if (text.size() < kElementSize && &entry != &entries.back()) continue;
    output.print("<metadata class=\"{}\">{}</metadata>\n", name, text);
    text.clear();
  }
}

void append_number(std::string& text, u64 number) {
  for (; number >= 32; number >>= 5) text += static_cast<char>('_' + (number & 31));
  text += static_cast<char>('?' + number);
}

void append_label(std::string& text, const Label& label, const Graph& graph) {
  constexpr std::array<std::string_view, 4> kKindNames = {"user", "kernel", "inlined", "JIT"};
  const FunctionWeights& function = graph.functions[label.function];
  const std::string name = printable(label.name);
  const std::string brief = profile::abbreviated(name);
  text += fmt::format("{}\t{}\t{}{}\t{}\t{}", graph.palette.of_label(label),
                      label.is_thread ? "thread" : kKindNames.at(static_cast<size_t>(label.kind)),
                      function.share_differs ? "s" : "", function.weight_differs ? "w" : "",
                      xml_text(name), brief == name ? "" : xml_text(brief));
  for (const auto& [object, line] : label.places) {
    text += fmt::format("\t{}\t{}", xml_text(object), xml_text(line));
  }
  text += '\n';
}

void write_places(const Graph& graph, io::Output& output) {
  const LabelTable& labels = graph.labels;
  const auto has_several = [](const Label& label) { return label.places.size() > 1; };
  if (std::ranges::none_of(labels.all(), has_several)) return;
  profile::Stack previous;
  write_list(output, "places", graph.layout.columns(),
             [&](std::string& text, const Column& column) {
               const profile::Stack stack = graph.stacks.stack(column.row);
               const size_t shared = std::ranges::mismatch(stack, previous).in1 - stack.begin();
               append_number(text, shared);
               for (const u32 frame : stack.subspan(shared)) {
                 if (has_several(labels[labels.label_of(frame)]))
                   append_number(text, labels.place_of(frame));
               }
               previous = stack;
             });
}

// A timer's weights are all multiples of its period, which need not be written each time.
u64 grain_of(const Timeline& timeline) {
  u64 grain = 0;
  for (const TimeGrid::Run& run : timeline.runs) {
    grain = std::gcd(grain, static_cast<u64>(run.weight));
  }
  return std::max<u64>(grain, 1);
}

void write_times(const Timeline& timeline, const Layout& layout, io::Output& output) {
  write_list(output, "threads", timeline.lanes, [](std::string& text, const Timeline::Lane& lane) {
    text += fmt::format("{}\t{}\n", lane.tid ? std::to_string(*lane.tid) : "", xml_text(lane.name));
  });
  const u64 grain = grain_of(timeline);
  const auto row_of = [](const TimeGrid::Run& run) { return run.series.stack; };
  write_list(output, "runs", layout.columns(), [&](std::string& text, const Column& column) {
    const auto first = std::partition_point(timeline.runs.begin(), timeline.runs.end(),
                                            [&](auto& run) { return row_of(run) < column.row; });
    const auto end = std::find_if(first, timeline.runs.end(),
                                  [&](auto& run) { return row_of(run) != column.row; });
    append_number(text, end - first);
    for (const TimeGrid::Run& run : std::span(first, end)) {
      append_number(text, run.series.thread);
      append_number(text, run.first);
      append_number(text, run.length);
      append_number(text, static_cast<u64>(run.weight) / grain);
    }
  });
}

std::string time_settings(const std::optional<Timeline>& timeline) {
  if (!timeline) return "null";
  return fmt::format(R"({{"offset":{},"width":{},"buckets":{},"grain":{}}})", timeline->offset,
                     timeline->width, timeline->buckets, grain_of(*timeline));
}

std::string palette_settings(const Palette& palette) {
  std::vector<std::string> states;
  states.reserve(kStateNames.size());
  for (size_t state = 0; state < kStateNames.size(); ++state) {
    states.push_back(fmt::format(R"({{"ink":"{}","area":"{}"}})", Palette::ink_of(state),
                                 Palette::area_of(state)));
  }
  return fmt::format(R"({{"colours":["{}"],"root":{},"shades":{},"states":[{}]}})",
                     fmt::join(palette.colours(), R"(",")"), palette.of_root(), Palette::kShades,
                     fmt::join(states, ","));
}

}  // namespace

void write_data(const Graph& graph, io::Output& output) {
  const Stacks& stacks = graph.stacks;
  const std::vector<Column>& columns = graph.layout.columns();
  write_list(output, "labels", graph.labels.all(),
             [&](std::string& text, const Label& label) { append_label(text, label, graph); });
  write_list(output, "stacks", columns, [&](std::string& text, const Column& column) {
    const profile::Stack added = stacks.stack(column.row).subspan(column.shared);
    append_number(text, column.shared);
    append_number(text, added.size());
    for (const u32 frame : added) append_number(text, graph.labels.label_of(frame));
  });
  write_places(graph, output);
  const auto write_side = [&](std::string_view name, profile::Weight Weights::*side) {
    write_list(output, name, columns, [&](std::string& text, const Column& column) {
      text.append((stacks.weights(column.row).*side).text()).append(" ");
    });
  };
  write_side("after", &Weights::after);
  if (stacks.compares()) write_side("before", &Weights::before);
  if (graph.timeline) write_times(*graph.timeline, graph.layout, output);
}

std::string settings_for(const Graph& graph) {
  const std::string sizes = fmt::format(
      R"({{"margin":{},"row":{},"padding":{},"cell":{},"leastWidth":{},"mostFrames":{}}})", kMargin,
      kRow, kPadding, kCell, kLeastWidth, kMostFrames);
  return fmt::format(
      R"(data-noun="{}" data-settings='{{"unit":"{}","icicle":{},"reversed":{},"compares":{},)"
      R"("absolute":{},"knowsNoise":{},"waits":{},"time":{},"sizes":{},"palette":{}}}')",
      xml_text(graph.wording.noun()), name_of(graph.wording.unit()), graph.options.icicle,
      graph.options.reverse, graph.stacks.compares(), graph.options.absolute, graph.knows_noise,
      graph.palette.meaning() == Palette::Meaning::kState, time_settings(graph.timeline), sizes,
      palette_settings(graph.palette));
}

}  // namespace perfpipe::flame
