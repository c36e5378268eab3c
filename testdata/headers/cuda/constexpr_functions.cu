// Sizes that constexpr functions and type traits compute.
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <algorithm>
#include <type_traits>

constexpr int next_power(int n) { int p = 1; while (p < n) p *= 2; return p; }
constexpr int sum_to(int n) { int s = 0; for (int i = 1; i <= n; ++i) { if (i == 3) continue; s += i; } return s; }
constexpr int bits(unsigned n) { int c = 0; do { c++; } while (n >>= 1); return c; }
enum class Kind { Small, Medium, Large };
constexpr size_t width(Kind k) { switch (k) { case Kind::Small: return 1; case Kind::Medium: break; default: return 9; } return 5; }
template <class T> constexpr T larger(T a, T b) { return a > b ? a : b; }
template <class T> constexpr int lanes() { if constexpr (std::is_same_v<T, float>) return 4; else if constexpr (sizeof(T) == 8) return 2; else return 7; }
template <class... Ts> constexpr size_t total = (sizeof(Ts) + ... + 0);
template <int... Ns> constexpr int product() { return (Ns * ...); }
constexpr void twice(int& n) { n *= 2; }
constexpr int doubled(int n, int extra = 1) { twice(n); return n + extra; }
constexpr int scan() { int a[4] = {1, 2}; a[3] = 9; int s = 0; for (int x : a) s += x; return s; }
constexpr int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
constexpr int over(int) { return 3; }
constexpr int over(double) { return 11; }
struct Shape { int rows, columns = 5; constexpr int area() const { return rows * columns; } static constexpr int rank() { return 2; } };
constexpr Shape kShape{3};
struct Dims { int x, y; constexpr Dims(int a, int b) : x(a), y(b * 2) {} };
constexpr Dims kDims(2, 3);
constexpr std::array<int, 3> kSteps{2, 4, 6};
template <int N> struct Log { static const int value = 1 + Log<N / 2>::value; };
template <> struct Log<1> { enum { value = 0 }; };
template <class T, class = void> struct Lanes : std::integral_constant<int, 1> {};
template <class T> struct Lanes<T, std::void_t<typename T::lane>> : std::integral_constant<int, 8> {};
template <class T> struct Lanes<T, std::enable_if_t<std::is_floating_point<T>::value>> { static constexpr int value = 3; };
struct Laned { using lane = char; };
template <class T> constexpr int kSlots = 1;
template <class T> constexpr int kSlots<T*> = 2;
template <> constexpr int kSlots<char> = 6;
template <class A, class B> struct Both { char a[1]; };
template <class A> struct Both<A, A> { char a[2]; };
template <class A> struct Both<A*, A*> { char a[3]; };
template <class A, size_t K> struct Both<A[K], int> { char a[K]; };
template <class R, class... Ps> struct Both<R(Ps...), void> { char a[10 + sizeof...(Ps)]; };
template <class T> auto probe(int) -> decltype(T::rank(), std::true_type{});
template <class T> std::false_type probe(...);
template <size_t K> struct Bytes { char b[K]; };

extern "C" {
__global__ void k_loops(Bytes<next_power(37)> a, Bytes<sum_to(5)> b, Bytes<bits(200)> c) {}
__global__ void k_switch(Bytes<width(Kind::Small)> a, Bytes<width(Kind::Medium)> b, Bytes<width(Kind::Large)> c) {}
__global__ void k_templates(Bytes<larger(3, 9)> a, Bytes<lanes<float>()> b, Bytes<lanes<long>()> c, Bytes<lanes<char>()> d) {}
__global__ void k_folds(Bytes<total<char, int, double>> a, Bytes<product<2, 3, 4>()> b) {}
__global__ void k_mutation(Bytes<doubled(4)> a, Bytes<scan()> b, Bytes<fibonacci(12)> c, Bytes<over(1)> d, Bytes<over(1.f)> e) {}
__global__ void k_objects(Bytes<kShape.area()> a, Bytes<kShape.rows> b, Bytes<Shape::rank()> c) {}
__global__ void k_constructed(Bytes<kDims.y> a) {}
__global__ void k_array(Bytes<kSteps[1]> a, Bytes<kSteps.size()> b) {}
__global__ void k_recursion(Bytes<Log<1024>::value> a, Bytes<kSlots<int>> b, Bytes<kSlots<int*>> c, Bytes<kSlots<char>> d) {}
__global__ void k_sfinae(Bytes<Lanes<int>::value> a, Bytes<Lanes<Laned>::value> b, Bytes<Lanes<float>::value> c, Bytes<Lanes<Shape>{}> d) {}
__global__ void k_detected(Bytes<1 + decltype(probe<Shape>(0))::value> a, Bytes<1 + decltype(probe<Laned>(0))::value> b) {}
__global__ void k_ordering(Both<int, char> a, Both<int, int> b, Both<int*, int*> c, Both<char[7], int> d, Both<int(char, char), void> e) {}
__global__ void k_library(Bytes<std::max(3, 5)> a, Bytes<std::numeric_limits<uint8_t>::max()> b, std::make_unsigned_t<short> c, std::underlying_type_t<Kind> d) {}
__global__ void k_arithmetic(Bytes<(-7 / 2 + 10)> a, Bytes<(-1 < 1u ? 1 : 2)> b, Bytes<int(10 * 0.75f)> c, Bytes<(0xFFFFFFFF + 3)> d, Bytes<'\n' + '\x01' + '\0'> e) {}
}
