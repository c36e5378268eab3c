#![no_std]
#![feature(abi_ptx)]

extern crate core as base;

#[macro_use]
mod stamps {
    macro_rules! alias { ($name:ident = $t:ty) => { pub type $name = $t; }; }
    macro_rules! define_stamp {
        ($stamp:ident, $t:ty) => {
            macro_rules! $stamp { ($name:ident) => { #[no_mangle] pub extern "C" fn $name(x: $t) -> $t { x } }; }
        };
    }
    #[macro_export]
    macro_rules! wide { () => { $crate::narrow::inner::Wide }; }
}
define_stamp!(stamp_short, [u16; 3]);
stamp_short!(stamped);
alias!(Stamped = [u8; 7]);

pub mod narrow {
    pub type Real = f32;
    type Hidden = u8;
    pub use self::inner::*;
    pub mod inner {
        pub use super::*;
        pub type Wide = [u64; 3];
        #[no_mangle]
        pub extern "C" fn sees_private(_a: [Hidden; 5], _b: super::super::Stamped) {}
    }
}
pub mod other {
    pub type Hidden = [u32; 5];
    pub(crate) enum Kind { A, B }
}
use narrow::*;
use other::{self as elsewhere, *};
use base::ffi::{c_double as Double, *};
use core::{num::NonZeroU8 as Small, option};

type Real = f64;
pub type Result<T> = core::result::Result<T, Small>;
#[repr(C)]
pub struct Box<T>(T, T);
#[repr(C)]
#[allow(non_camel_case_types)]
pub struct f16(u16, u16, u16);

pub trait Scalar { type Wide; type Lanes<T>; }
impl Scalar for f32 { type Wide = f64; type Lanes<T> = [T; 4]; }
impl<S: Scalar> Scalar for Box<S> { type Wide = Box<S::Wide>; type Lanes<T> = [T; 2]; }
pub trait Storage { type Wide; }
impl Storage for f32 { type Wide = u8; }
#[repr(C)]
pub struct Sum<S> where S: Scalar { total: S::Wide, next: *const Self }
#[repr(C)]
pub struct Tail<T: ?Sized> { len: u32, items: T }
pub trait Visit {}

#[no_mangle]
pub extern "C" fn shadowed(_a: Real, _b: Hidden, _c: Wide, _d: Box<u8>, _e: f16, _f: Result<()>) {}
#[no_mangle]
pub extern "C" fn renamed(_a: Double, _b: c_ulong, _c: option::Option<Small>, _d: elsewhere::Hidden, _e: ::core::ffi::c_int, _f: wide!()) {}
#[no_mangle]
pub extern "C" fn projected(_a: Sum<f32>, _b: Sum<Box<f32>>, _c: <f32 as Storage>::Wide, _d: <f32 as Scalar>::Lanes<u16>) {}
#[no_mangle]
pub unsafe extern "ptx-kernel" fn fat(_a: &Tail<[u8]>, _b: &Tail<u64>, _c: &dyn Visit, _d: *const (dyn Visit + Send), _e: Option<&[u8]>, _f: &CStr) {}
#[no_mangle]
pub unsafe extern "ptx-kernel" fn borrowed(_a: &(), _b: core::mem::MaybeUninit<&u32>, _c: core::pin::Pin<&mut u64>, _d: &core::cell::Cell<u16>, _e: &&u8, _f: core::cell::Cell<&u32>, _g: (&u32,), _h: for<'a> fn(&'a u8), _i: &c_void) {}

pub fn outer() {
    type Real = [u8; 3];
    {
        use other::Hidden as Real;
        #[no_mangle]
        extern "C" fn in_inner_block(_a: Real) {}
    }
    /* a /* nested */ comment with } */
    let _ = (r#"} " fn"#, '}', b'\'', "\\");
    #[no_mangle]
    extern "C" fn in_block(_a: Real) {}
    stamp_short!(stamped_in_block);
}

#[no_mangle]
pub const unsafe extern "C" fn r#qualified<'a>(/* count */ _n: u8, // trailing
    _p: &'a mut (u8), ) -> Option<&'a u8> where 'a: 'a { None }
