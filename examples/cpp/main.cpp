// Compares a unit segment with an L of unit length, whose distance is sqrt(2 - sqrt 2).
#include <cmath>
#include <cstdio>
#include <elasticurve/elasticurve.hpp>

int main() {
  const double segment[] = {0, 0, 1, 0};
  const double corner[] = {0, 0, 0.5, 0, 0.5, 0.5};
  const elasticurve::Curve a{segment, 2, 2}, b{corner, 3, 2};

  const double distance = elasticurve::distance(a, b);
  const elasticurve::Alignment stiff = elasticurve::align(a, b, {.penalty = 0.1});
  std::printf("distance %.6f, or %.6f with a penalty\n", distance, stiff.distance);
  return std::fabs(distance - std::sqrt(2 - std::sqrt(2.))) < 1e-12 ? 0 : 1;
}
