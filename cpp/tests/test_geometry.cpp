#include "geometry/closure.hpp"
#include "geometry/coarse_curve.hpp"
#include "geometry/search_band.hpp"
#include "geometry/transforms.hpp"
#include "support/fixtures.hpp"

namespace elasticurve::tests {

TEST_SUITE_BEGIN("geometry");

TEST_CASE("a closed polyline adds a closing edge unless the last point repeats the first") {
  const double points[] = {0, 0, 1, 0, 0, 1, 0, 0};
  CHECK(Polyline(Curve{points, 3, 2}, false).get_edge_count() == 2);
  CHECK(Polyline(Curve{points, 3, 2}, true).get_edge_count() == 3);
  CHECK(Polyline(Curve{points, 4, 2}, true).get_edge_count() == 3);
}

TEST_CASE("compute_safe_norm neither overflows nor underflows") {
  for (const double scale : {1e-200, 1., 1e200})
    CHECK(compute_safe_norm(2, [&](int k) { return (3 + k) * scale; }) / scale == approximate(5));
}

TEST_CASE("write_inverse_srvt inverts write_srvt") {
  const OwnedCurve curve = Generator(1).make_curve(12, 3, kRepeatedPoints);
  std::vector<double> srv(11 * 3), actual(12 * 3);
  write_srvt(Polyline(curve.get_view(), false), srv.data());
  write_inverse_srvt(Curve{srv.data(), 11, 3, curve.get_view().times}, curve.points.data(),
                     actual.data());
  for (std::size_t k = 0; k < actual.size(); ++k) CHECK(actual[k] == approximate(curve.points[k]));
}

TEST_CASE("prepare_curve merges collinear edges, drops repeated points and normalizes") {
  CpuContext context({});
  const SrvView srv = prepare_srv(context, {{0, 0, 1, 0, 3, 0, 3, 0, 3, 1}, {}, 5, 2});
  REQUIRE(srv.count == 2);
  CHECK(srv[0][0] == approximate(std::sqrt(0.75)));
  CHECK(srv[1][1] == approximate(0.5));
}

TEST_CASE("coarsen_curve stays within its capacity and covers the source") {
  CpuContext context({});
  const SrvView source = prepare_srv(context, Generator(2).make_curve(300, 2, kMultiscale));
  const CoarseCurve coarse = coarsen_curve(context, source, 16);
  CHECK(coarse.srv.count <= get_max_coarse_edge_count(16));
  CHECK(coarse.map_to_source(0) == 0);
  CHECK(coarse.map_to_source(coarse.srv.count) == source.count);
  CHECK(std::is_sorted(coarse.positions, coarse.positions + coarse.srv.count + 1));
}

TEST_CASE("add_line writes one point on each grid line that it crosses") {
  Point points[8];
  PathWriter writer(points, {0, 0});
  writer.add_line({3, 2});
  REQUIRE(writer.size() == 5);
  const double expected_x[] = {0, 1, 1.5, 2, 3};
  for (int k = 0; k < 5; ++k) {
    CHECK(points[k].x == approximate(expected_x[k]));
    CHECK(points[k].y == approximate(expected_x[k] * 2 / 3));
  }
}

TEST_CASE("make_diagonal_ranges contains exactly the cells of the search band") {
  CpuContext context({});
  const int n = 13, m = 21;
  const SearchBand band = make_diagonal_band(context, n, m, 0.2);
  const DiagonalRanges diagonals = make_diagonal_ranges(context, band, n, m);
  const auto contains = [](IndexRange range, int index) {
    return index >= range.first && index <= range.last;
  };
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < m; ++j)
      CHECK(contains(diagonals.ranges[i + j], i) == contains(band.get_row(i, m), j));
  }
}

TEST_CASE("project_to_closed makes the edges sum to zero") {
  std::vector<double> srv = {1, 0, 0, 1.2, -0.7, 0, 0.1, -1};
  cpu::project_to_closed(srv, 2);
  for (int k = 0; k < 2; ++k) {
    double sum = 0;
    for (int edge = 0; edge < 4; ++edge)
      sum += srv[2 * edge + k] * std::hypot(srv[2 * edge], srv[2 * edge + 1]);
    CHECK(sum == approximate(0));
  }
}

TEST_SUITE_END();

}  // namespace elasticurve::tests
