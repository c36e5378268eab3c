// The libraries' types by value, under the names that mangling gives them.
#include <array>
#include <complex>
#include <cstdio>
#include <cuComplex.h>
#include <cuda.h>
#include <cuda/std/array>
#include <cuda/std/complex>
#include <cuda/std/optional>
#include <cuda/std/span>
#include <cuda/std/tuple>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>
#include <thrust/complex.h>
#include <thrust/device_ptr.h>
#include <thrust/pair.h>
#include <thrust/tuple.h>
#include <tuple>

namespace cs = cuda::std;
struct OnPair : cs::pair<int, char> { char c; };
struct OnStdPair : std::pair<int, char> { char c; };
__global__ void containers(cs::array<int, 2>, cs::span<float>, cs::span<char, 4>, cs::optional<int>, cs::tuple<int, char>, cs::pair<int, int>, cs::byte) {}
__global__ void complexes(cs::complex<float>, cs::complex<__half>, thrust::complex<double>, std::complex<float>, cuDoubleComplex) {}
__global__ void from_thrust(thrust::pair<int, char>, thrust::tuple<char, double>, thrust::device_ptr<float>) {}
__global__ void from_std(std::array<char, 3>, std::pair<int, char>, std::tuple<int, char>*, std::byte, std::nullptr_t, FILE*, OnPair, OnStdPair) {}
__global__ void handles(cudaStream_t, cudaEvent_t, cudaGraph_t, cudaGraphExec_t, cudaGraphNode_t, cudaMemPool_t, cudaFunction_t, cudaKernel_t, cudaLibrary_t) {}
__global__ void driver(CUcontext, CUmodule, CUarray, CUdeviceptr, CUdevice, CUresult, const __grid_constant__ CUtensorMap map) {}
__global__ void runtime(cudaError_t, cudaArray_t, cudaArray_const_t, cudaMipmappedArray_t, cudaTextureObject_t, cudaMemcpyKind, cudaDataType, cudaRoundMode) {}
__global__ void records(cudaPitchedPtr, cudaExtent, cudaPos, cudaChannelFormatDesc, dim3, double4_32a, ulong4_16a, char3, ushort4) {}
__global__ void halves(half2, nv_bfloat162, __half_raw, __half2_raw, __nv_bfloat16_raw, __nv_bfloat162_raw) {}
__global__ void tiny(__nv_fp8_e8m0, __nv_fp8x4_e8m0, __nv_fp6_e2m3, __nv_fp6x2_e3m2, __nv_fp6x4_e3m2, __nv_fp4_e2m1, __nv_fp4x2_e2m1, __nv_fp4x4_e2m1, __nv_fp8_interpretation_t, __nv_saturation_t) {}
__global__ void storage(__nv_fp4x2_storage_t, __nv_fp4x4_storage_t, __nv_fp6x2_storage_t, __nv_fp6x4_storage_t, uint, ushort, ulong, clock_t, ssize_t, int_fast16_t) {}
__device__ void by_value(cs::span<float>, cs::optional<double>, cs::complex<__half>, cs::complex<__nv_bfloat16>, thrust::device_ptr<int>, std::pair<int, char>, std::complex<double>, dim3) {}
__device__ cs::optional<short> optional_result(cs::tuple<>, cs::tuple<char>) { return {}; }
