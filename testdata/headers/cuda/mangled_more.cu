// Substitutions across namespaces, nested templates and enclosing classes.
#include <type_traits>
#include <array>

namespace ns {
template <class T> struct Is { static constexpr bool value = true; static constexpr int n = 2; template <int K> static constexpr int m = K; };
template <class T> constexpr bool is_v = true;
struct Tag { enum Mode { A, B }; struct In {}; template <class T> struct Of { struct Deep {}; }; typedef struct { int a; } Plain; };
template <class T, int N> struct Vec { T v[N]; };
inline namespace v1 { struct Versioned {}; template <class T> struct Has { static constexpr bool value = true; }; }
template <class T> __global__ std::enable_if_t<Is<T>::value> inside(T, Tag, Is<T>*) {}
template __global__ void inside<int>(int, Tag, Is<int>*);
template <class T> __global__ std::enable_if_t<is_v<T>> variable(T, Tag) {}
template __global__ void variable<int>(int, Tag);
template <class T> __global__ std::enable_if_t<Has<T>::value> inlined(T, Versioned) {}
template __global__ void inlined<int>(int, Versioned);
__global__ void nested(Tag::Mode, Tag::In, Tag::Of<int>, Tag::Of<Tag>::Deep, Tag::Plain, Versioned, Vec<Vec<Tag, 1>, 2>) {}
__device__ float op(float a) { return a; }
template <class T> __device__ T generic(T a) { return a; }
}
using namespace ns;
using std::is_same;
extern "C" __device__ float c_op(float a) { return a; }
template <class T> __global__ std::enable_if_t<ns::is_v<T>> outside(T, ns::Tag) {}
template __global__ void outside<int>(int, Tag);
template <class T> __global__ std::enable_if_t<Is<T>::value && is_same<T, int>::value> directive(T, Is<T>) {}
template __global__ void directive<int>(int, Is<int>);
template <class T> __global__ std::enable_if_t<::ns::Is<T>::value> rooted(T) {}
template __global__ void rooted<int>(int);
template <class T> using Alias = Is<T*>;
template <class T> __global__ void aliased(Vec<T, Alias<T>::n>) {}
template __global__ void aliased<int>(Vec<int, 2>);
template <class T> __global__ void from_std(std::decay_t<T>, std::remove_cv_t<T>, std::remove_reference_t<T>, std::remove_pointer_t<T>, std::make_signed_t<T>, std::array<T, 2>) {}
template __global__ void from_std<int>(int, int, int, int, int, std::array<int, 2>);
template <class T> __global__ void voided(std::void_t<typename T::In>*) {}
template __global__ void voided<Tag>(void*);
template <int N> __global__ void operators(Vec<char, (N << 1) % 5>, Vec<char, !N + 1>, Vec<char, (~N & 3)>, Vec<char, static_cast<int>(N)>, Vec<char, int(N) + 0>, Vec<char, N * sizeof(int)>) {}
template __global__ void operators<1>(Vec<char, 2>, Vec<char, 1>, Vec<char, 2>, Vec<char, 1>, Vec<char, 1>, Vec<char, 4>);
template <int N> __global__ void folded(Vec<char, N + (2 * 3)>, Vec<char, N + -1 + 2>, Vec<char, N + 'a'>, Vec<char, N + 1ull>, Vec<char, N + true>) {}
template __global__ void folded<1>(Vec<char, 7>, Vec<char, 2>, Vec<char, 98>, Vec<char, 2>, Vec<char, 2>);
template <size_t N> __global__ void bound(float (&)[N + 1], std::array<float, N>, Vec<char, alignof(Vec<char, N>)>) {}
template __global__ void bound<2>(float (&)[3], std::array<float, 2>, Vec<char, 1>);
template <float (*F)(float)> __global__ void functional() {}
template __global__ void functional<ns::op>();
template __global__ void functional<c_op>();
template __global__ void functional<ns::generic<float>>();
template <float F(float)> __global__ void bare(Tag) {}
template __global__ void bare<ns::op>(Tag);
template <float (&F)(float)> __global__ void referred() {}
template __global__ void referred<ns::op>();
template <class T> __global__ void wrapped(T, T*) {}
template __global__ void wrapped<const Tag*>(const Tag*, const Tag**);
template __global__ void wrapped<float (*)(Tag, float)>(float (*)(Tag, float), float (**)(Tag, float));
template <class A, class B> __global__ void twice(A, B, const A*, Vec<B, 1>) {}
template __global__ void twice<Tag, Tag>(Tag, Tag, const Tag*, Vec<Tag, 1>);
template <unsigned long long U, signed char C, bool B, Tag::Mode M, decltype(nullptr) P> __global__ void edges() {}
template __global__ void edges<~0ull, -128, false, Tag::B, nullptr>();
template <class T> __global__ void arrays(const T a[], T b[2][3], const T (*c)[4], volatile T* const d) {}
template __global__ void arrays<int>(const int*, int (*)[3], const int (*)[4], volatile int*);
template <class T> struct Outer { struct In { T t; }; enum E { X }; };
__global__ void enclosed(Outer<int>::In, Outer<int>::E, Outer<Outer<char>::In>::In, Outer<const int>) {}
__device__ void many(char*, short*, int*, long*, float*, double*, bool*, void*, char**, short**, int**, long**, float**, long**, float**, wchar_t, char16_t, __int128) {}
typedef float Row[4];
typedef enum { P } Untagged, *UntaggedPointer;
__device__ void typedefs(const Row, const Row&, Row*, UntaggedPointer, Untagged) {}
