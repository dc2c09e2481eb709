#include "elasticurve/elasticurve.hpp"
#include "support/fixtures.hpp"

namespace elasticurve::tests {

TEST_SUITE_BEGIN("api");

TEST_CASE("the distance of parallel segments is the difference of their square-root lengths") {
  const double a[] = {0, 0, 4, 0}, b[] = {1, 1, 10, 1};
  CHECK(distance({a, 2, 2}, {b, 2, 2}) == approximate(1));
}

TEST_CASE("align returns the rotation that aligns b with a") {
  const double a[] = {0, 0, 2, 0, 2, 1}, b[] = {0, 0, 0, 2, -1, 2}, expected[] = {0, 1, -1, 0};
  Options options;
  options.ignore_rotation = true;
  const Alignment alignment = align(Curve{a, 3, 2}, Curve{b, 3, 2}, options);
  CHECK(alignment.distance == approximate(0));
  CHECK(alignment.proven);
  for (int k = 0; k < 4; ++k) CHECK(alignment.rotation[k] == approximate(expected[k]));
}

TEST_CASE("pairwise does not depend on the worker count") {
  const std::vector<OwnedCurve> owned = Generator(8).make_planar_walks(40, 60);
  const std::vector<Curve> curves = make_views(owned);
  std::vector<double> serial(40 * 40), parallel(40 * 40);
  pairwise(curves, serial.data(), {}, 1);
  pairwise(curves, parallel.data(), {}, 4, [](std::int64_t) {});
  CHECK(serial == parallel);
  CHECK(serial[1] == distance(curves[0], curves[1]));
}

TEST_CASE("use_instruction_set rejects an unknown name") {
  CHECK_THROWS_WITH_AS(use_instruction_set("mmx"), doctest::Contains("got 'mmx'"),
                       std::invalid_argument);
}

TEST_SUITE_END();

}  // namespace elasticurve::tests
