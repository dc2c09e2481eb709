#include <algorithm>
#include <stdexcept>
#include <string>

#include "primitives/runtime.hpp"

namespace elasticurve::cuda {
namespace {

void check_status(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Otherwise the next launch would report it again.
  throw std::runtime_error(std::string("CUDA error ") + cudaGetErrorName(status) + ": " +
                           cudaGetErrorString(status));
}

cudaStream_t to_native(Stream stream) { return static_cast<cudaStream_t>(stream); }

}  // namespace

void select_device(int device_index) { check_status(cudaSetDevice(device_index)); }

int get_multiprocessor_count(int device_index) {
  int count;
  check_status(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device_index));
  return count;
}

int get_block_shared_bytes(int blocks_per_multiprocessor) {
  int device_index;
  check_status(cudaGetDevice(&device_index));
  const auto get_attribute = [&](cudaDeviceAttr attribute) {
    int value;
    check_status(cudaDeviceGetAttribute(&value, attribute, device_index));
    return value;
  };
  constexpr int kStaticSharedBytes = 512;  // For the storage of CUB's scans.
  const int byte_count =
      get_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / blocks_per_multiprocessor -
      get_attribute(cudaDevAttrReservedSharedMemoryPerBlock);
  return std::min(byte_count, get_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)) -
         kStaticSharedBytes;
}

void allow_max_shared_memory(const void* kernel) {
  check_status(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    get_block_shared_bytes(1)));
}

Stream create_stream() {
  cudaStream_t stream;
  check_status(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

bool is_stream_idle(Stream stream) {
  const cudaError_t status = cudaStreamQuery(to_native(stream));
  if (status == cudaErrorNotReady) return false;
  check_status(status);
  return true;
}

void drain_stream(Stream stream) noexcept { cudaStreamSynchronize(to_native(stream)); }

void* allocate_pinned(std::size_t byte_count) {
  void* memory;
  check_status(cudaHostAlloc(&memory, byte_count, cudaHostAllocMapped));
  return memory;
}

void copy_to_device(void* device, const void* host, std::size_t byte_count, Stream stream) {
  check_status(
      cudaMemcpyAsync(device, host, byte_count, cudaMemcpyHostToDevice, to_native(stream)));
}

void copy_to_host(void* host, const void* device, std::size_t byte_count, Stream stream) {
  check_status(
      cudaMemcpyAsync(host, device, byte_count, cudaMemcpyDeviceToHost, to_native(stream)));
}

void fill_bytes(void* device, int value, std::size_t byte_count, Stream stream) {
  check_status(cudaMemsetAsync(device, value, byte_count, to_native(stream)));
}

void check_last_launch(const char* kernel_name) {
  const cudaError_t status = cudaGetLastError();
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion) {
    throw std::runtime_error(std::string("the CUDA kernel ") + kernel_name +
                             " did not start: " + cudaGetErrorString(status) +
                             ". Update the NVIDIA driver, or rebuild elasticurve for this GPU with "
                             "-C cmake.define.CMAKE_CUDA_ARCHITECTURES=native");
  }
  check_status(status);
}

}  // namespace elasticurve::cuda
