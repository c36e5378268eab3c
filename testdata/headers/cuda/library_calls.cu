// Types that come from the library's functions, and from string literals.
#include <cuda/std/tuple>
#include <cuda/std/utility>
#include <cuda/std/variant>

struct Tag { char text[sizeof("rgba")]; };
struct Byte { char value; };

__device__ auto root(float x) { return sqrtf(x); }
__device__ auto both(int x) { return cuda::std::make_pair(x, 1.0); }
__global__ void tagged(Tag, cuda::std::monostate, cuda::std::tuple<Byte, short>) {}
__global__ void second(cuda::std::tuple_element_t<1, cuda::std::tuple<int, short>>) {}

template <class T> __global__ void any(T) {}
void launch() { any<<<1, 1>>>("text"); }
