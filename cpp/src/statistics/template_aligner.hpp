// Aligns open curves with one open template, which is prepared once.
#pragma once

#include <vector>

#include "geometry/path.hpp"
#include "geometry/prepared_curve.hpp"
#include "runtime/cpu_context.hpp"

namespace elasticurve::statistics {

// The pointers are into the context's arena.
struct TemplateAlignment {
  core::Path path;  // Fractional vertex indices: x into the template, y into the curve.
  double distance;
  const double* rotation;  // Applies to the curve. Null for the identity.
};

class TemplateAligner {
 public:
  // Solves at the given pose and scale, with the method and penalty of `options`. If they ignore
  // rotation, one Procrustes fit along the path follows. `template_curve` need not outlive this.
  TemplateAligner(Curve template_curve, const Options& options);
  TemplateAligner(const TemplateAligner&) = delete;
  TemplateAligner& operator=(const TemplateAligner&) = delete;

  TemplateAlignment align(cpu::CpuContext& context, Curve curve) const;

 private:
  Options options_;
  core::PreparationParameters preparation_;
  int rotation_dim_;
  std::vector<double> storage_;
  core::PreparedCurve template_;
};

// What TemplateAligner returns, for a path from a PathSolver.
TemplateAlignment score_path(cpu::CpuContext& context, Curve template_curve, Curve curve,
                             core::Path path, const Options& options);

}  // namespace elasticurve::statistics
