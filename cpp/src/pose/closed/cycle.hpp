// A closed staircase on the torus, and its local optimization by the taut string.
#pragma once

#include "arithmetic/taut_string.hpp"
#include "geometry/coarse_curve.hpp"
#include "pose/closed/torus.hpp"

namespace elasticurve::core {

// The n + m cells from (row, column) on, as in Staircase. The last two moves differ, so the path
// can pass through the first cell's first vertex, the cut.
struct Cycle {
  int row, column;
  std::uint8_t* moves;
  double angle, gain;
};

// Scratch memory for one thread.
struct CycleWorkspace {
  TautCell* cells;  // One for each move.
  std::uint8_t* moves;
};

EC_DEVICE void copy_cycle(const Cycle& from, int size, Cycle& to) {
  for (int k = 0; k < size; ++k) to.moves[k] = from.moves[k];
  to = {from.row, from.column, to.moves, from.angle, from.gain};
}

// Makes cell `index` the first.
EC_DEVICE void move_cut(const Torus& torus, int index, std::uint8_t* buffer, Cycle& cycle) {
  const int size = torus.get_cycle_size();
  std::uint8_t* const moves = cycle.moves;
  int row_count = 0;
  for (int k = 0; k < index; ++k) row_count += buffer[size - index + k] = moves[k];
  for (int k = index; k < size; ++k) buffer[k - index] = moves[k];
  for (int k = 0; k < size; ++k) moves[k] = buffer[k];
  cycle.row = wrap_index(cycle.row + row_count, torus.u.count);
  cycle.column = wrap_index(cycle.column + index - row_count, torus.v.count);
}

// A path enters row first_row + r in columns[r], for more than n rows. Sets the staircase to the
// period of that path whose ends are closest to matching.
EC_OUTLINED void close_cycle(const Torus& torus, const int* columns, int line_count, int first_row,
                             std::uint8_t* buffer, Cycle& cycle) {
  const int n = torus.u.count, m = torus.v.count, size = n + m, last_offset = line_count - 1 - n;
  int offset = 0;
  double min_score = HUGE_VAL;
  for (int r = 0; r <= last_offset; ++r) {
    const double score =
        1e6 * std::fabs(double(columns[r + n] - columns[r] - m)) + std::fabs(2. * r - last_offset);
    if (score < min_score) min_score = score, offset = r;
  }
  columns += offset;
  std::uint8_t* const moves = cycle.moves;
  for (int k = 0; k < size; ++k) moves[k] = k == size - 1;
  for (int r = 1; r < n; ++r) moves[r - 1 + min(columns[r] - columns[0], m)] = 1;
  int cut = 0;
  while (moves[(cut + size - 2) % size] == moves[(cut + size - 1) % size]) ++cut;
  cycle.row = first_row + offset, cycle.column = columns[0];
  move_cut(torus, cut, buffer, cycle);
}

// Among the cells that the path does not skip.
EC_FORCE_INLINE bool is_first_in_row(const TautCell* cells, int k) {
  return cells[k].scale > 0 && (k == 0 || cells[k - 1].enters_next_row || cells[k - 1].scale == 0);
}
EC_FORCE_INLINE bool is_first_in_column(const TautCell* cells, int k) {
  return cells[k].scale > 0 && (k == 0 || !cells[k - 1].enters_next_row || cells[k - 1].scale == 0);
}

struct CyclePass {
  double gain, slope;                // At the cycle's angle, and the derivative by it.
  double fitted_gain, fitted_angle;  // At the best rotation of that path.
  int flip_count;
  bool keeps_path;  // Whether the path passes through the new cut.
};

// For a path that is one straight segment, the first cell after the nearest corner that turns in
// the direction `enters_next_row`, or 0.
EC_DEVICE int find_nearest_corner(const TautCell* cells, const std::uint8_t* moves, int size,
                                  bool enters_next_row) {
  int corner = 0;
  double min_distance = HUGE_VAL;
  for (int k = 0; k < size - 1; ++k) {
    const double distance = std::fabs(cells[k].y - cells[k].x * square(cells[k].scale));
    if (moves[k] == enters_next_row && moves[k + 1] != moves[k] && distance < min_distance)
      min_distance = distance, corner = k + 2;
  }
  return corner;
}

// Writes the optimal path through the cut to the workspace, flips the corners that limit it, and
// moves the cut to another vertex of the path. If there is none and `may_leave_path`, a cut that
// limits the path is still moved.
EC_OUTLINED CyclePass solve_cycle(const Torus& source, CycleWorkspace workspace, Cycle& cycle,
                                  bool may_leave_path = false) {
  // By the golden ratio, cuts do not repeat.
  constexpr double kCutAdvance = 0.382;
  const Torus torus = source;  // A copy, which the stores below cannot alias.
  const int size = torus.get_cycle_size();
  const double cosine = std::cos(cycle.angle), sine = std::sin(cycle.angle);
  const auto get_weight = [&](int row, int column) __attribute__((always_inline)) {
    const WeightTerms terms = torus.get_weight_terms(row, column);
    return terms.along * cosine + terms.across * sine + terms.fixed;
  };
  const TautCell* const cells = workspace.cells;
  const TautResult result = solve_taut_string({cycle.row, cycle.column, cycle.moves, size - 1},
                                              get_weight, workspace.cells);
  CyclePass pass{result.gain, 0, result.gain, 0, result.flip_count, true};
  WeightTerms sums{};
  const int target = int(kCutAdvance * size);
  int cut = 0, cut_distance = size;
  for (int k = 0; k < size - 1; ++k) {
    const TautCell& cell = cells[k];
    if (torus.rotates) {
      const WeightTerms terms = torus.get_weight_terms(cell.row, cell.column);
      sums.along += cell.share * terms.along, sums.across += cell.share * terms.across;
      sums.fixed += cell.share * terms.fixed;
    }
    const int distance = max(k - target, target - k);
    const bool is_closer = cell.ends_segment & (k < size - 2) & (distance < cut_distance);
    cut = is_closer ? k + 2 : cut, cut_distance = is_closer ? distance : cut_distance;
  }
  if (torus.rotates) {
    pass.fitted_gain = std::sqrt(square(sums.along) + square(sums.across)) + sums.fixed;
    pass.slope = sums.across * cosine - sums.along * sine;
    pass.fitted_angle = std::atan2(sums.across, sums.along);
  }
  const TautCell& last = cells[size - 2];
  const auto limits_path = [&](bool in_same_row) {
    return gains_from_corner(last, cells[0], in_same_row,
                             get_weight(last.row + !in_same_row, last.column + in_same_row));
  };
  const bool enters_next_row = cycle.moves[size - 2];
  if (cut == 0 && may_leave_path && limits_path(!enters_next_row)) {
    cut = find_nearest_corner(cells, cycle.moves, size, !enters_next_row);
    if (cut == 0) cut = 1;  // The only such corner follows the skipped cell.
    pass.keeps_path = false;
  } else if (limits_path(enters_next_row)) {
    cycle.moves[size - 2] ^= 1, cycle.moves[size - 1] ^= 1, ++pass.flip_count;
  }
  move_cut(torus, cut, workspace.moves, cycle);
  return pass;
}

// Alternates between the path and the rotation until the cost falls by a fraction below
// `tolerance`. The next solve_cycle then gains at least cycle.gain.
EC_DEVICE void optimize_cycle(const Torus& torus, CycleWorkspace workspace, int max_pass_count,
                              double tolerance, Cycle& cycle) {
  for (int index = 0; index < max_pass_count; ++index) {
    const CyclePass pass = solve_cycle(torus, workspace, cycle, index + 1 < max_pass_count);
    const double increase = pass.fitted_gain - cycle.gain;
    cycle.gain = pass.fitted_gain, cycle.angle = pass.fitted_angle;
    if (index > 0 && pass.keeps_path && increase <= tolerance * (1 - cycle.gain)) break;
  }
}

// Repeats solve_cycle at a fixed angle until no corner flips, and returns the last pass.
EC_DEVICE CyclePass follow_cycle(const Torus& torus, CycleWorkspace workspace, int max_pass_count,
                                 Cycle& cycle) {
  for (int index = 1;; ++index) {
    const CyclePass pass = solve_cycle(torus, workspace, cycle, index < max_pass_count);
    if (index == max_pass_count || (pass.flip_count == 0 && pass.keeps_path)) return pass;
  }
}

// The torus of two resampled curves, with the position of each of their vertices in its source.
struct ResampledTorus : Torus {
  CoarseCurve rows, columns;
};

// Replaces a cycle of `from` by the staircase of its path in `to`. `columns` is scratch memory for
// each row of `to`, and one more.
EC_OUTLINED void convert_cycle(const ResampledTorus& from, const ResampledTorus& to,
                               CycleWorkspace workspace, int* columns, Cycle& cycle) {
  const auto map_point = [&](Point point) {
    return Point{from.rows.map_to_source(point.x), from.columns.map_to_source(point.y)};
  };
  Point previous = map_point({double(cycle.row), double(cycle.column)});
  solve_cycle(from, workspace, cycle);
  const int n = to.u.count, m = to.v.count;
  int first_row = 0, column = 0, row_count = 0;
  while (to.rows.map_to_source(first_row) < previous.x) ++first_row;
  for (int k = 0; k < from.get_cycle_size() - 1; ++k) {
    if (workspace.cells[k].scale == 0) continue;
    const Point exit = map_point(workspace.cells[k].get_exit());
    for (double x; row_count < n && (x = to.rows.map_to_source(first_row + row_count)) < exit.x;) {
      const double y =
          previous.y + (exit.y - previous.y) * (x - previous.x) / (exit.x - previous.x);
      while (column + 1 < 2 * m && to.columns.map_to_source(column + 1) <= y) ++column;
      columns[row_count++] = column;
    }
    previous = exit;
  }
  for (; row_count < n; ++row_count) columns[row_count] = column;
  columns[n] = columns[0] + m;
  close_cycle(to, columns, n + 1, first_row, workspace.moves, cycle);
}

}  // namespace elasticurve::core
