// Rotational symmetry makes the best gain periodic in the angle, so a proof needs only one period.
#pragma once

#include "pose/closed/torus.hpp"

namespace elasticurve::core {

struct RotationalSymmetry {
  int order;
  double error;  // A rotation by a multiple of 2 pi / order changes a distance by at most this.
};

EC_DEVICE int compute_gcd(int a, int b) {
  while (b != 0) {
    const int remainder = a % b;
    a = b, b = remainder;
  }
  return a;
}

// The largest symmetry within `max_error`, or order 1.
EC_DEVICE RotationalSymmetry find_rotational_symmetry(const PeriodicSrv& srv, double max_error) {
  const Torus torus{srv, srv, true};
  for (int shift = 1; shift < srv.count; ++shift) {
    if (srv.count % shift != 0) continue;
    const int part_count = srv.count / shift;
    const WeightTerms terms = torus.get_weight_terms(shift, 0);
    const int turn = wrap_index(
        int(std::floor(std::atan2(terms.across, terms.along) / (2 * kPi) * part_count + 0.5)),
        part_count);
    const double cosine = std::cos(2 * kPi * turn / part_count),
                 sine = std::sin(2 * kPi * turn / part_count);
    // Any rotation is at most part_count / 2 of these shifts, forwards or backwards.
    const double max_sum = square(max_error * 2 / part_count);
    double sum = 0;
    for (int edge = 0; edge < srv.count && sum <= max_sum; ++edge) {
      const double *from = srv[edge], *to = srv[edge + shift];
      sum += square(cosine * from[0] - sine * from[1] - to[0]) +
             square(sine * from[0] + cosine * from[1] - to[1]) +
             (srv.dim > 2 ? square(from[2] - to[2]) : 0);
    }
    if (sum <= max_sum)
      return {part_count / compute_gcd(part_count, turn), std::sqrt(sum) * part_count / 2};
  }
  return {1, 0};
}

EC_DEVICE RotationalSymmetry find_rotational_symmetry(const Torus& torus, double max_error) {
  const RotationalSymmetry a = find_rotational_symmetry(torus.u, max_error / 2),
                           b = find_rotational_symmetry(torus.v, max_error / 2);
  return {a.order / compute_gcd(a.order, b.order) * b.order, a.error + b.error};
}

}  // namespace elasticurve::core
