struct Point {
    float x, y;
};

// Defined in src/lib.rs.
extern "C" __device__ float distance_squared(Point from, Point to);

extern "C" __global__ void distances(const Point* points, Point centre, float* out, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = distance_squared(centre, points[i]);
}
