// Never run. Each MARK leaves its text in the code, where a test finds its file offset and asks
// which functions lie there. The tests also know the line numbers.
#define MARK(text) __asm__ volatile(".ascii \"<" text ">\"")
#define INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))

namespace shop {
template <class T>
INLINE void weigh(T) {
  MARK("nested");
}

namespace {
struct Scale {
  INLINE void read(unsigned long grams) { weigh(grams); }
};
}  // namespace

NOINLINE void sell(int items) {
  Scale().read(items);
  MARK("direct");
}

NOINLINE void count() {
  const auto each = []() NOINLINE {
    weigh(1.0);
    MARK("lambda");
  };
  each();
}
}  // namespace shop

static NOINLINE void tidy() { MARK("static"); }

int main(int argc, char**) {
  shop::sell(argc);
  shop::count();
  tidy();
  return 0;
}
