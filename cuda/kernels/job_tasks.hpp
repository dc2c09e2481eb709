// The arguments of the kernels in which a warp runs one whole job at a time.
#pragma once

#include "kernels/pairs.hpp"

namespace elasticurve::cuda {

// Each warp takes jobs until none is left. One that overflows its workspace exits and leaves its
// job unfinished, so that the host can retry that job with larger workspaces.
struct JobQueue {
  char* workspaces;
  std::size_t workspace_bytes;  // For each warp.
  int shared_bytes;
  std::int64_t first;      // The jobs are numbered from here.
  int count;               // How many to run.
  const int* pending;      // Which, counted from `first`; null means all.
  int chunk_size;          // How many a warp takes at once.
  int* next;               // Starts at 0.
  std::uint8_t* finished;  // Set for each job, counted from `first`.
  const volatile int* cancellation_flag;
};

template <class Job>
struct JobTask {
  static constexpr const char* kName = Job::kName;
  static constexpr int kWarpsPerMultiprocessor = Job::kWarpsPerMultiprocessor;
  Job job;
  JobQueue queue;
};

// Any pair under any options, by the code that a CPU thread runs.
struct GeneralJob {
  static constexpr const char* kName = "general";
  static constexpr int kWarpsPerMultiprocessor = 16;
  PairSet pairs;
  int dim;
  Options options;
  Output output;
};

}  // namespace elasticurve::cuda
