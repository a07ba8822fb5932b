#include "views/flame/picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "profile/short_names.h"
#include "views/flame/sizes.h"
#include "views/flame/xml.h"

namespace perfpipe::flame {
namespace {

using Box = Layout::Box;

std::string fitted_text(std::string_view name, double pixels) {
  const auto cells = static_cast<size_t>(std::max(pixels, 0.0) / kCell);
  return xml_text(profile::fitted(printable(name), cells));
}

// Each part is drawn below the one before it.
class Painter {
 public:
  Painter(const Graph& graph, Picture& picture)
      : graph_(graph), svg_(picture.svg), y_(picture.height) {}

  void paint_heading() {
    constexpr int kSwatchStep = 84;
    constexpr size_t kTitleCell = 11;
    const Heading& heading = graph_.heading;
    print("<text id=\"title\" x=\"{}\" y=\"30\">{}</text>\n", kMargin, xml_text(heading.title));
    print("<g id=\"legend\">\n");
    const Palette& palette = graph_.palette;
    int x = kWidth - kMargin - kSwatchStep * static_cast<int>(palette.legend().size()) + 8;
    // The legend goes below a title that would run into it.
    const size_t title_width = kTitleCell * profile::cells_of(printable(heading.title));
    y_ = kMargin + title_width < static_cast<size_t>(x) ? 32 : 32 + kRow;
    for (const Palette::Swatch& swatch : palette.legend()) {
      print("<g><circle cx=\"{}\" cy=\"{}\" r=\"5\" fill=\"{}\"/>", x + 5, y_ - 7,
            palette.colours()[swatch.colour]);
      print("<text x=\"{}\" y=\"{}\">{}</text></g>\n", x + 15, y_ - 3, swatch.caption);
      x += kSwatchStep;
    }
    print("</g>\n");
    paint_line(R"(id="subtitle")", heading.subtitle);
    for (const Heading::Note& note : heading.notes) {
      paint_line(note.is_alarm ? R"(class="note alarm")" : R"(class="note")", note.text);
    }
    y_ += 12;
  }

  void paint_timeline(const Timeline& timeline) {
    constexpr size_t kLanesShown = 4;
    const size_t lanes =
        timeline.lanes.size() > 1 ? std::min(timeline.lanes.size(), kLanesShown) : 0;
    const std::vector<Plot> plots = plots_of(timeline, lanes);
    double thread_peak = 0;
    for (size_t lane = 0; lane < lanes; ++lane) {
      thread_peak = std::max(thread_peak, peak_of(plots[lane + 1]));
    }
    const auto caption = [&timeline](size_t lane) {
      const auto& [tid, name] = timeline.lanes[lane];
      return tid ? fmt::format("{} {}", name, *tid) : name;
    };
    paint_plot(lanes == 0 ? caption(0) : "all threads", plots[0], peak_of(plots[0]), 38);
    for (size_t lane = 0; lane < lanes; ++lane) {
      paint_plot(caption(lane), plots[lane + 1], thread_peak, 15);
    }
    const auto moment = [&timeline](i64 bucket) {
      return (static_cast<double>(timeline.offset) +
              static_cast<double>(bucket) * static_cast<double>(timeline.width)) /
             1e9;
    };
    y_ += 11;
    print("<text class=\"small\" x=\"{}\" y=\"{}\">{:.3f} s</text>\n", kPlotLeft, y_, moment(0));
    print("<text class=\"small end\" x=\"{}\" y=\"{}\">{:.3f} s</text>\n", kWidth - kMargin, y_,
          moment(timeline.buckets));
    y_ += 12;
  }

  void paint_boxes() {
    const std::vector<Box> boxes = graph_.layout.widest_boxes(kLeastWidth / kSpan, kMostFrames);
    const int depth = static_cast<int>(std::ranges::max(boxes, {}, &Box::depth).depth);
    print("<g id=\"frames\" transform=\"translate(0 {})\">\n",
          graph_.options.icicle ? y_ : y_ + depth * kRow);
    for (const Box& box : boxes) paint_box(box);
    print("</g>\n");
    y_ += (depth + 1) * kRow;
    paint_line(R"(id="guide")", graph_.heading.guide);
    y_ += 8;
  }

  void paint_hottest() {
    constexpr size_t kRows = 5;
    constexpr int kHalf = kSpan / 2;
    const bool compares = graph_.stacks.compares();
    const std::vector<u32> hottest = hottest_functions(2 * kRows);
    paint_line(R"(class="head")",
               compares ? "Largest changes of self" : "Hottest functions: self and total");
    for (size_t at = 0; at < hottest.size(); ++at) {
      const int x = kMargin + static_cast<int>(at / kRows) * kHalf;
      const int y = y_ + static_cast<int>(at % kRows + 1) * 16;
      const FunctionWeights& function = graph_.functions[hottest[at]];
      const profile::Weight whole = graph_.stacks.total().after;
      const std::string figures =
          compares ? fmt::format("{:>15}  ", graph_.wording.change(function.self))
                   : fmt::format("{:>7} {:>7}  ", percent(function.self.after, whole),
                                 percent(function.total.after, whole));
      const double room = kHalf - kCell * static_cast<double>(profile::cells_of(figures) + 2);
      print("<text class=\"name\" x=\"{}\" y=\"{}\">{}{}</text>\n", x, y, xml_text(figures),
            fitted_text(graph_.labels[hottest[at]].name, room));
    }
    y_ += static_cast<int>(std::min(hottest.size(), kRows)) * 16 + kMargin;
  }

 private:
  static constexpr int kPlotLeft = kMargin + 138;

  // For each state, this has each bucket's weight in that state and those before it.
  using Plot = std::array<std::vector<double>, kStateNames.size()>;

  static double peak_of(const Plot& plot) { return std::ranges::max(plot.back()); }

  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    svg_ += fmt::format(format, std::forward<Args>(args)...);
  }

  void paint_line(std::string_view attributes, std::string_view text) {
    y_ += kRow;
    print("<text {} x=\"{}\" y=\"{}\">{}</text>\n", attributes, kMargin, y_, xml_text(text));
  }

  // The first plot is of all threads, and the rest are of the first lanes.
  std::vector<Plot> plots_of(const Timeline& timeline, size_t lanes) const {
    Plot empty;
    empty.fill(std::vector<double>(timeline.buckets));
    std::vector<Plot> plots(lanes + 1, empty);
    const auto add = [this](const TimeGrid::Run& run, Plot& plot) {
      const auto state = static_cast<size_t>(graph_.stacks.state(run.series.stack));
      for (std::vector<double>& layer : std::span(plot).subspan(state)) {
        for (double& weight : std::span(layer).subspan(run.first, run.length)) weight += run.weight;
      }
    };
    for (const TimeGrid::Run& run : timeline.runs) {
      add(run, plots[0]);
      if (run.series.thread < lanes) add(run, plots[run.series.thread + 1]);
    }
    return plots;
  }

  void paint_plot(std::string_view caption, const Plot& plot, double peak, int height) {
    constexpr int kPlotWidth = kWidth - kMargin - kPlotLeft;
    print("<text class=\"name\" x=\"{}\" y=\"{}\">{}</text>", kMargin, y_ + height / 2 + 4,
          fitted_text(caption, kPlotLeft - kMargin - kPadding));
    print(R"(<rect class="track" x="{}" y="{}" width="{}" height="{}"/>)", kPlotLeft, y_,
          kPlotWidth, height);
    y_ += height;
    const double step = kPlotWidth / static_cast<double>(plot[0].size());
    for (size_t state = graph_.stacks.has_waits() ? plot.size() : 1; state-- > 0;) {
      print(R"(<path fill="{}" d="M{} {})", Palette::area_of(state), kPlotLeft, y_);
      for (const double weight : plot[state]) {
        print("V{:.1f}h{:.3f}", y_ - height * weight / peak, step);
      }
      print("V{}z\"/>\n", y_);
    }
    y_ += 2;
  }

  size_t colour_of(const Box& box) const {
    const Palette& palette = graph_.palette;
    if (palette.meaning() == Palette::Meaning::kChange) {
      const Weights weights = graph_.layout.weights(box);
      return Palette::of_change(graph_.wording.points_of_change(weights), weights.after.is_zero());
    }
    const size_t own =
        box.depth == 0 ? palette.of_root() : palette.of_label(graph_.labels[box.label]);
    if (palette.meaning() == Palette::Meaning::kKind) return own;
    return Palette::in_main_state(own, graph_.layout.by_state(box));
  }

  void paint_box(const Box& box) {
    const Layout& layout = graph_.layout;
    const std::string_view name = box.depth == 0 ? "all" : graph_.labels[box.label].name;
    const Weights weights = layout.weights(box);
    const bool shows_states = graph_.palette.meaning() == Palette::Meaning::kState;
    const ByState parts = shows_states ? layout.by_state(box) : ByState();
    const std::string states = graph_.wording.states(parts);
    const double x = kMargin + layout.left(box) * kSpan;
    const int y = static_cast<int>(box.depth) * (graph_.options.icicle ? kRow : -kRow);
    const double width = layout.width(box) * kSpan;
    const double inked = width - std::min(width / 4, 1.0);

    print(R"(<g data-node="{}"{}><title>{} ({})</title>)", box.node,
          weights.after.is_zero() ? R"( class="vanished")" : "", xml_text(name),
          xml_text(graph_.wording.measures(weights) + (states.empty() ? "" : "; " + states)));
    print(R"(<rect x="{:.2f}" y="{}" width="{:.2f}" height="{}" rx="2" fill="{}"/>)", x, y, inked,
          kRow - 1, graph_.palette.colours()[colour_of(box)]);
    if (const std::string label = fitted_text(name, width - 2 * kPadding); !label.empty()) {
      print(R"(<text x="{:.2f}" y="{}">{}</text>)", x + kPadding, y + kRow - 6, label);
    }
    paint_mixture(parts, weights.after, x, y + kRow - 3, inked);
    print("</g>\n");
  }

  // A box has the colour of its main state, so a bar along its foot shows a mixture.
  void paint_mixture(const ByState& parts, profile::Weight whole, double x, int y, double width) {
    const auto length = [&](profile::Weight part) { return width * part.percent_of(whole) / 100; };
    if (std::ranges::count_if(parts, [&](auto part) { return length(part) >= 1; }) < 2) return;
    for (size_t state = 0; state < parts.size(); x += length(parts[state++])) {
      print(R"(<path d="M{0:.2f} {1}h{2:.2f}v2H{0:.2f}z" fill="{3}"/>)", x, y, length(parts[state]),
            Palette::ink_of(state));
    }
  }

  std::vector<u32> hottest_functions(size_t most) const {
    std::vector<std::pair<double, u32>> ranked;
    for (u32 id = 0; id < graph_.functions.size(); ++id) {
      const Weights& self = graph_.functions[id].self;
      const double heat = graph_.stacks.compares() ? std::abs(graph_.wording.points_of_change(self))
                                                   : self.after.to_double();
      if (heat > 0) ranked.emplace_back(-heat, id);
    }
    std::vector<u32> hottest(std::min(most, ranked.size()));
    std::partial_sort(ranked.begin(), ranked.begin() + std::ssize(hottest), ranked.end());
    for (size_t at = 0; at < hottest.size(); ++at) hottest[at] = ranked[at].second;
    return hottest;
  }

  const Graph& graph_;
  std::string& svg_;
  int& y_;
};

}  // namespace

Picture::Picture(const Graph& graph) {
  Painter painter(graph, *this);
  painter.paint_heading();
  if (graph.timeline) painter.paint_timeline(*graph.timeline);
  painter.paint_boxes();
  painter.paint_hottest();
}

}  // namespace perfpipe::flame
