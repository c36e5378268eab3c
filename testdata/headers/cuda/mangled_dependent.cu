// Signatures that depend on template parameters, as the mangling spells them.
#include <cstddef>
#include <type_traits>
#include <utility>

template <class T> struct Traits { using Wide = long; static constexpr int lanes = 2; template <class U> struct Re { using other = U; }; };
template <class T, int N> struct Vec { T v[N]; };
template <class... Ts> struct List {};
namespace ns { template <class T> struct Is { static constexpr bool value = true; }; enum class Kind : char { A, B = -3 }; constexpr int kTile = 4; template <class T> constexpr bool is_v = true; }
enum Order { Rows, Columns };
template <class T> using Ptr = const T*;
constexpr int twice(int n) { return 2 * n; }
__device__ float relu(float x) { return x; }
__device__ int cell;

template <class T> __global__ void member(typename Traits<T>::Wide a, typename Traits<T>::Wide* b, typename Traits<T>::template Re<char>::other c) {}
template __global__ void member<int>(long, long*, char);
template <class T> __global__ void direct(typename T::Wide a, Ptr<T> b, const T c, Vec<int, T::lanes> d) {}
template __global__ void direct<Traits<int>>(long, const Traits<int>*, Traits<int>, Vec<int, 2>);
template <int N> __global__ void arithmetic(Vec<char, N + 1> a, Vec<char, (N * 2) / ns::kTile> b, Vec<char, -(-N)> c, float (*d)[N], Vec<char, (N > 2 ? N : 2)> e) {}
template __global__ void arithmetic<4>(Vec<char, 5>, Vec<char, 2>, Vec<char, 4>, float (*)[4], Vec<char, 4>);
template <class T> __global__ void sized(Vec<T, sizeof(T)> a, Vec<T, 16 / sizeof(T)> b, Vec<T, Traits<T>::lanes> c, Vec<T, 2 + 1> d) {}
template __global__ void sized<int>(Vec<int, 4>, Vec<int, 4>, Vec<int, 2>, Vec<int, 3>);
template <class T> __global__ typename std::enable_if<std::is_integral<T>::value>::type gated(T a) {}
template __global__ void gated<int>(int);
template <class T> __global__ std::enable_if_t<ns::Is<T>::value && !std::is_same<T, char>::value> gated_ns(T a) {}
template __global__ void gated_ns<int>(int);
template <class T> __global__ std::enable_if_t<ns::is_v<T>> gated_v(T a) {}
template __global__ void gated_v<int>(int);
template <class T> __global__ std::enable_if_t<std::is_same_v<T, int>> gated_same(T a) {}
template __global__ void gated_same<int>(int);
template <class T, std::enable_if_t<sizeof(T) == 4, int> = 0> __global__ void defaulted(T a) {}
template __global__ void defaulted<int>(int);
template <class T, std::enable_if_t<sizeof(T) == 4>* = nullptr, class = void> __global__ void null_default(T a) {}
template __global__ void null_default<int>(int);
template <ns::Kind K, Order O, long L, char C, size_t S> __global__ void values() {}
template __global__ void values<ns::Kind::B, Columns, -5, 'a', 7>();
template <auto V, class T, T W> __global__ void automatic() {}
template __global__ void automatic<3u, short, 2>();
template <template <class, int> class C, class T> __global__ void higher(C<T, 2> a, C<T, 2>* b, C<int, 1> c) {}
template __global__ void higher<Vec, char>(Vec<char, 2>, Vec<char, 2>*, Vec<int, 1>);
template <class... Ts> __global__ void packs(List<Ts...> a, Vec<char, sizeof...(Ts)> b, const Ts*... c) {}
template __global__ void packs<int, char>(List<int, char>, Vec<char, 2>, const int*, const char*);
template <int... Ns> __global__ void numbers(std::integer_sequence<int, Ns...> a) {}
template __global__ void numbers<1, 2>(std::integer_sequence<int, 1, 2>);
template <float (*F)(float), int* P> __global__ void addresses(float a) {}
template __global__ void addresses<relu, &cell>(float);
template <int N> __global__ void called(Vec<char, twice(N)> a, Vec<char, (int)N> b) {}
template __global__ void called<1>(Vec<char, 2>, Vec<char, 1>);
template <class T> __global__ void chosen(std::conditional_t<sizeof(T) == 4, int, long> a, std::remove_const_t<T> b, std::make_unsigned_t<T> c) {}
template __global__ void chosen<int>(int, int, unsigned);
template <unsigned N> __global__ void converted(Vec<char, N> a, Vec<char, N + Columns> b) {}
template __global__ void converted<1>(Vec<char, 1>, Vec<char, 2>);
template <class T> __global__ void special(T a) {}
template <> __global__ void special<char>(char a) {}
template <> __global__ void special(Vec<int, 2> a) {}
template <class T> __global__ void restricted(T* __restrict__* a, T b, void (*c)(T, int) noexcept, int T::*d) {}
template __global__ void restricted<Traits<int>>(Traits<int>* __restrict__*, Traits<int>, void (*)(Traits<int>, int) noexcept, int Traits<int>::*);
extern template __global__ void special<long>(long);
template <class T> __global__ void grid(const __grid_constant__ T a) {}
template __global__ void grid<int>(const __grid_constant__ int);
