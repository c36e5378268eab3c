// Layout and triviality that only instantiation or lookup reveals.
#include <cuda_fp16.h>
#include <cstdint>
#define HD __host__ __device__

template <class T> struct Holder { T v; HD Holder(const Holder<T>& o) : v(o.v) {} };
template <class T> struct Converting { T v; HD Converting(const Converting<int>&) {} };
struct ByAlias { typedef ByAlias Self; int a; HD ByAlias(const Self&) {} };
struct ExtraDefault { int a; HD ExtraDefault(const ExtraDefault&, int = 0) {} };
struct ExtraNeeded { int a; HD ExtraNeeded(const ExtraNeeded&, int) {} };
struct LateDefault { int a; HD ~LateDefault(); };
HD LateDefault::~LateDefault() = default;
struct NonConst { int a; HD NonConst(NonConst&) {} };
struct StaticOnly { static Holder<int> shared; int a; };
struct Inherits : Converting<char> { using Converting<char>::Converting; char c; };
template <class D> struct Crtp { HD D& self() { return *static_cast<D*>(this); } };
struct Curious : Crtp<Curious> { int a; };
typedef double Real;
template <class T> struct HasReal { typedef char Real; };
template <class T> struct Dependent : HasReal<T> { Real r; };
struct Independent : HasReal<int> { Real r; };
template <class T> struct Brought : HasReal<T> { using typename HasReal<T>::Real; Real r; };
#pragma pack(push, 1)
template <class T> struct PackedTemplate { char c; T t; };
#pragma pack(pop)
template <class T> struct NaturalTemplate { char c; T t; };
#pragma pack(push, 1)
struct PackedUser { NaturalTemplate<int> n; struct In { char c; int i; } in; };
#pragma pack(pop)
template <class T, int N = 2> struct Forward;
template <class U, int K> struct Forward { U u[K]; };
template <class T> struct Outer { template <class U> struct Pair { T t; U u; }; template <class U> struct Pair<U*> { char c; }; struct Late; };
template <class T> struct Outer<T>::Late { T t[3]; };
template <> struct Outer<char>::Late { long l; };
template <class... Ts> struct All : Ts... {};
struct A { int a; }; struct B { char b; };
template <class... Ts> struct alignas(Ts...) AlignedAs { char c; };
template <int Bits> struct Field { uint32_t a : Bits; uint32_t b : 32 - Bits + 1; };
template <class T> union Either { T t; char c[5]; };
template <class T> struct Node { Node* next; Node<T>* previous; T value; };
namespace lib { template <class T> struct Trait { char c; }; }
template <> struct lib::Trait<int> { int i[2]; };
namespace lib { template <> struct Trait<long> { long l; }; }
template <class T> struct Qualified { char c[1]; };
template <class T> struct Qualified<const T> { char c[2]; };
template <class T> struct Qualified<T&> { char c[3]; };
template <template <class...> class C, class... Ts> struct Apply { C<Ts...> value; };
template <class T> struct Unwrap;
template <template <class, int> class C, class T, int N> struct Unwrap<C<T, N>> { T t[N + 1]; };
struct Final final : A { virtual HD void f() final {} };
class Private : A { char c; public: char d; };
struct AfterPrivate : Private { char e; };
struct Halves { __half2 pair; };
template <class T> using Aligned __attribute__((aligned(16))) = T;
using AlignedByte [[gnu::aligned(8)]] = char;
struct HoldsAlias { char a; AlignedByte b; };
typedef int __attribute__((aligned(8))) AlignedInt;
struct ThroughTemplate { char c; NaturalTemplate<AlignedInt> n; };
struct PointerAligned { char c; int* __attribute__((aligned(16))) p; };
struct AnonymousAligned { char c; struct __align__(8) { char d; }; union { char e; } __attribute__((aligned(4))); };
struct InitialisedFields { int a = 1; char b{2}; };
struct OnInitialised : InitialisedFields { char c; };
struct WithComplex { char c; float _Complex z; };
struct Consts { const int a; char b; };
struct OnConsts : Consts { char c; };
struct MoveAssigned { int a; char b; HD MoveAssigned& operator=(MoveAssigned&&) { return *this; } };
struct OnMoveAssigned : MoveAssigned { char c; };

extern "C" {
__device__ void f_copies(Holder<int>, Converting<int>, Converting<char>, ByAlias, ExtraDefault, ExtraNeeded) {}
__device__ void f_others(LateDefault, NonConst, StaticOnly, Inherits, Curious, Final, Halves) {}
__global__ void k_lookup(Dependent<int>, Independent, Brought<int>) {}
__global__ void k_packing(PackedTemplate<int>, NaturalTemplate<int>, PackedUser, PackedUser::In) {}
__global__ void k_nested(Forward<short>, Outer<int>::Pair<char>, Outer<int>::Pair<int*>, Outer<short>::Late, Outer<char>::Late) {}
__global__ void k_packs(All<A, B>, All<>, AlignedAs<short, double>, Apply<All, B, A>, Unwrap<Forward<int, 3>>) {}
__global__ void k_members(Field<8>, Either<int>, Node<char>, lib::Trait<char>, lib::Trait<int>, lib::Trait<long>) {}
__global__ void k_qualified(Qualified<int>, Qualified<const int>, Qualified<const int&>, Qualified<const int*>, Qualified<int* const>, Qualified<const int[2]>) {}
__global__ void k_tails(AfterPrivate, OnInitialised, OnConsts, OnMoveAssigned) {}
__global__ void k_alias(HoldsAlias) {}
__global__ void k_through(ThroughTemplate) {}
__global__ void k_pointer(PointerAligned, AnonymousAligned) {}
__global__ void k_complex(WithComplex) {}
}
