// Ways for C++ code to reach a member. cases.h explains the form.
#include <array>
#include <memory>
#include <span>
#include <vector>

#include "cases.h"

struct Shape {
  long kind, area;
};
struct Named {
  const char* name;
  long length;
};
struct Circle : Shape, Named {
  static int instances;
  double radius;
};
int Circle::instances;

namespace geometry {
template <class T>
class Box {
 public:
  void widen() { width_ = 2; }

 private:
  T height_, width_;
};
}  // namespace geometry

struct Widget {
  virtual long size() { return 0; }
  long x, y;
};
struct Empty {};
struct Small : Empty {
  int value;
};
struct Padded {
  Padded() {}
  long wide;
  char narrow;
};
struct InPadding : Padded {
  int tucked;
};
struct Shared : virtual Shape {
  long own;
};

// Leaves the pages untouched.
template <class T>
struct Fresh {
  using value_type = T;
  T* allocate(size_t) { return static_cast<T*>(fresh()); }
  void deallocate(T*, size_t) {}
  void construct(T*) {}
};
using Circles = std::vector<Circle, Fresh<Circle>>;

// expect own_member: struct Circle, 32, radius
CASE void own_member(Circle& circle) { circle.radius = 1; }

// expect inherited: struct Circle, 8, area
CASE void inherited(Circle* circle) { circle->area = 1; }

// expect second_base: struct Circle, 24, length
CASE void second_base(Circle* circle) { circle->length = 1; }

// expect-O2 method: class geometry::Box<int>, 4, width_
CASE void method(geometry::Box<int>* box) { box->widen(); }

// expect polymorphic: struct Widget, 16, y
CASE void polymorphic(Widget* widget) { widget->y = 1; }

// expect empty_base: struct Small, 0, value
CASE void empty_base(Small* small) { small->value = 1; }

// expect tail_padding: struct InPadding, 12, tucked
CASE void tail_padding(InPadding* object) { object->tucked = 1; }

// expect beside_virtual_base: struct Shared, 8, own
CASE void beside_virtual_base(Shared* shared) { shared->own = 1; }

// expect downcast: struct Circle, 32, radius
CASE void downcast(Shape* shape) { static_cast<Circle*>(shape)->radius = 1; }

// expect declared_downcast: struct Circle, 32, radius
CASE void declared_downcast(Shape* shape) {
  auto* circle = static_cast<Circle*>(shape);
  circle->radius = 1;
}

// expect vector_index: struct Circle, 8, area
CASE void vector_index(Circles& circles, size_t i) { circles[i].area = 1; }

// expect vector_loop: struct Circle, 32, radius
CASE void vector_loop(Circles& circles) {
  for (Circle& circle : circles) circle.radius = 1;
}

// expect span_in_registers: struct Circle, 24, length
CASE void span_in_registers(std::span<Circle> circles) { circles.back().length = 1; }

// expect smart_pointer: struct Circle, 8, area
CASE void smart_pointer(std::unique_ptr<Circle>& circle) { circle->area = 1; }

// expect lambda_capture: struct Circle, 32, radius
CASE void lambda_capture(Circle* circle) {
  const auto set = [circle]() __attribute__((always_inline)) { circle->radius = 1; };
  set();
}

CASE void may_throw(bool throws) {
  if (throws) throw 1;
}
// expect after_catch: struct Circle, 8, area
CASE void after_catch(Circle* circle) {
  try {
    may_throw(true);
  } catch (int) {
    circle->area = 1;
  }
}

template <class T>
static T* untouched() {
  return static_cast<T*>(fresh());
}

extern "C" void run_cases() {
  own_member(*untouched<Circle>());
  inherited(untouched<Circle>());
  second_base(untouched<Circle>());
  method(untouched<geometry::Box<int>>());
  polymorphic(untouched<Widget>());
  empty_base(untouched<Small>());
  tail_padding(untouched<InPadding>());
  beside_virtual_base(untouched<Shared>());
  downcast(untouched<Circle>());
  declared_downcast(untouched<Circle>());
  Circles indexed(1000);
  vector_index(indexed, 700);
  Circles looped(1000);
  vector_loop(looped);
  span_in_registers({untouched<Circle>(), 1000});
  std::unique_ptr<Circle> owned(untouched<Circle>());
  smart_pointer(owned);
  static_cast<void>(owned.release());
  lambda_capture(untouched<Circle>());
  after_catch(untouched<Circle>());
  // clang describes a class only in a unit that constructs it.
  Circle::instances = static_cast<int>(Widget().size() + Shared().own + InPadding().tucked);
}
