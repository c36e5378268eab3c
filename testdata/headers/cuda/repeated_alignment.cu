// A class with several alignments, or with one on an earlier declaration.
struct alignas(16) alignas(4) Falling { char c; };
struct alignas(4) alignas(16) Rising { char c; };
struct __align__(16) Trailing { char c; } __attribute__((aligned(4)));
struct Member { alignas(16) alignas(4) char c; };
template <class... Ts> struct alignas(Ts...) Storage { char c; };
struct __align__(16) Announced;
struct Announced { char c; };

extern "C" __global__ void several(Falling, Rising, Trailing, Member, Storage<double, short>) {}
extern "C" __global__ void announced(Announced) {}
