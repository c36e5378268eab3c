class Vector {
public:
    __host__ __device__ Vector(float* data, int size) : data_(data), size_(size) {}
    __host__ __device__ Vector(const Vector& other) : data_(other.data_), size_(other.size_) {}

    __device__ float& operator[](int i) const { return data_[i]; }
    __device__ int size() const { return size_; }

private:
    float* data_;
    int size_;
};

__attribute__((global)) void saxpy(Vector y, const float* x, float a) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < y.size()) y[i] += a * x[i];
}
