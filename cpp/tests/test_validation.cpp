#include "support/fixtures.hpp"
#include "validation/checks.hpp"

namespace elasticurve::tests {

TEST_SUITE_BEGIN("validation");

TEST_CASE("check_curve names the curve, the sample and the value") {
  const double points[] = {0, 1, 1e200}, times[] = {0.5, 0.25};
  CHECK_NOTHROW(cpu::check_curve({points, 2, 1}, {"a"}));
  CHECK_THROWS_WITH_AS(cpu::check_curve({points, 1, 1}, {"a"}),
                       "a needs at least 2 points, but has 1", std::invalid_argument);
  CHECK_THROWS_WITH(cpu::check_curve({points, 3, 1}, {"curves", 4}),
                    "curves[4] has a value beyond 1e150 at sample 2: 1e+200");
  CHECK_THROWS_WITH(cpu::check_curve({points, 2, 1, times}, {"b"}),
                    "b has times that do not increase at sample 1: 0.25 follows 0.5");
}

TEST_CASE("check_options names the parameter and its value") {
  Options options;
  CHECK_NOTHROW(cpu::check_options(options, 2));
  options.band = 20;
  CHECK_THROWS_WITH(cpu::check_options(options, 2),
                    "band must be a fraction of the edge count in (0, 1], got 20");
  options.effort = -5;
  CHECK_THROWS_WITH(cpu::check_options(options, 2), "effort must be from 1 to 100, got -5");
  options.training.steps = -1;
  CHECK_THROWS_WITH(cpu::check_options(options, 2), "steps must be from 0 to 1,000,000, got -1");
}

TEST_CASE("check_grid_size counts only the cells in the DP's band") {
  Options options;
  CHECK_NOTHROW(cpu::check_grid_size(32768, 32768, options));
  CHECK_THROWS_AS(cpu::check_grid_size(32769, 32768, options), std::invalid_argument);
  options.method = Method::dp;
  options.band = 0.01;
  CHECK_NOTHROW(cpu::check_grid_size(100'000, 100'000, options));
}

TEST_CASE("get_paired_count broadcasts only a collection of size 1") {
  CHECK(cpu::get_paired_count(1, 4) == 4);
  CHECK(cpu::get_paired_count(0, 1) == 0);
  CHECK_THROWS_AS(cpu::get_paired_count(2, 3), std::invalid_argument);
}

TEST_SUITE_END();

}  // namespace elasticurve::tests
