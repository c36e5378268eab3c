#![no_std]
#![feature(abi_ptx)]

use core::mem::{self, size_of};

const fn gcd(mut a: usize, mut b: usize) -> usize {
    while b != 0 {
        let rest = a % b;
        a = b;
        b = rest;
    }
    a
}
const fn factorial(n: u32) -> u32 {
    if n <= 1 {
        return 1;
    }
    n * factorial(n - 1)
}
const fn lanes(bits: u32) -> usize {
    match bits {
        8 | 16 => 7,
        17..=32 => 5,
        _ => 3,
    }
}
const fn log2(n: usize) -> usize {
    assert!(n > 0);
    let mut bits = 0;
    loop {
        if 1 << bits >= n { break; }
        bits += 1;
    }
    bits
}
const fn words<T>() -> usize { size_of::<T>().div_ceil(4) }
const fn padded<const TO: usize>(n: usize) -> usize { n.next_multiple_of(TO) }

#[derive(Clone, Copy)]
pub enum Axis { X, Y = 4, Z, Count }
pub struct Tile { pub rows: usize, pub columns: usize }
impl Tile {
    const fn area(&self) -> usize { self.rows * self.columns }
    const fn square(side: usize) -> Self { Self { rows: side, columns: side } }
}
pub trait Shape { const RANK: usize; const WORDS: usize = Self::RANK * 2; }
pub struct Cube;
impl Shape for Cube { const RANK: usize = 3; }
pub struct Grid<const N: usize>;
impl<const N: usize> Grid<N> { const CELLS: usize = N * N; }

const TILE: Tile = Tile { rows: 3, columns: 5 };
const SIDES: [usize; 3] = [2, 9, 11];
const PAIR: (u8, usize) = (1, 13);
const NAME: &str = "a\tb";
const MAGIC: &[u8; 5] = b"magic";
const LOW: u8 = !0xf0;
const SIGNED: i32 = -7 / 2 + 010;
static LIMIT: usize = 6;
macro_rules! twice { ($n:expr) => { $n * 2 }; }
macro_rules! count { () => { 0 }; ($head:tt $($tail:tt)*) => { 1 + count!($($tail)*) }; }

#[repr(C)]
pub struct Head { pub kind: u8, pub id: u64 }

#[no_mangle]
pub extern "C" fn functions(_a: [u8; gcd(84, 36)], _b: [u8; factorial(4) as usize], _c: [u8; lanes(32)], _d: [u8; log2(1000)]) {}
#[no_mangle]
pub extern "C" fn generic(_a: [u8; words::<[u8; 9]>()], _b: [u8; padded::<8>(17)], _c: [u8; Grid::<3>::CELLS]) {}
#[no_mangle]
pub extern "C" fn traits(_a: [u8; Cube::RANK], _b: [u8; <Cube as Shape>::WORDS], _c: [u8; Axis::Count as usize]) {}
#[no_mangle]
pub extern "C" fn parts(_a: [u8; TILE.columns], _b: [u8; SIDES[1]], _c: [u8; PAIR.1], _d: [u8; SIDES.len()], _e: [u8; NAME.len() + MAGIC.len()]) {}
#[no_mangle]
pub extern "C" fn methods(_a: [u8; TILE.area()], _b: [u8; Tile::square(4).area()], _c: [u8; 2usize.pow(4)], _d: [u8; 9usize.next_power_of_two()]) {}
#[no_mangle]
pub extern "C" fn wrapping(_a: [u8; LOW as usize], _b: [u8; 300u32 as u8 as usize], _c: [u8; SIGNED as usize], _d: [u8; (u8::MAX >> 3) as usize], _e: [u8; (!0u32 >> 28) as usize]) {}
#[no_mangle]
pub extern "C" fn literals(_a: [u8; b'A' as usize], _b: [u8; 0b101 + 0o7], _c: [u8; true as usize + 1], _d: [u8; LIMIT], _e: [u8; core::u8::MAX as usize]) {}
#[no_mangle]
pub extern "C" fn macros(_a: [u8; twice!(1 + 2)], _b: [u8; count!(a b c)], _c: [u8; if cfg!(target_os = "cuda") { 9 } else { 1 }]) {}
#[no_mangle]
pub extern "C" fn layouts(_a: [u8; mem::size_of::<Head>()], _b: [u8; mem::offset_of!(Head, id)], _c: [u8; size_of::<Option<&u8>>()], _d: [u8; { const N: usize = 5; N }]) {}
