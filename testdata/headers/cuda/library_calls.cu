// Types that come from the library's functions, and from string literals.
#include <cuda/std/tuple>
#include <cuda/std/utility>
#include <cuda/std/variant>
#include <type_traits>

struct Tag { char text[sizeof("rgba")]; };
struct Byte { char value; };

struct Longer : cuda::std::tuple<int, char> { char more; };

__global__ void longer(Longer, cuda::std::tuple<>) {}
using Grid = short[2][5];
struct Counted { char rows[std::extent_v<Grid, 1>], kinds[1 + std::is_class_v<Tag> + std::is_union_v<Tag>], code[sizeof('ab')]; };
__global__ void traits(Counted, std::remove_all_extents_t<Grid>, std::add_pointer_t<std::remove_extent_t<Grid>>, std::aligned_storage_t<20, 8>) {}
__device__ auto root(float x) { return sqrtf(x); }
__device__ auto both(int x) { return cuda::std::make_pair(x, 1.0); }
__global__ void tagged(Tag, cuda::std::monostate, cuda::std::tuple<Byte, short>) {}
__global__ void second(cuda::std::tuple_element_t<1, cuda::std::tuple<int, short>>) {}

template <class T> __global__ void any(T) {}
void launch() { any<<<1, 1>>>("text"); }
