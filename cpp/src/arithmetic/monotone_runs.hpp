// The exact solver for functions, whose SRV values are their monotone runs, with alternating signs.
//
// A path switches between increasing and decreasing runs only at a vertex. Between two vertices it
// matches several runs of one sign on each side, and gains the geometric mean of their total
// heights. The optimum is therefore a DP over pairs of vertices, with no windows.
#pragma once

#include "geometry/path.hpp"

namespace elasticurve::core {

EC_FORCE_INLINE bool changes_sign(SrvView values, int edge) {
  return (values.data[edge] > 0) != (values.data[edge - 1] > 0);
}

// The runs of one sign in one curve: every second edge, from `parity` on.
struct Runs {
  const double* values;
  int parity, count;

  EC_FORCE_INLINE Runs(SrvView srv, int first_edge)
      : values(srv.data), parity(first_edge), count((srv.count - first_edge + 1) / 2) {}

  EC_FORCE_INLINE int get_edge(int run) const { return parity + 2 * run; }
  EC_FORCE_INLINE double get_height(int run) const { return square(values[get_edge(run)]); }

  // Calls write(last, square root of the total height of runs `first` to `last`).
  template <class Write>
  EC_FORCE_INLINE void accumulate_heights(int first, Write write) const {
    double sum = 0;
    for (int last = first; last < count; ++last) write(last, std::sqrt(sum += get_height(last)));
  }
};

// A multiple of the widest vector of doubles.
constexpr int get_run_stride(int run_count) { return round_up_to_lanes(2 * run_count) / 2; }

// The best gain at the corners of the cells in which both curves increase or both decrease. Row i
// holds the entry corners of those on a's edge i, indexed by b's run; they include the exit corners
// of row i - 1.
struct RunGrid {
  double* gains;
  int stride;
  int first_parity;  // Of the edges of b that have the sign of a's first edge.

  EC_FORCE_INLINE RunGrid(SrvView u, SrvView v, double* table, int row_stride)
      : gains(table), stride(row_stride), first_parity((u.data[0] > 0) != (v.data[0] > 0)) {}

  EC_FORCE_INLINE int get_parity(int i) const { return (i + first_parity) & 1; }
  EC_FORCE_INLINE double* get_entries(int i) const { return gains + i * stride; }
  EC_FORCE_INLINE double* get_exits(int i) const {
    return gains + (i + 1) * stride + get_parity(i);
  }

  // At the last cell on a's edge i, or -1 if there is none.
  EC_FORCE_INLINE double get_last_gain(int i, SrvView v) const {
    const int run_count = i < 0 ? 0 : Runs(v, get_parity(i)).count;
    return run_count > 0 ? get_exits(i)[run_count - 1] : -1;
  }
};

// exit[q] is the maximum of entry[p, r] + heights_a[p] heights_b[r, q], over p < row_count, r <= q.
struct RunRow {
  const double* entry;
  int entry_stride;
  const double* heights_a;
  int stride_a, row_count;
  const double* heights_b;
  int stride, column_count;
  double* exit;
};

// Raises best[q], for q in [first, last], to the maximum of entry[q - l - k * entry_stride] +
// heights_a[k] * heights_b[l * stride + q], over k < row_count and l < column_count: the blocks of
// k + 1 runs of a and l + 1 runs of b. Entries are nondecreasing in both directions, and each row
// is preceded by kMaxLanes of -infinity.
struct RunBlockSearch {
  // The kernel rounds column_count up to a multiple of this.
  static constexpr int kLeafSize = 4;
  const double* entry;
  int entry_stride;
  const double *heights_a, *heights_b;
  int stride, row_count, column_count, first, last;
  double* best;
};

}  // namespace elasticurve::core
