#![cfg_attr(target_os = "cuda", no_std, feature(register_attr), register_attr(nvvm_internal))]

use cuda_std::prelude::*;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Rgba(pub [f32; 4]);

#[kernel]
pub unsafe fn tint(channels: *mut f32, colour: Rgba, count: usize) {
    let i = thread::index_1d() as usize;
    if i < count {
        *channels.add(i) *= colour.0[i % 4];
    }
}
