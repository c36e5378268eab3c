//! Device functions that the kernel in cuda/nearest.cu calls.
#![no_std]

#[repr(C)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

#[no_mangle]
pub extern "C" fn distance_squared(from: Point, to: Point) -> f32 {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    dx * dx + dy * dy
}
