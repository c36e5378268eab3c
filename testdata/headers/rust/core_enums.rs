#![no_std]
#![allow(improper_ctypes_definitions)]
use core::{ops::Bound, sync::atomic::Ordering};

#[no_mangle]
pub extern "C" fn bounded(bound: Bound<u16>, _: Ordering) -> Bound<u16> {
    bound
}
