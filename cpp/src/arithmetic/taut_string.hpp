// The optimal path within a staircase of cells, in about linear time.
//
// Each row gets a width and each column a height, whose product is the squared weight of their
// cell. In this unfolded plane a path gains the sum of sqrt(dX dY), which the taut string
// maximizes.
#pragma once

#include "geometry/path.hpp"

namespace elasticurve::core {

// A monotone sequence of cells. moves[k] is 1 if cell k + 1 is in the next row (edge of a), and 0
// if it is in the next column. The path runs from the first cell's first vertex to the last cell's
// last.
struct Staircase {
  int row, column;
  std::uint8_t* moves;
  int cell_count;
};

struct TautCell {
  int row, column;
  bool enters_next_row;
  bool ends_segment;  // The path passes through the cell's last vertex, and skips the next cell.
  // The path gains weight * share here. The share is 0 if it skips or bypasses the cell.
  double weight, share;
  // Unfolded, relative to the first vertex of the straight segment. (x, y) is the last vertex.
  double width, height, x, y;
  double scale;  // The square root of the segment's slope, or 0 in a skipped cell.

  // Their product is the squared weight, and the gain is half the sum of all rows' and columns'.
  EC_FORCE_INLINE double get_row_dual() const { return width * scale; }
  EC_FORCE_INLINE double get_column_dual() const { return height / scale; }

  // Where the path leaves the cell, which it must not skip.
  EC_FORCE_INLINE Point get_exit() const {
    const double excess = y - x * scale * scale;
    const double remainder = ends_segment      ? 0
                             : enters_next_row ? excess / height
                                               : -excess / (scale * scale * width);
    const double position = remainder < kPositionTolerance       ? 1
                            : remainder < 1 - kPositionTolerance ? 1 - remainder
                                                                 : 0;
    return enters_next_row ? Point{row + 1., column + position}
                           : Point{row + position, column + 1.};
  }
};

// Smaller weights are raised to this, so that the unfolded plane is not degenerate.
inline constexpr double kMinTautWeight = 1e-14;

// The funnel algorithm: unfolds the cells from `first` on, until the straight segment from their
// first vertex must end. Returns its last cell. Each segment has its own scale, so no sum cancels.
EC_FORCE_INLINE int unfold_segment(TautCell* cells, int first, int cell_count) {
  const auto get_area = [&](int k) { return square(max(cells[k].weight, kMinTautWeight)); };
  double width = 1, height = get_area(first), x = width, y = height;
  double min_slope = 0, max_slope = 1e300;
  int min_slope_cell = first, max_slope_cell = first;
  for (int k = first;; ++k) {
    TautCell& cell = cells[k];
    cell.width = width, cell.height = height, cell.x = x, cell.y = y;
    const double slope = y / x;
    if (k == cell_count - 1)
      return slope < min_slope ? min_slope_cell : slope > max_slope ? max_slope_cell : k;
    const bool turns =
        (cell.enters_next_row != cells[k + 1].enters_next_row) & (k + 2 < cell_count);
    if (cell.enters_next_row) {
      if (turns & (slope < min_slope)) return min_slope_cell;
      if (turns & (slope < max_slope)) max_slope = slope, max_slope_cell = k;
      x += width = get_area(k + 1) / height;
    } else {
      if (turns & (slope > max_slope)) return max_slope_cell;
      if (turns & (slope > min_slope)) min_slope = slope, min_slope_cell = k;
      y += height = get_area(k + 1) / width;
    }
  }
}

// Whether a path through the vertex between `before` and `after` gains from crossing the corner
// cell in before's row (if `in_same_row`) or column. `weight` is that cell's.
EC_FORCE_INLINE bool gains_from_corner(const TautCell& before, const TautCell& after,
                                       bool in_same_row, double weight) {
  const double dual_product = in_same_row ? before.get_row_dual() * after.get_column_dual()
                                          : after.get_row_dual() * before.get_column_dual();
  return dual_product * (1 + 1e-10) < weight * std::fabs(weight);
}

struct TautResult {
  double gain;
  int flip_count;
};

// Writes the optimal path to `cells`; get_weight(row, column) is a cell's weight. Then flips each
// corner of the staircase where that would increase the gain. The path remains within the new
// staircase, so repeated calls never decrease the gain.
template <class GetWeight>
EC_FORCE_INLINE TautResult solve_taut_string(Staircase staircase, GetWeight get_weight,
                                             TautCell* cells) {
  const int count = staircase.cell_count;
  std::uint8_t* const moves = staircase.moves;
  for (int k = 0, row = staircase.row, column = staircase.column; k < count; ++k) {
    const bool enters_next_row = k + 1 < count && moves[k];
    TautCell& cell = cells[k];
    cell.row = row, cell.column = column, cell.weight = get_weight(row, column);
    cell.enters_next_row = enters_next_row, cell.ends_segment = false;
    cell.share = cell.scale = 0;
    row += enters_next_row, column += !enters_next_row;
  }
  TautResult result{0, 0};
  for (int first = 0, last; first < count; first = last + 2) {
    last = unfold_segment(cells, first, count);
    const double scale = std::sqrt(cells[last].y / cells[last].x), inverse_scale = 1 / scale;
    double previous_gain = 0;
    for (int k = first; k <= last; ++k) {
      TautCell& cell = cells[k];
      const double gain = cell.enters_next_row ? cell.x * scale : cell.y * inverse_scale;
      const double increase = cell.weight > kMinTautWeight ? gain - previous_gain : 0;
      cell.scale = scale, cell.share = increase / max(cell.weight, kMinTautWeight);
      result.gain += increase, previous_gain = gain;
    }
    cells[last].ends_segment = true;
    if (first == 0) continue;
    const TautCell& before = cells[first - 2];
    const bool in_same_row = before.enters_next_row;
    const double weight = get_weight(before.row + !in_same_row, before.column + in_same_row);
    const bool flips =
        weight > kMinTautWeight && gains_from_corner(before, cells[first], in_same_row, weight);
    moves[first - 2] ^= flips, moves[first - 1] ^= flips, result.flip_count += flips;
  }
  return result;
}

// Writes the path of solve_taut_string, relative to its first vertex, and returns its size.
EC_DEVICE int write_taut_path(const TautCell* cells, int cell_count, Point* points) {
  PathWriter writer(points, {0, 0});
  for (int k = 0; k < cell_count; ++k) {
    if (cells[k].scale == 0) continue;
    const Point exit = cells[k].get_exit(), to{exit.x - cells[0].row, exit.y - cells[0].column};
    if (cells[k].weight <= 0) writer.add_point({to.x, writer.get_last_point().y});
    writer.add_point(to);
  }
  return writer.size();
}

}  // namespace elasticurve::core
