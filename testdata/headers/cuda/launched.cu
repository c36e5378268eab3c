// Kernel templates that no declaration instantiates: launches and addresses do.
#include <cstdint>
#include <cuda_fp16.h>
#include <type_traits>
#include <utility>

template <class T> __global__ void fill(T* out, T value, int n) {}
template <class T> __global__ void copy(T* out, const T* in) {}
template <int Block, bool Exact = false, class T> __global__ void tiled(T* out) {}
template <class F, class... Args> __global__ void apply(F f, Args... args) {}
template <class T> __global__ void shaped(T a) {}
template <class T> __global__ void shaped(T* a) {}
template <class T> struct View { T* data; int n; __host__ __device__ T* begin() const { return data; } };
template <class T> __global__ void viewed(View<T> v) {}
struct Square { float by; };
struct Derived : View<short> {};
namespace ops { enum Op { Add, Mul }; template <Op O, class T> __global__ void binary(T a) {} }

template <class T> void run(T* p) { fill<<<1, 1>>>(p, T(0), 4); }
template <int Block, class T> void descend(T* p) {
    tiled<Block><<<1, Block>>>(p);
    if constexpr (Block > 64) descend<Block / 2>(p);
}
template <class F, class... Args> void forward_all(F&& f, Args&&... args) { apply<<<1, 1>>>(f, std::forward<Args>(args)...); }
template <class T> class Solver {
public:
    Solver() { shaped<<<1, 1>>>(T()); }
    void step();
    void never() { fill<T><<<1, 1>>>(nullptr, 0, 0); }
private:
    View<T> view_;
};
template <class T> void Solver<T>::step() { viewed<<<1, 1>>>(view_); copy<<<1, 1>>>(view_.data, view_.begin()); }
template <class T> struct Whole { static void go() { ops::binary<ops::Mul, T><<<1, 1>>>(1); } };
template struct Whole<uint16_t>;
template <class T> void explicitly(T a) { ops::binary<ops::Add><<<1, 1>>>(a); }
template void explicitly(int64_t);
template <class T> void special(T a) { shaped<<<1, 1>>>(a); }
template <> void special<bool>(bool) { shaped<<<1, 1>>>(Square{}); }
template <class F> void dispatch(bool wide, F f) { if (wide) f(double{}); else f(int8_t{}); }
template <int... Ns> void each(float* p) { (tiled<Ns, true><<<1, 1>>>(p), ...); }
void (*table[])(char*, char, int) = {fill<char>};
#define DISPATCH(T, ...) [&] { using scalar_t = T; __VA_ARGS__(); }()

void host(void* raw, float* f, const float* cf, Derived d, size_t n) {
    double* pd = nullptr;
    auto* ph = static_cast<__half*>(raw);
    unsigned table[4];
    run(f);
    run<int>((int*)raw);
    copy<<<dim3(n > 4 ? 2 : 1), 32, 0, 0>>>(f + 1, cf);
    copy<<<1, 1>>>(&pd[1], pd);
    copy<<<1, 1>>>(ph, ph);
    descend<256>(table);
    forward_all(Square{2}, n * 2, 'c', cf);
    shaped<<<1, 1>>>(pd);
    shaped<<<1, 1>>>(n < 3);
    viewed<<<1, 1>>>(d);
    Solver<long> solver;
    solver.step();
    special(true);
    each<1, 2>(f);
    constexpr int kWide = 8 * 4;
    switch (n) { case 1: tiled<kWide, (kWide > 8)><<<1, 1>>>(pd); break; default: { typedef short S; fill<S><<<1, 1>>>(0, 1, 2); } }
    cudaFuncSetAttribute(fill<uint64_t>, cudaFuncAttributeMaxDynamicSharedMemorySize, 1);
    auto kernel = &tiled<7, false, char>;
    void (*typed)(long long*, const long long*) = copy;
    DISPATCH(uint8_t, [&] { copy<scalar_t><<<1, 1>>>(nullptr, nullptr); });
    dispatch(true, [&](auto zero) { ops::binary<ops::Add><<<1, 1>>>(zero); });
}
__global__ void parent(int3* p) { fill<<<1, 1>>>(p, *p, threadIdx.x); }
