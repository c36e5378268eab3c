// Cooperative groups, which device functions take.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;
__device__ void by_value(cg::thread_block a, cg::thread_group b, cg::grid_group c, cg::coalesced_group d, cg::thread_block_tile<32> e) {}
__device__ void by_reference(const cg::thread_block& a, cg::thread_block_tile<32>& b, const cg::grid_group& c) {}
__global__ void graphics(cudaGraphicsResource_t, cudaResourceType, cudaDeviceProp*) {}
