// Seeded random curves and options, biased towards degenerate cases.
#pragma once

#include <cmath>
#include <random>
#include <vector>

#include "elasticurve/options.hpp"

namespace elasticurve::tests {

enum CurveKind {
  kRandomWalk,
  kLattice,
  kMultiscale,
  kRepeatedPoints,
  kNearlyParallel,
  kNearlyOrthogonal,
  kSmooth,
  kKindCount
};

struct OwnedCurve {
  std::vector<double> points, times;
  int count, dim;

  Curve get_view() const {
    return {points.data(), count, dim, times.empty() ? nullptr : times.data()};
  }
};

inline std::vector<Curve> make_views(const std::vector<OwnedCurve>& curves) {
  std::vector<Curve> views;
  for (const OwnedCurve& curve : curves) views.push_back(curve.get_view());
  return views;
}

class Generator {
 public:
  explicit Generator(unsigned seed) : engine_(seed) {}

  // In [0, bound).
  int draw_integer(int bound) { return int(engine_() % unsigned(bound)); }
  bool draw_one_in(int count) { return draw_integer(count) == 0; }
  // In [0, 1) and in [-1, 1).
  double draw_uniform() { return engine_() / 4294967296.; }
  double draw_signed() { return 2 * draw_uniform() - 1; }

  OwnedCurve make_curve(int count, int dim, int kind) {
    OwnedCurve curve{std::vector<double>(std::size_t(count) * dim), {}, count, dim};
    const double phase = 6 * draw_uniform(), noise = std::pow(10., -16 * draw_uniform());
    for (int point = 1; point < count; ++point) {
      const double scale = kind == kMultiscale ? std::pow(10., -12 * draw_uniform()) : 1;
      const bool is_repeated = kind == kRepeatedPoints && draw_one_in(2);
      const int axis = draw_integer(dim);
      for (int k = 0; k < dim; ++k) {
        double step = is_repeated ? 0 : scale * draw_signed();
        if (kind == kLattice) step = draw_integer(3) - 1;  // Gives many exact ties.
        if (kind == kNearlyParallel) step = (k == 0) + noise * draw_signed();
        if (kind == kNearlyOrthogonal) step = (k == axis) + noise * draw_signed();
        if (kind == kSmooth) step = std::sin(phase * (k + 1) + 7. * (k + 1) * point / count);
        curve.points[point * dim + k] = curve.points[(point - 1) * dim + k] + step;
      }
    }
    if (draw_one_in(4)) {
      for (int point = 0; point < count; ++point)
        curve.times.push_back(point + 0.9 * draw_uniform());
    }
    return curve;
  }

  std::vector<OwnedCurve> make_planar_walks(int curve_count, int max_point_count) {
    std::vector<OwnedCurve> curves;
    for (int k = 0; k < curve_count; ++k)
      curves.push_back(make_curve(2 + draw_integer(max_point_count - 1), 2, kRandomWalk));
    return curves;
  }

  std::pair<OwnedCurve, OwnedCurve> make_curve_pair(int max_point_count,
                                                    int extra_point_count = 0) {
    const int dim = draw_one_in(20) ? 4 + draw_integer(4) : 1 + draw_integer(3),
              kind = draw_integer(kKindCount);
    const OwnedCurve a = make_curve(2 + draw_integer(max_point_count - 1), dim, kind);
    OwnedCurve b = make_curve(2 + draw_integer(max_point_count - 1) + extra_point_count, dim,
                              draw_one_in(3) ? draw_integer(kKindCount) : kind);
    if (draw_one_in(10)) {
      b = a;
      const double noise = std::pow(10., -17 * draw_uniform());
      for (double& value : b.points) value += noise * draw_signed();
    }
    return {a, b};
  }

  Options make_options(int dim, bool with_pose) {
    Options options;
    options.penalty = draw_one_in(5) ? std::pow(10., 4 * draw_signed()) : 0;
    options.neighbourhood = 1 + draw_integer(kMaxNeighbourhood);
    options.band = draw_one_in(4) ? 0.001 + 0.3 * draw_uniform() : 1;
    options.training.layer = Layer(draw_integer(4));
    options.training.layers = 1 + draw_integer(3);
    options.training.steps = with_pose || draw_one_in(50) ? 3 : 0;
    options.closed = with_pose && draw_one_in(2);
    options.ignore_rotation = with_pose && draw_one_in(2);
    options.ignore_direction = with_pose && draw_one_in(3);
    options.ignore_reflection =
        with_pose && (options.ignore_rotation || dim == 1) && draw_one_in(3);
    return options;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace elasticurve::tests
