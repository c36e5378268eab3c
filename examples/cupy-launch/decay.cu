extern "C" __global__ void decay(float* field, float rate, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) field[i] *= rate;
}
