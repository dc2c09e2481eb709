// The traceback of the monotone-run solver.
#pragma once

#include "arithmetic/monotone_runs.hpp"

namespace elasticurve::core {

// Runs first_a to last_a of a, matched with runs first_b to last_b of b.
struct RunBlock {
  int parity_a, first_a, last_a, first_b, last_b;
};

// The best block that ends in the cell of a's edge i and b's run `last_b`.
EC_DEVICE RunBlock find_best_block(const RunGrid& grid, Runs a, Runs b, int i, int last_b) {
  // The kernel may have rounded the operations that are repeated here differently.
  const double min_gain = grid.get_exits(i)[last_b] - 1e-15;
  const int last_a = i / 2;
  RunBlock best{a.parity, last_a, last_a, last_b, last_b};
  double best_gain = -1, height_a = 0;
  for (int first_a = last_a; first_a >= 0 && best_gain < min_gain; --first_a) {
    const double root_height_a = std::sqrt(height_a += a.get_height(first_a));
    double height_b = 0;
    for (int first_b = last_b; first_b >= 0 && best_gain < min_gain; --first_b) {
      const double gain = grid.get_entries(a.get_edge(first_a))[first_b] +
                          root_height_a * std::sqrt(height_b += b.get_height(first_b));
      if (gain > best_gain) {
        best_gain = gain;
        best = {a.parity, first_a, last_a, first_b, last_b};
      }
    }
  }
  return best;
}

// Advances through both total heights proportionally, skipping the runs of the other sign.
EC_DEVICE void write_block(const RunBlock& block, Runs a, Runs b, PathWriter& writer) {
  double total_a = 0, total_b = 0;
  for (int run = block.first_a; run <= block.last_a; ++run) total_a += a.get_height(run);
  for (int run = block.first_b; run <= block.last_b; ++run) total_b += b.get_height(run);
  double x = 0, y = 0;
  for (int p = block.first_a, q = block.first_b; p <= block.last_a && q <= block.last_b;) {
    writer.add_axis_moves({a.get_edge(p) + x, b.get_edge(q) + y});
    const double weight_a = a.get_height(p) * total_b, weight_b = b.get_height(q) * total_a;
    const double remaining_a = (1 - x) * weight_a, remaining_b = (1 - y) * weight_b;
    const bool has_next_a = p < block.last_a, has_next_b = q < block.last_b;
    if (has_next_a && (!has_next_b || remaining_a < remaining_b)) {
      x = 1;
      y = min(y + remaining_a / weight_b, 1.);
    } else if (has_next_b) {
      x = min(x + remaining_b / weight_a, 1.);
      y = 1;
    } else {
      x = y = 1;
    }
    if (x > 1 - kPositionTolerance && has_next_a) x = 1;
    if (y > 1 - kPositionTolerance && has_next_b) y = 1;
    writer.add_point({a.get_edge(p) + x, b.get_edge(q) + y});
    if (x == 1 && (has_next_a || !has_next_b)) ++p, x = 0;
    if (y == 1 && has_next_b) ++q, y = 0;
  }
}

// Writes the best path of a filled grid, and returns its size. `blocks` has capacity for u.count.
EC_DEVICE int write_run_path(const RunGrid& grid, SrvView u, SrvView v, RunBlock* blocks,
                             Point* points) {
  const int ends_increasing = u.data[u.count - 1] > 0;
  const int last_increasing = u.count - 2 + ends_increasing,
            last_decreasing = u.count - 1 - ends_increasing;
  int i = grid.get_last_gain(last_increasing, v) > grid.get_last_gain(last_decreasing, v)
              ? last_increasing
              : last_decreasing;
  int count = 0;
  for (int run = Runs(v, grid.get_parity(i)).count - 1; i >= 0 && run >= 0;) {
    const Runs a(u, i % 2), b(v, grid.get_parity(i));
    const RunBlock& block = blocks[count++] = find_best_block(grid, a, b, i, run);
    i = a.get_edge(block.first_a) - 1;
    run = block.first_b - 1 + b.parity;
  }
  PathWriter writer(points, {0, 0});
  while (count > 0) {
    const RunBlock& block = blocks[--count];
    write_block(block, Runs(u, block.parity_a), Runs(v, grid.get_parity(block.parity_a)), writer);
  }
  writer.add_axis_moves({double(u.count), double(v.count)});
  return writer.size();
}

}  // namespace elasticurve::core
