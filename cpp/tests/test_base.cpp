#include "base/pair_index.hpp"
#include "base/procrustes.hpp"
#include "support/fixtures.hpp"

namespace elasticurve::tests {

TEST_SUITE_BEGIN("base");

TEST_CASE("dot equals the sequential sum in every dimension") {
  const double u[] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, v[] = {2, -3, 5, -7, 11, -13, 17, -19, 23};
  double expected = 0;
  for (int dim = 1; dim <= 9; ++dim) {
    expected += u[dim - 1] * v[dim - 1];
    CHECK(dot(u, v, dim) == expected);
  }
}

TEST_CASE("get_triangle_pair enumerates the strict lower triangle, also beyond 2^53") {
  for (const std::int64_t row : {1ll, 2ll, 3ll, 1000ll, 2'000'000'000ll}) {
    for (const std::int64_t column : {std::int64_t(0), row / 2, row - 1}) {
      const PairIndex actual = get_triangle_pair(row * (row - 1) / 2 + column);
      CHECK(actual.row == row);
      CHECK(actual.column == column);
    }
  }
}

TEST_CASE("solve_procrustes recovers a rotation, also from a matrix with a negative determinant") {
  CpuContext context({});
  Generator random(0);
  for (const int dim : {2, 3, 6}) {
    std::vector<double> expected(dim * dim), matrix(dim * dim), actual(dim * dim);
    set_identity(expected.data(), dim);
    for (int row = 0; row + 1 < dim; ++row) {
      const double angle = kPi * random.draw_signed();
      rotate_rows(&expected[row * dim], &expected[(row + 1) * dim], dim, std::cos(angle),
                  std::sin(angle));
    }
    for (const double smallest_scale : {0.5, -0.5}) {
      for (int k = 0; k < dim * dim; ++k)
        matrix[k] = expected[k] * (k < dim ? smallest_scale : 1 + k / dim);
      solve_procrustes(context, matrix.data(), dim, actual.data());
      for (int k = 0; k < dim * dim; ++k) CHECK(actual[k] == approximate(expected[k], 1e-10));
    }
  }
}

TEST_SUITE_END();

}  // namespace elasticurve::tests
