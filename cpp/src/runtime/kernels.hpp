// The SIMD kernels: one source, compiled for each instruction set and selected at run time.
#pragma once

#include "arithmetic/bound_row.hpp"
#include "arithmetic/cylinder_dp.hpp"
#include "arithmetic/dp_row.hpp"
#include "arithmetic/monotone_runs.hpp"
#include "arithmetic/pose_scan.hpp"
#include "arithmetic/single_line_bound.hpp"
#include "arithmetic/weights.hpp"

namespace elasticurve::cpu {

struct Kernels {
  const char* name;
  void (*compute_dp_row)(const core::DpRow&);
  void (*compute_bound_diagonal)(const core::BoundDiagonal&);
  void (*scan_poses)(const core::PoseScanTask&, int start);
  void (*multiply_weights)(const core::MatrixVectorTask&);
  void (*update_weights)(const core::WeightUpdateTask&);
  void (*compute_run_row)(const core::RunRow&);
  void (*run_cylinder_dp)(const core::CylinderTask&);
  // Returns the number of blocks and bounds that it evaluated.
  std::int64_t (*search_run_blocks)(const core::RunBlockSearch&);
  void (*compute_single_line_diagonal)(const core::SingleLineDiagonal&);
};

const Kernels& get_active_kernels();

}  // namespace elasticurve::cpu
