#include "batch/nearest.hpp"
#include "support/fixtures.hpp"

namespace elasticurve::tests {

TEST_SUITE_BEGIN("batch");

TEST_CASE("PreparedCollection names the curve whose dimension differs") {
  const double points[6] = {};
  const Curve curves[] = {{points, 3, 2}, {points, 2, 3}};
  CHECK_THROWS_WITH(cpu::PreparedCollection(curves, "others"),
                    doctest::Contains("others[1] has dimension 3, but others[0] has dimension 2"));
}

TEST_CASE("find_nearest on several threads equals the sorted rows of the matrix") {
  const int count = 40, k = 2;
  const std::vector<OwnedCurve> owned = Generator(6).make_planar_walks(count, 60);
  const std::vector<Curve> curves = make_views(owned);
  std::vector<double> matrix(count * count);
  pairwise(curves, matrix.data());
  cpu::PreparedCollection collection(curves, "curves");
  collection.prepare({}, 4, {});
  const std::vector<Neighbour> actual = cpu::find_nearest(collection, collection, k, {}, 4, {});
  for (int row = 0; row < count; ++row) {
    std::vector<Neighbour> expected;
    for (int column = 0; column < count; ++column) {
      if (column != row) expected.push_back({matrix[row * count + column], column});
    }
    std::sort(expected.begin(), expected.end());
    CHECK(std::equal(expected.begin(), expected.begin() + k, actual.begin() + row * k));
  }
}

TEST_SUITE_END();

}  // namespace elasticurve::tests
