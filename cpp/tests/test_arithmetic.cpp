#include "arithmetic/dp_steps.hpp"
#include "arithmetic/window_merging.hpp"
#include "support/fixtures.hpp"

namespace elasticurve::tests {

TEST_SUITE_BEGIN("arithmetic");

TEST_CASE("the crossings of each DP step cover it exactly") {
  CHECK(kSteps.count_within[7] == kFirstSlopedStep + 35);
  for (int code = kFirstSlopedStep; code < kSteps.count_within[kMaxNeighbourhood]; ++code) {
    const DpStep step = kSteps.steps[code];
    int total_length = 0;
    for (int k = 0; k < step.dx + step.dy - 1; ++k) total_length += get_crossing(step, k).length;
    CHECK(total_length == step.dx * step.dy);
  }
}

TEST_CASE("propagate_windows equals a maximization over sampled entry points") {
  const Window facing{0.1, 0.5, 0.2, 0, 1, kStartNode, kEmptyExitBits};
  const double weight = 0.6;
  Window exits[2];
  const int count = propagate_windows({&facing, 1}, {nullptr, 0}, {facing.get_gain(0), kStartNode},
                                      weight * weight, exits);
  REQUIRE(count == 2);
  for (const Window& window : exits) {
    const double exit = (window.lo + window.hi) / 2;
    double expected = 0;
    for (double entry = 0; entry <= exit; entry += 1e-4)
      expected = std::max(expected, facing.get_gain(entry) + weight * std::sqrt(exit - entry));
    CHECK(window.get_gain(exit) == approximate(expected, 1e-8));
  }
}

TEST_CASE("find_crossover returns the position of equal gain") {
  const Window current{0.5, 0.1, 1, 0, 1, kStartNode, kEmptyExitBits},
      next{0.3, 1, 0, 0, 1, kStartNode, kEmptyExitBits};
  const double x = find_crossover(current, next, 0, 1);
  CHECK(next.get_gain(x) == approximate(current.get_gain(x)));
}

TEST_CASE("merge_windows merges the two halves of one window") {
  const Window whole{0.1, 0.5, 0.2, 0, 1, kStartNode, kEmptyExitBits};
  Window halves[] = {whole, whole};
  halves[0].hi = halves[1].lo = 0.4;
  REQUIRE(merge_windows(halves, 2, {1e-9, 1e-9}) == 1);
  CHECK(halves[0].get_gain(0.7) == approximate(whole.get_gain(0.7), 1e-9));
}

TEST_CASE("compact_traceback keeps only the ancestors of referenced nodes") {
  TracebackNode nodes[] = {make_start_node(), {0, 1, 0, 0, 2}, {0, 2, 0, 0, 2}, {2, 3, 0, 0, 2}};
  int reference = 3, new_indices[4];
  REQUIRE(compact_traceback(nodes, 4, new_indices, [&](auto visit) { visit(reference); }) == 3);
  CHECK(nodes[reference].i == 3);
  CHECK(nodes[nodes[reference].parent].i == 2);
}

TEST_SUITE_END();

}  // namespace elasticurve::tests
