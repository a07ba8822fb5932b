#include "views/flame/svg.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "views/flame/data.h"
#include "views/flame/layout.h"
#include "views/flame/palette.h"
#include "views/flame/text.h"

// The paths are from the project's root, where the compiler runs. mk/flame.mk tracks them.
asm(R"(
    .pushsection .rodata
  perfpipe_flame_css:
    .incbin "libstream/views/flame/flame.css"
    .byte 0
  perfpipe_flame_js:
    .incbin "libstream/views/flame/flame.js"
    .byte 0
    .popsection
)");

extern "C" [[gnu::visibility("hidden")]] const char perfpipe_flame_css[];
extern "C" [[gnu::visibility("hidden")]] const char perfpipe_flame_js[];

namespace perfpipe::flame {
namespace {

using Box = Layout::Box;

// Sizes are in pixels. The script is told them, and draws as this file does.
constexpr int kWidth = 1200;
constexpr int kMargin = 16;
constexpr int kHeader = 72;
constexpr int kFooter = 32;
constexpr int kRow = 18;
constexpr int kPadding = 4;
constexpr double kCell = 6.65;  // a character of flame.css's monospaced font
constexpr double kMinWidth = 0.5;
// Browsers redraw this many frames without a pause.
constexpr size_t kMaxFrames = 6000;

constexpr int kSpan = kWidth - 2 * kMargin;

class SvgWriter {
 public:
  SvgWriter(const Layout& layout, const Style& style, io::Output& output)
      : layout_(layout),
        style_(style),
        output_(output),
        compare_(layout.stacks().options().compare),
        palette_(layout.stacks()),
        unit_(xml_text(style.unit)),
        boxes_(layout.widest_boxes(kMinWidth / kSpan, kMaxFrames)) {
    for (const Box& box : boxes_) rows_ = std::max(rows_, static_cast<int>(box.depth) + 1);
  }

  void write() {
    write_opening();
    output_.print("<g id=\"frames\" transform=\"translate(0 {})\">\n",
                  style_.icicle ? kHeader : height() - kFooter - kRow);
    for (const Box& box : boxes_) write_frame(box);
    output_.write("</g>\n");
    write_header();
    write_data(layout_, output_);
    output_.print("<script><![CDATA[\n{}]]></script>\n</svg>\n",
                  std::string_view(perfpipe_flame_js));
  }

 private:
  int height() const { return kHeader + rows_ * kRow + kFooter; }
  double share_after(const Box& box) const {
    return layout_.after(box).percent_of(layout_.after(layout_.root()));
  }
  double share_before(const Box& box) const {
    return layout_.before(box).percent_of(layout_.before(layout_.root()));
  }
  std::string amount(profile::Weight weight) const { return with_commas(weight) + ' ' + unit_; }

  std::string title() const {
    if (!style_.title.empty()) return xml_text(style_.title);
    return fmt::format("{}{}", style_.icicle ? "Icicle graph" : "Flame graph",
                       compare_ ? " of changes" : "");
  }

  std::string subtitle() const {
    std::string text = amount(layout_.after(layout_.root()));
    if (compare_) {
      text += " after and " + with_commas(layout_.before(layout_.root())) +
              " before, compared as shares";
    }
    if (layout_.stacks().options().reverse) text += ", merged from the leaves";
    return text;
  }

  std::string measures(const Box& box) const {
    if (layout_.after(box).is_zero()) {
      return fmt::format("vanished; was {}, {:.2f}%", amount(layout_.before(box)),
                         share_before(box));
    }
    std::string now = fmt::format("{}, {:.2f}%", amount(layout_.after(box)), share_after(box));
    if (!compare_) return now;
    if (layout_.before(box).is_zero()) return now + "; new";
    const double points = share_after(box) - share_before(box);
    return fmt::format("{}; was {:.2f}%, {:+.2f}", now, share_before(box),
                       std::abs(points) < 0.005 ? 0 : points);
  }

  size_t colour_of(const Box& box) const {
    if (compare_) return Palette::of_change(share_before(box), share_after(box));
    if (box.depth == 0) return Palette::of_root();
    return Palette::of_label(layout_.stacks().label(box.label));
  }

  void write_opening() {
    output_.print(
        R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}"
 data-unit="{2}" data-icicle="{3}" data-colours="{4}"
)",
        kWidth, height(), unit_, style_.icicle, fmt::join(palette_.colours(), " "));
    output_.print(
        R"( data-sizes='{{"margin":{},"header":{},"footer":{},"row":{},"padding":{},"cell":{},)"
        R"("leastWidth":{},"mostFrames":{}}}'>)",
        kMargin, kHeader, kFooter, kRow, kPadding, kCell, kMinWidth, kMaxFrames);
    output_.print("\n<style><![CDATA[\n{}]]></style>\n", std::string_view(perfpipe_flame_css));
    output_.write("<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n");
  }

  void write_frame(const Box& box) {
    const std::string name =
        box.depth == 0 ? "all" : printable(layout_.stacks().label(box.label).name);
    const double x = kMargin + layout_.left(box) * kSpan;
    const int y = static_cast<int>(box.depth) * (style_.icicle ? kRow : -kRow);
    const double width = layout_.width(box) * kSpan;
    const double gap = std::min(width / 4, 1.0);
    const auto cells = static_cast<size_t>(std::max(width - 2 * kPadding, 0.0) / kCell);

    output_.print(R"(<g data-node="{}"{}><title>{} ({})</title>)", box.node,
                  layout_.after(box).is_zero() ? R"( class="vanished")" : "", xml_text(name),
                  measures(box));
    output_.print(R"(<rect x="{:.2f}" y="{}" width="{:.2f}" height="{}" rx="2" fill="{}"/>)", x, y,
                  width - gap, kRow - 1, palette_.colours()[colour_of(box)]);
    if (const std::string label = fitted(name, cells); !label.empty()) {
      output_.print(R"(<text x="{:.2f}" y="{}">{}</text>)", x + kPadding, y + kRow - 6,
                    xml_text(label));
    }
    output_.write("</g>\n");
  }

  void write_header() {
    constexpr int kSwatchStep = 84;
    output_.print(
        R"(<g id="header"><rect class="paper" width="100%" height="{0}"/>
<text id="title" x="{1}" y="30">{2}</text>
<text id="subtitle" x="{1}" y="52">{3}</text>
<g id="legend">
)",
        kHeader - 8, kMargin, title(), subtitle());
    int x = kWidth - kMargin - kSwatchStep * static_cast<int>(palette_.legend().size()) + 8;
    for (const Palette::Swatch& swatch : palette_.legend()) {
      output_.print(R"(<circle cx="{}" cy="48" r="5" fill="{}"/><text x="{}" y="52">{}</text>)",
                    x + 5, palette_.colours()[swatch.colour], x + 15, swatch.caption);
      output_.put('\n');
      x += kSwatchStep;
    }
    output_.write("</g></g>\n");
  }

  const Layout& layout_;
  const Style& style_;
  io::Output& output_;
  bool compare_;
  Palette palette_;
  std::string unit_;
  std::vector<Box> boxes_;
  int rows_ = 0;
};

}  // namespace

void write_svg(const Stacks& stacks, const Style& style, io::Output& output) {
  if (stacks.size() == 0)
    throw Error("no stacks to draw; make some with: pcap-rec -- COMMAND | psym | pfold");
  const Layout layout(stacks);
  const bool has_before = !layout.before(layout.root()).is_zero();
  if (stacks.options().compare && (!has_before || layout.after(layout.root()).is_zero())) {
    throw Error("nothing to compare; {} has no stacks with any weight",
                has_before ? "AFTER" : "BEFORE");
  }
  SvgWriter(layout, style, output).write();
}

}  // namespace perfpipe::flame
