#include "alignment/geodesic.hpp"
#include "support/cutoff.hpp"
#include "support/fixtures.hpp"

namespace elasticurve::tests {

TEST_SUITE_BEGIN("alignment");

TEST_CASE("a mirrored closed planar curve may also be reversed") {
  Options options;
  options.ignore_reflection = options.closed = true;
  CHECK(is_variant_allowed(options, 2, {.mirrored = true, .reversed = true}));
  CHECK_FALSE(is_variant_allowed(options, 2, {.mirrored = false, .reversed = true}));
  CHECK_FALSE(is_variant_allowed(options, 3, {.mirrored = true, .reversed = true}));
}

// A loose bound gives correct results slowly, which no other test detects.
TEST_CASE("exceeds_cutoff is valid at the distance, and tight below it") {
  Generator random(0);
  Options options;
  const auto check_gap = [&](const OwnedCurve& a, const OwnedCurve& b, double gap) {
    const double exact = distance(a.get_view(), b.get_view(), options);
    CHECK(is_pruned(a.get_view(), b.get_view(), options, (1 - gap) * exact));
    CHECK_FALSE(is_pruned(a.get_view(), b.get_view(), options, exact));
  };
  for (const auto& [count, gap] : {std::pair(100, 0.02), {600, 0.004}}) {
    const OwnedCurve a = random.make_curve(count, 2, kSmooth),
                     b = random.make_curve(count, 2, kSmooth);
    check_gap(a, b, gap);
  }
  options.closed = options.ignore_rotation = true;
  const OwnedCurve a = random.make_curve(80, 2, kRandomWalk), b = random.make_curve(80, 2, kSmooth);
  check_gap(a, b, 0.1);
}

TEST_CASE("the geodesic between parallel segments is linear in the square root of the length") {
  const double first[] = {0, 1}, last[] = {0, 9};
  double midpoint[2];
  cpu::Geodesic({first, 2, 1}, {last, 2, 1}, false, false).write_curve(0.5, midpoint);
  CHECK(midpoint[1] == approximate(4));
}

TEST_SUITE_END();

}  // namespace elasticurve::tests
