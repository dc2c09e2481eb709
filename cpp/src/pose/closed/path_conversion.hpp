// Converts a path of the exact solver to a cycle.
#pragma once

#include "pose/closed/cycle.hpp"

namespace elasticurve::core {

// `path` is relative to the vertex `origin`, and reaches line `last_line`, which is at least n.
// Takes one of its last two periods. If possible that starts at a vertex, which becomes the cut:
// through another cut, flips could lead to a worse staircase.
template <class Context>
EC_NOINLINE void convert_path_to_cycle(Context& context, const Torus& torus, Path path,
                                       Point origin, int last_line, double angle, Cycle* cycle) {
  ArenaScope scope(context);
  const int n = torus.u.count, m = torus.v.count;
  double* crossings = allocate<double>(context, last_line + 1);
  int* columns = allocate<int>(context, n + 1);
  std::uint8_t* buffer = allocate<std::uint8_t>(context, n + m);
  context.run_single([&] {
    for (int k = 0, line = 0; line <= last_line; ++k) {
      if (origin.x + path.points[k].x >= line) crossings[line++] = origin.y + path.points[k].y;
    }
    int first = 0;
    double min_score = HUGE_VAL;
    for (int line = last_line - n; line >= max(last_line - 2 * n, 0); --line) {
      const double score = std::fabs(crossings[line + n] - crossings[line] - m) +
                           (crossings[line] != std::floor(crossings[line]));
      if (score < min_score) min_score = score, first = line;
    }
    const int column = int(std::floor(crossings[first]));
    const bool is_at_vertex = crossings[first] == column;
    for (int r = 0; r < n; ++r)
      columns[r] = min(int(std::floor(crossings[first + r])), column + m - is_at_vertex);
    columns[n] = column + m;
    close_cycle(torus, columns, n + 1, first, buffer, *cycle);
    cycle->angle = angle, cycle->gain = 0;
  });
}

}  // namespace elasticurve::core
