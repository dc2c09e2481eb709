#include "elasticurve/elasticurve.hpp"
#include "statistics/template_aligner.hpp"
#include "statistics/timed_polyline.hpp"
#include "statistics/warps.hpp"
#include "support/fixtures.hpp"

namespace elasticurve::tests {

TEST_SUITE_BEGIN("statistics");

TEST_CASE("TemplateAligner equals align") {
  CpuContext context({});
  Generator random(7);
  const OwnedCurve a = random.make_curve(20, 2, kRandomWalk),
                   b = random.make_curve(15, 2, kRandomWalk);
  const Alignment expected = align(a.get_view(), b.get_view());
  const auto actual = statistics::TemplateAligner(a.get_view(), {}).align(context, b.get_view());
  CHECK(actual.distance == expected.distance);
  CHECK(actual.path.size == int(expected.path.size()));
}

TEST_CASE("convert_path_to_warp maps a jump to its midpoint") {
  Point points[] = {{0, 0}, {1, 0}, {1, 1}, {2, 2}};
  const double grid[] = {0, 0.5, 1};
  double warp[3];
  CpuContext context({});
  statistics::convert_path_to_warp(context, {points, 4}, grid, warp);
  CHECK(warp[1] == approximate(0.25));
}

TEST_CASE("make_strictly_increasing separates equal times") {
  double times[] = {0, 0.5, 0.5, 1};
  statistics::make_strictly_increasing(times, 10, 20);
  CHECK(times[1] < times[2]);
  CHECK(times[1] == approximate(15, 1e-6));
  CHECK(times[3] == 20);
}

TEST_SUITE_END();

}  // namespace elasticurve::tests
