// Member functions, operators and specialisations that are defined outside their class.
struct Sample { double value; };
namespace sim {
struct Body {
    int id;
    __device__ Body(int);
    __device__ Body(const Sample&, float);
    __device__ ~Body();
    __device__ operator int() const;
    __device__ operator Sample() const;
    __device__ Body& operator+=(int);
    __device__ int operator-() &&;
    __device__ int operator[](long) volatile;
    __device__ void elsewhere(Sample);
    __device__ void unused(Sample);
    __device__ int get();
    __device__ int get() const;
    struct Part { __device__ Part* next(Body*, Part); };
    using Index = short;
    __device__ Index find(Index);
    template <class T> __device__ T as(T);
};
__device__ float scale(float);
__global__ void step(Body::Part, Sample);
}
__device__ sim::Body::Body(int) {}
sim::Body::Body(const Sample&, float) {}
sim::Body::~Body() {}
namespace sim {
Body::operator int() const { return 0; }
Body::operator Sample() const { return {}; }
Body& Body::operator+=(int) { elsewhere({}); return *this; }
int Body::operator-() && { return 0; }
int Body::operator[](long) volatile { return 0; }
int Body::get() { return 1; }
int Body::get() const { return 2; }
Body::Part* Body::Part::next(Body*, Part) { return this; }
auto Body::find(Index i) -> Index { return i; }
template <> __device__ char Body::as<char>(char a) { return a; }
}
__device__ float sim::scale(float a) { return a; }
__global__ void sim::step(Body::Part, Sample) {}

template <class T> __device__ T twice(T a) { return a; }
template <> __device__ int twice<int>(int a) { return a; }
template <class T> struct Cell { __device__ void set(T); };
template <> __device__ void Cell<Sample>::set(Sample) {}
__device__ Sample operator-(Sample a) { return a; }
__device__ bool operator<(Sample a, const Sample& b) { return true; }

__device__ int pick(int);
__device__ int pick(Sample);
extern "C" __device__ int through_inline(char);
extern "C" __device__ int only_in_dead_code(char);
static __device__ int helper() { return through_inline(1); }
static __device__ int dead() { return only_in_dead_code(1); }
__global__ void caller(int* out) { *out = pick(Sample{}) + helper(); }
namespace { extern "C" __global__ void unnamed_but_c(int) {} }
inline __global__ void inlined(int) {}
void launch() { unnamed_but_c<<<1, 1>>>(1); inlined<<<1, 1>>>(1); }
