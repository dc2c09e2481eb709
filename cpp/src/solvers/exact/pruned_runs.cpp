// A first pass with small blocks gives a threshold. The second evaluates only the blocks that can
// improve a vertex from which a path can reach that threshold.
#include "solvers/exact/pruned_runs.hpp"

#include <utility>

#include "geometry/search_band.hpp"
#include "runtime/cpu_context.hpp"
#include "solvers/exact/run_traceback.hpp"

namespace elasticurve::core {
namespace {

// The tables grow as the square of this.
constexpr int kMaxPrunedRunCount = 2048;
// The longer function has at most this many times the runs of the shorter.
constexpr int kMaxRunCountRatio = 16;
// The most runs of each function in a block of the first pass.
constexpr int kFirstPassBlockSize = RunBlockSearch::kLeafSize;
// It covers the vertices through which the bound decreases by at most this.
constexpr double kFirstPassSlack = 0.03;
// Window propagation takes about as long as this many evaluations for each cell.
constexpr int kMaxEvaluationsPerCell = 150;
// Exceeds the rounding error of a gain, and of the Cauchy-Schwarz bound.
constexpr double kThresholdMargin = 1e-9;

// The runs of one parity, as rows of a table with one column for each run.
struct RunColumns : Runs {
  int stride;
  // Row l has the root of the total height of each run and the l before it.
  double* root_heights;
  // The root of the total height of the increasing [1] and the decreasing [0] runs, up to the end
  // of each run, after it, and over the whole function.
  double *before[2], *after[2], totals[2];

  RunColumns(cpu::CpuContext& context, SrvView srv, int first_edge)
      : Runs(srv, first_edge), stride(get_run_stride(count)) {
    for (double** table : {before, before + 1, after, after + 1})
      *table = allocate<double>(context, count);
    double sums[2] = {};
    for (int edge = 0; edge < srv.count; ++edge) {
      sums[srv.data[edge] > 0] += square(srv.data[edge]);
      if (edge % 2 != parity) continue;
      for (int sign : {0, 1}) before[sign][edge / 2] = std::sqrt(sums[sign]);
    }
    for (int sign : {0, 1}) totals[sign] = std::sqrt(std::exchange(sums[sign], 0));
    for (int edge = srv.count - 1; edge >= 0; --edge) {
      if (edge % 2 == parity) {
        for (int sign : {0, 1}) after[sign][edge / 2] = std::sqrt(sums[sign]);
      }
      sums[srv.data[edge] > 0] += square(srv.data[edge]);
    }
  }

  void fill_root_heights(cpu::CpuContext& context) {
    const int row_count = count + RunBlockSearch::kLeafSize - 1;
    root_heights = allocate<double>(context, std::size_t(row_count) * stride);
    double *heights = allocate<double>(context, count), *sums = allocate<double>(context, count);
    for (int run = 0; run < count; ++run) heights[run] = get_height(run), sums[run] = 0;
    for (int l = 0; l < row_count; ++l) {
      double* row = root_heights + std::size_t(l) * stride;
      if (l > 0) std::copy_n(row - stride, min(l, count), row);
      for (int run = l; run < count; ++run) row[run] = std::sqrt(sums[run] += heights[run - l]);
      std::fill(row + count, row + stride, -HUGE_VAL);
    }
  }
};

// The Cauchy-Schwarz bound, for each sign separately.
double bound_gain(double* const a[2], int run_a, double* const b[2], int run_b) {
  return a[0][run_a] * b[0][run_b] + a[1][run_a] * b[1][run_b];
}

struct RunPass {
  int max_block_size;
  // It computes the vertices through which the bound is at least `min_bound`, and keeps those from
  // which it reaches `threshold`.
  double min_bound, threshold;
};

// An entry of the grid is the gain of a path, and is optimal on every path that reaches the
// threshold. It is at least the entries before it, since axis-parallel moves gain 0.
class PrunedRunSolver {
 public:
  PrunedRunSolver(cpu::CpuContext& context, SrvView u, SrvView v)
      : context_(context),
        u_(u),
        v_(v),
        a_{{context, u, 0}, {context, u, 1}},
        b_{{context, v, 0}, {context, v, 1}},
        stride_(b_[0].stride + 2 * kMaxLanes),
        grid_(u, v, allocate<double>(context, (u.count + 2) * stride_) + kMaxLanes, stride_),
        heights_a_(allocate<double>(context, a_[0].count)),
        required_(allocate<double>(context, stride_)),
        best_(allocate<double>(context, stride_) + kMaxLanes) {
    for (RunColumns& columns : b_) columns.fill_root_heights(context);
  }

  // Returns false if it exceeds kMaxEvaluationsPerCell.
  bool fill_grid(RunPass pass) {
    std::int64_t budget = std::int64_t{kMaxEvaluationsPerCell} * u_.count * v_.count;
    double* first_row = grid_.get_entries(0);
    std::fill_n(first_row - kMaxLanes, kMaxLanes, -HUGE_VAL);
    std::fill_n(first_row, stride_ - kMaxLanes, 0.);
    for (int i = 0; i < u_.count && budget > 0; ++i) {
      const std::int64_t evaluation_count = fill_row(i, pass);
      budget -= evaluation_count;
      context_.check_cancellation(evaluation_count / 32);
    }
    return budget > 0;
  }

  double get_upper_bound() const {
    return a_[0].totals[0] * b_[0].totals[0] + a_[0].totals[1] * b_[0].totals[1];
  }

  double get_gain() const {
    return max(grid_.get_last_gain(u_.count - 1, v_), grid_.get_last_gain(u_.count - 2, v_));
  }

  int write_path(Point* points) const {
    return write_run_path(grid_, u_, v_, allocate<RunBlock>(context_, u_.count), points);
  }

 private:
  std::int64_t fill_row(int i, RunPass pass) {
    const RunColumns &a = a_[i % 2], &b = b_[grid_.get_parity(i)];
    const int run_a = i / 2, row_count = min(run_a + 1, pass.max_block_size);
    std::copy_n(grid_.get_entries(max(i - 1, 0)) - kMaxLanes, stride_,
                grid_.get_entries(i + 1) - kMaxLanes);
    double* const exits = grid_.get_exits(i);
    const auto is_live = [&](int q) {
      return bound_gain(a.before, run_a, b.before, q) + bound_gain(a.after, run_a, b.after, q) >=
             pass.min_bound;
    };
    IndexRange live{0, b.count - 1};
    while (live.size() > 0 && !is_live(live.first)) ++live.first;
    if (live.size() == 0) return 0;
    while (!is_live(live.last)) --live.last;
    for (int q = live.first; q <= live.last; ++q) {
      required_[q] = pass.threshold - bound_gain(a.after, run_a, b.after, q);
      best_[q] = max(required_[q], exits[q]);
    }

    // The kernel reads whole vectors.
    std::fill_n(best_ + live.first - kMaxLanes, kMaxLanes, HUGE_VAL);
    std::fill_n(best_ + live.last + 1, kMaxLanes, HUGE_VAL);

    double height = 0;
    for (int k = 0; k < row_count; ++k) heights_a_[k] = height += a.get_height(run_a - k);
    for (int k = 0; k < row_count; ++k) heights_a_[k] = std::sqrt(heights_a_[k]);
    const std::int64_t evaluation_count = context_.search_run_blocks(
        {grid_.get_entries(i), 2 * stride_, heights_a_, b.root_heights, b.stride, row_count,
         min(live.last + 1, pass.max_block_size), live.first, live.last, best_});
    double gain = 0;
    for (int q = live.first; q <= live.last; ++q)
      exits[q] = gain = max(best_[q] > required_[q] ? best_[q] : exits[q], gain);
    for (int q = live.last + 1; q < b.count; ++q) exits[q] = max(exits[q], gain);
    return evaluation_count;
  }

  cpu::CpuContext& context_;
  SrvView u_, v_;
  RunColumns a_[2], b_[2];
  int stride_;
  RunGrid grid_;
  double *heights_a_, *required_, *best_;
};

}  // namespace

bool try_solve_pruned_runs(cpu::CpuContext& context, SrvView u, SrvView v, Path& path) {
  const auto [min_count, max_count] = std::minmax(u.count, v.count);
  if (min_count < 2 || max_count > min(kMaxPrunedRunCount, kMaxRunCountRatio * min_count))
    return false;
  ArenaScope scope(context);
  PrunedRunSolver solver(context, u, v);
  solver.fill_grid({kFirstPassBlockSize, solver.get_upper_bound() - kFirstPassSlack, 0});
  const double threshold = solver.get_gain() - kThresholdMargin;
  if (!solver.fill_grid({kMaxPrunedRunCount, threshold, threshold})) return false;
  path.size = solver.write_path(path.points);
  return true;
}

}  // namespace elasticurve::core
