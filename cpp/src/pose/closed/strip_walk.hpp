// The cycle of the greedy path under a strip's bound.
#pragma once

#include "arithmetic/greedy_walk.hpp"
#include "pose/closed/cycle.hpp"
#include "pose/closed/strip_bound.hpp"

namespace elasticurve::core {

template <class Context>
EC_NOINLINE void walk_strip(Context& context, const Torus& torus, const StripBound& bound,
                            Cycle* cycle) {
  ArenaScope scope(context);
  const Strip& strip = bound.get_strip();
  const int n = torus.u.count;
  int* columns = allocate<int>(context, n + 1);
  std::uint8_t* buffer = allocate<std::uint8_t>(context, torus.get_cycle_size());
  StripBound::Cache cache = bound.allocate_cache(context);
  int j = 0;
  for (int start = 1; start < strip.start_count; ++start)
    j = bound.get_start_bound(start) > bound.get_start_bound(j) ? start : j;
  GreedyWalk walk;
  for (int i = 0; i < n; ++i) {
    context.run_single([&] { columns[i] = strip.first_start + j; });
    while (i + 1 < n) {
      const IndexRange rows = bound.get_rows(i + j + 1).intersect({i, i + 1});
      const BoundRow next = bound.get_row(context, i + j + 1, rows, cache);
      const double weight =
          dot(bound.get_rotated_rows()[i], torus.v[strip.first_start + j], torus.u.dim);
      if (walk.advance(float(weight), next.get<float>(i + 1), rows.last > i, next.get<float>(i),
                       rows.first == i))
        break;
      ++j;
    }
  }
  context.run_single([&] {
    columns[n] = columns[0] + torus.v.count;
    close_cycle(torus, columns, n + 1, 0, buffer, *cycle);
    cycle->angle = strip.angle;
  });
}

}  // namespace elasticurve::core
