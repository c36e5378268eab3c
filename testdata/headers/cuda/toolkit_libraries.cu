// Types of the toolkit's math libraries.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <curand_kernel.h>
#include <cusolverDn.h>
#include <cusparse.h>

__global__ void states(curandState, curandStateMRG32k3a_t, curandStatePhilox4_32_10_t, curandStateMtgp32_t*) {}
__global__ void sobol(curandStateSobol32_t, curandStateScrambledSobol32_t, curandStateSobol64_t, curandStateScrambledSobol64_t) {}
__global__ void directions(curandDirectionVectors32_t*, curandDirectionVectors64_t*, curandGenerator_t, curandStatus_t) {}
__global__ void handles(cublasHandle_t, cublasLtHandle_t, cusolverDnHandle_t, cusparseHandle_t, cufftHandle) {}
__global__ void statuses(cublasStatus_t, cublasOperation_t, cusolverStatus_t, cusparseStatus_t, cufftResult) {}
__global__ void transforms(cufftComplex, cufftDoubleComplex, cufftReal, cufftDoubleReal) {}
