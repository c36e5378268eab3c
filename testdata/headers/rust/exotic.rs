#![no_std]
#![feature(abi_ptx, f128, never_type, transparent_unions)]

use core::cell::RefCell;
use core::cmp::Ordering;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::num::{NonZero, NonZeroI128};
use core::ops::{Range, RangeFrom, RangeInclusive};
use core::ptr::NonNull;
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};
use core::time::Duration;

#[repr(C)]
pub enum Huge { Low = 1, High = 1 << 40 }
#[repr(C)]
pub enum Unsigned { Top = 0xffff_ffff }
#[repr(C)]
pub enum Straddling { Below = -1, Top = 0xffff_ffff }
#[repr(u128)]
pub enum Vast { A, B = u128::MAX }
pub enum Negative { Low = -200, High = 5 }
#[repr(u8)]
pub enum Chained { A = b'a', B = Self::A as u8 + 2, #[cfg(test)] C(u64) }
#[repr(transparent)]
pub enum Single { Only(f32, PhantomData<u8>) }
#[repr(transparent)]
pub union Either { value: f64, nothing: () }
#[repr(C, align(8))]
pub enum Roomy { A(u8), B }
#[repr(u16)]
pub enum Marked { A(PhantomData<u64>), B(()) }
#[repr(u8)]
pub enum Pushed { A([u32; 0]), B }
#[repr(Rust, packed)]
pub struct Squeezed(u8, u32, u16);
#[repr(C)]
pub struct Switch<const ON: bool, const BIAS: i8 = -1, const KEY: char = 'k'>([u8; 3]);
#[repr(C)]
pub struct Guarded(pub(crate) u8, #[cfg(target_arch = "x86_64")] pub u64, pub(in crate) u16);
#[repr(C)]
pub union Held { pub value: ManuallyDrop<[u16; 3]>, #[cfg(not(target_os = "cuda"))] pub wide: u64 }
#[repr(C)]
pub struct Sealed<'a, T: 'a + ?Sized = [u8]>(&'a T) where T: Sync;
pub trait Kernel { extern "C" fn apply(self, by: f32) -> Self; }
impl Kernel for Guarded {
    #[export_name = "guarded_apply"]
    extern "C" fn apply(self, _by: f32) -> Self { self }
}
impl Switch<true> {
    #[no_mangle]
    pub extern "C" fn by_reference(self: &Self, mut _other: Self) {}
}

#[no_mangle]
pub unsafe extern "ptx-kernel" fn tags(_a: Huge, _b: Unsigned, _c: Straddling, _d: Vast, _e: Negative, _f: Chained, _g: Ordering) {}
#[no_mangle]
pub unsafe extern "ptx-kernel" fn wrappers(_a: Single, _b: Either, _c: Roomy, _d: Marked, _e: Pushed, _f: Squeezed) {}
#[no_mangle]
pub unsafe extern "ptx-kernel" fn configured(_a: Switch<false, { -3 }, 'x'>, _b: Guarded, _c: Held, _d: Sealed, _e: Sealed<u8>) {}
#[no_mangle]
pub unsafe extern "ptx-kernel" fn niches(_a: Option<char>, _b: Option<Option<bool>>, _c: Option<NonZeroI128>, _d: Option<NonNull<[u8]>>, _e: Option<NonZero<char>>, _f: Option<!>, _g: Result<u32, !>, _h: Option<()>) {}
#[no_mangle]
pub unsafe extern "ptx-kernel" fn atomics(_a: AtomicBool, _b: AtomicU64, _c: AtomicPtr<u8>, _d: &AtomicUsize, _e: f128) {}
#[no_mangle]
pub extern "C" fn library(_a: Range<u16>, _b: RangeFrom<u32>, _c: RangeInclusive<u32>, _d: Duration, _e: RefCell<u8>, _f: Option<Duration>) {}
#[no_mangle]
pub extern "C" fn never(_a: f128) -> ! { loop {} }
#[no_mangle]
pub extern "Rust" fn native(_a: Option<u32>, _b: (u8, f64), _c: [u16; 3], _d: &str, _e: u128) -> (f32, f32) { (0.0, 0.0) }
#[no_mangle]
pub fn native_small(_a: Guarded) -> [u8; 3] { [0; 3] }
