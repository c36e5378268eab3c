struct Rgb {
    unsigned char r, g, b;
};

// Defined in blend.py.
extern "C" __device__ int blend(Rgb top, Rgb bottom);

extern "C" __global__ void composite(const Rgb* top, const Rgb* bottom, int* green, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) green[i] = blend(top[i], bottom[i]);
}
