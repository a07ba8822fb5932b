// Rust's enums and Option. cases.h explains the form.
fn black_box<T>(value: T) -> T {
    unsafe { std::ptr::read_volatile(&*std::mem::ManuallyDrop::new(value)) }
}

#[repr(C)]
pub struct Point {
    x: u64,
    y: u64,
}

#[repr(C)]
pub struct Node {
    value: u64,
    next: Option<Box<Node>>,
}

#[repr(u64)]
pub enum Shape {
    Empty,
    Circle { radius: u64 },
    Rectangle { width: u64, height: u64 },
}

// expect in_variant: *enums::Shape*, 16, *height
#[no_mangle]
#[inline(never)]
pub fn in_variant(shape: &mut Shape) {
    if let Shape::Rectangle { height, .. } = shape {
        *height = 1;
    }
}

// expect discriminant: *enums::Shape, 0, *
#[no_mangle]
#[inline(never)]
pub fn discriminant(shape: &Shape) -> bool {
    matches!(shape, Shape::Circle { .. })
}

// expect behind_option: struct enums::Point, 8, y
#[no_mangle]
#[inline(never)]
pub fn behind_option(point: Option<&mut Point>) {
    if let Some(point) = point {
        point.y = 1;
    }
}

// expect behind_box: struct enums::Node, 0, value
#[no_mangle]
#[inline(never)]
pub fn behind_box(node: &Node) -> u64 {
    node.next.as_ref().map_or(0, |next| next.value)
}

// expect in_option: *Option<enums::Point>*, 16, *y or struct enums::Point, 8, y
#[no_mangle]
#[inline(never)]
pub fn in_option(point: &mut Option<Point>) {
    if let Some(point) = point {
        point.y = 1;
    }
}

// expect in_vector: struct enums::Point, 8, y
#[no_mangle]
#[inline(never)]
pub fn in_vector(points: &mut Vec<Point>, index: usize) {
    points[index].y = 1;
}

extern "C" {
    fn mmap(at: usize, size: usize, protection: i32, flags: i32, fd: i32, offset: i64) -> *mut u8;
}

// The object's first `before` bytes lie in one page, and the rest in the next. Both are untouched.
unsafe fn fresh<T>(before: usize) -> *mut T {
    black_box(mmap(0, 3 * 4096, 3, 0x22, -1, 0).add(4096 - before).cast())
}

fn main() {
    unsafe {
        let shape = fresh::<u64>(16);
        *shape = 2;
        in_variant(&mut *shape.cast());
        black_box(discriminant(&*fresh(0)));
        behind_option(black_box(Some(&mut *fresh(0))));
        let node = Node { value: 0, next: Some(Box::from_raw(fresh(0))) };
        black_box(behind_box(black_box(&node)));
        let option = fresh::<u64>(16);
        *option = 1;
        in_option(&mut *option.cast());
        let mut points = Vec::from_raw_parts(fresh::<Point>(0), 8, 8);
        in_vector(black_box(&mut points), black_box(3));
        std::mem::forget((node, points));
    }
}
