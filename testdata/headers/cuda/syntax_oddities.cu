// Declarations that are legal but rarely written, and that a grammar without name lookup can misread.
#include <cstdint>
#include <type_traits>

constexpr int N = 6, M = 2;
typedef int T;
template <int A, bool B = (A > 3), bool C = A < 3> struct Flags { char a[A], b[B ? 2 : 1], c[C ? 4 : 8]; };
template <class X, int K = 1> struct Box { X v[K]; };
template <class X = Box<Box<char, 3>>> struct Wrap { X x; };
template <int K> using Pick = std::conditional_t<K < 4, char, double>;
struct Casts { char a[(N) - 1], b[(N) * (M)], c[(uint8_t)-1], d[(T)(2.9)], e[N > M ? N : M], f[int(N) + T(M)], g[(N) & 3]; };
struct Shifts { Box<char, (N >> 1)> a; Box<char, N << 1> b; Box<Box<char, N * M>> c; Box<char, sizeof(T) * N> d; };
struct Words { long unsigned const int long a; unsigned volatile char b; signed c; short unsigned d; const T e; T const* const f; };
struct Point { int x; };
struct Shadow { Point Point; struct Point other; char c; };
struct Methods {
    __device__ Methods() : a{1}, b(2) {}
    template <class U, class = std::enable_if_t<(sizeof(U) > 1)>> __device__ explicit Methods(U) {}
    __device__ bool operator<(const Methods& o) const { return a < o.a; }
    __device__ bool operator>>(int) const noexcept(true) { return true; }
    __device__ int operator()(int i) const { return i; }
    __device__ auto get() const& -> Box<int> { return {}; }
    __device__ operator Box<int, 2>() const { return {}; }
    friend __device__ bool operator==(Methods, Methods) { return true; }
    static_assert(N > 1, "a; b");
    int a = N < 3 ? 1 : 2, b{3};
    int (*callback)(int) = nullptr;
    Box<char, 3> c = Box<char, 3>{};
    unsigned d : 3, : 0, e : N;
};
struct Outer { struct Inner; enum class Kind : short; };
struct Outer::Inner { double d; char c; };
enum class Outer::Kind : short { A };
typedef struct Tagged { short s; } Tagged, *TaggedPointer, TaggedPair[2];
struct { int unnamed; } instance;
enum Counted { First = 'a', Second = First + 2, Third = sizeof(Point) << 5, Last };
struct FromEnum { char a[Last - Second]; };
namespace a { namespace b { struct Deep { long l; }; } using namespace b; }
constexpr int table[] = {3, 5, 7};
constexpr int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
struct FromTable { char a[table[1]], b[sizeof(table) / sizeof(table[0])], c[grid[1][0]], d[sizeof table]; };
typedef Box<int, 2> (*Factory)(int);
alignas(8) struct Leading { char c; } leading;
struct Trailing { char c; } __attribute__((aligned(4))) trailing;
typedef __align__(8) struct { char c; } BeforeKeyword;
struct Spread { __attribute__((aligned(8))) char a, b; char c __attribute__((aligned(4))), d; char e alignas(2); };

extern "C" {
__global__ void k_flags(Flags<2> a, Flags<5> b, Wrap<> c, Pick<3> d, Pick<4> e) {}
__global__ void k_casts(Casts a, Shifts b, Words c, Shadow d) {}
__global__ void k_methods(Methods a) {}
__global__ void k_nested(Outer::Inner a, Outer::Kind b, a::Deep c, ::a::b::Deep d) {}
__global__ void k_typedefs(Tagged a, TaggedPointer b, TaggedPair c, struct Tagged d, decltype(instance) e, Factory f) {}
__global__ void k_tables(FromEnum a, FromTable b, enum Counted c) {}
__global__ void (k_bracketed)(int (a), char (*b), T (&c)[2], T) {}
__global__ auto k_trailing(short a = N < 2, Box<char, 2> b = {}) -> void {}
__global__ void k_attributes([[maybe_unused]] int a, float b __attribute__((unused)), Leading c, Trailing d, Spread e) {}
__global__ void k_before_keyword(BeforeKeyword a) {}
__device__ int f_first(char), f_second(double);
__device__ int f_first(char a) { return f_second(a); }
T __device__ static inline f_hidden() { return 0; }
}
__device__ auto deduced(int a) { if (a) return a * 2.0; return 1.0; }
__device__ const char* const* qualified(const volatile int* const a, int (*b)[2][3], void (&c)(), int Point::*d, void (Methods::*e)(int) const) { return 0; }
