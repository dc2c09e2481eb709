// Propagates the exact solver's windows, and beside them the linear windows of the free start. The
// two kinds meet only in vertices. A path records its start, and needs no traceback.
#include "solvers/partial/free_end_sweep.hpp"

#include <span>

#include "arithmetic/exit_edge.hpp"
#include "solvers/partial/linear_windows.hpp"

namespace elasticurve::core {
namespace {

bool can_reach_threshold(const LinearWindow& window, const PruningFilter& filter) {
  const double x =
      window.slope >= filter.slope ? window.hi : clamp(filter.breakpoint, window.lo, window.hi);
  return window.get_gain(x) >=
         max(filter.line_at_start + filter.slope * x, filter.required_start_gain);
}

// Gains include the potential of the start. The `node` of a window or vertex indexes `starts_`.
class FreeEndSweep {
 public:
  FreeEndSweep(cpu::CpuContext& context, const FreeEndGrid& grid, FreeEndBound& bound,
               double threshold)
      : context_(context),
        grid_(grid),
        bound_(bound),
        threshold_(threshold),
        along_a_(grid.u.count),
        along_b_(grid.v.count) {}

  // The best path found. It is optimal if it reaches the threshold.
  FreeEnds run() {
    bound_.reset_cache(threshold_);
    for (int k = 0; k < bound_.get_diagonal_count(); ++k) {
      if (k < grid_.get_start_edge_count() && bound_.get_start_bound(k) >= threshold_) add_start(k);
      const IndexRange cells = next_cells_.intersect(bound_.get_rows(k));
      next_cells_ = {grid_.u.count, -1};
      if (cells.size() <= 0) continue;
      const BoundRow bounds = bound_.get_row(k + 1, {cells.first, cells.last + 1});
      for (int i = cells.first; i <= cells.last; ++i) process_cell(i, k - i, bounds);
      context_.check_cancellation(16 * (exits_.window_count + cells.size()));
      std::swap(entries_, exits_);
      exits_.window_count = 0;
      exits_.lines.clear();
    }
    return best_;
  }

 private:
  // An edge that no live path has reached has gain 0, which a start at the first vertex attains.
  struct Edge {
    VertexGain first, last;
    int first_window, window_count, first_line, line_count;
    bool is_live;
  };
  // The windows of one antidiagonal.
  struct Pool {
    std::vector<Window> windows;
    int window_count = 0;
    std::vector<LinearWindow> lines;

    WindowList get_windows(const Edge& edge) const {
      return {windows.data() + edge.first_window, edge.window_count};
    }
    std::span<const LinearWindow> get_lines(const Edge& edge) const {
      return {lines.data() + edge.first_line, std::size_t(edge.line_count)};
    }
  };

  int record_start(double position) {
    starts_.push_back(position);
    return int(starts_.size()) - 1;
  }

  void add_start(int j) {
    const double gain = grid_.potential[j], slope = grid_.get_start_slope(j);
    along_b_[j] = {{gain, record_start(j)},
                   {gain + slope, record_start(j + (slope > 0))},
                   0,
                   0,
                   int(entries_.lines.size()),
                   slope > 0,
                   true};
    entries_.lines.push_back({gain, slope, 0, 1, double(j), 1});
    next_cells_ = {0, max(next_cells_.last, 0)};
  }

  void process_cell(int i, int j, BoundRow bounds) {
    Edge in_a = along_a_[i], in_b = along_b_[j];
    if (!in_a.is_live && !in_b.is_live) return;
    if (!in_a.is_live) in_a.last = in_b.first;
    if (!in_b.is_live) in_b.last = in_a.first;
    const bool is_last_row = i + 1 == grid_.u.count;
    const CellBound<float> next_b = bounds.get<float>(i), next_a = is_last_row
                                                                       ? bound_.get_end_bound(j)
                                                                       : bounds.get<float>(i + 1);
    const double threshold = threshold_ - bound_.get_level_offset();
    const PruningFilter filter_a(next_b, next_b.along_a, threshold),
        filter_b(next_a, next_a.along_b, threshold);
    const double weight = dot(grid_.u[i], grid_.v[j], grid_.u.dim);
    const double w2 = weight > kMinWeight ? weight * weight : 0;
    VertexGain end = select_better(in_a.last, in_b.last);
    Edge out_a = compute_exit_edge(in_a, in_b, w2, filter_a, end),
         out_b = compute_exit_edge(in_b, in_a, w2, filter_b, end);
    out_a.last = out_b.last = end;
    out_a.is_live |= end.gain >= filter_a.required_end_gain;
    out_b.is_live |= end.gain >= filter_b.required_end_gain;
    along_a_[i] = out_a.is_live ? out_a : Edge{};
    along_b_[j] = out_b.is_live ? out_b : Edge{};
    if (is_last_row) collect_ends(j, out_b);
    if (!out_a.is_live && !out_b.is_live) return;
    next_cells_ = {min(next_cells_.first, i + !out_a.is_live),
                   max(next_cells_.last, i + out_b.is_live)};
  }

  // The exit edge opposite `facing`. Raises `end`, the cell's last vertex, to the gain it attains.
  EC_FORCE_INLINE Edge compute_exit_edge(const Edge& facing, const Edge& across, double w2,
                                         const PruningFilter& filter, VertexGain& end) {
    Edge out{across.last, {}, exits_.window_count, 0, int(exits_.lines.size()), 0, false};
    write_windows(facing, across, w2, filter, out, end);
    if (facing.line_count + across.line_count > 0)
      write_lines(facing, across, w2, filter, out, end);
    out.is_live =
        out.window_count + out.line_count > 0 || out.first.gain >= filter.required_start_gain;
    return out;
  }

  EC_FORCE_INLINE void write_windows(const Edge& facing, const Edge& across, double w2,
                                     const PruningFilter& filter, Edge& out, VertexGain& end) {
    const std::size_t capacity = out.first_window + facing.window_count + across.window_count + 1;
    if (exits_.windows.size() < capacity) exits_.windows.resize(2 * capacity);
    Window* windows = exits_.windows.data() + out.first_window;
    const WindowList entering = entries_.get_windows(facing);
    int count = entering.count;
    if (w2 > 0) {
      count = propagate_windows(entering, entries_.get_windows(across),
                                select_better(facing.first, across.first), w2, windows);
    } else {
      std::copy_n(entering.items, count, windows);
    }
    // An axis-parallel move from the edge's first vertex dominates any lower window.
    for (; count > 0 && !(filter.accepts(*windows) & windows->exceeds_gain(out.first.gain));
         --count)
      ++windows;
    while (count > 1 && !filter.accepts(windows[count - 1])) --count;
    if (count == 0) return;
    windows->clip_below(out.first.gain);
    const WindowMaximum maximum = find_highest_end({windows, count});
    end = select_better(end, {maximum.gain, windows[maximum.index].node});
    out.first_window = int(windows - exits_.windows.data()), out.window_count = count;
    exits_.window_count = out.first_window + count;
  }

  void write_lines(const Edge& facing, const Edge& across, double w2, const PruningFilter& filter,
                   Edge& out, VertexGain& end) {
    envelope_.clear();
    const auto insert = [&](const LinearWindow& line) {
      if (line.get_gain(line.hi) > out.first.gain && can_reach_threshold(line, filter))
        envelope_.insert(line);
    };
    const std::span<const LinearWindow> adjacent = entries_.get_lines(across);
    for (int k = w2 > 0 ? across.line_count : 0; k-- > 0;) insert(adjacent[k].map_to_adjacent(w2));
    for (const LinearWindow& line : entries_.get_lines(facing)) insert(line.map_to_facing(w2));
    for (const LinearWindow& line : envelope_.get_windows()) {
      exits_.lines.push_back(line);
      ++out.line_count;
      if (line.get_gain(line.hi) > end.gain)
        end = {line.get_gain(line.hi), record_start(line.get_start(line.hi))};
    }
  }

  // Ends the paths on edge j of the last grid line.
  void collect_ends(int j, const Edge& edge) {
    const double potential = grid_.get_end_potential(j),
                 slope = grid_.get_end_potential(j + 1) - potential;
    const auto offer_end = [&](double gain, double start, double x) {
      const double score = gain - potential - slope * x;
      if (score > best_.score) best_ = {score, start, max<double>(j + x, grid_.first_end)};
    };
    offer_end(edge.first.gain, starts_[edge.first.node], 0);
    offer_end(edge.last.gain, starts_[edge.last.node], 1);
    const WindowList windows = exits_.get_windows(edge);
    for (const Window& window : std::span(windows.items, slope > 0 ? windows.count : 0)) {
      const double x = clamp(window.q / square(2 * slope) - window.e, window.lo, window.hi);
      offer_end(window.get_gain(x), starts_[window.node], x);
    }
    for (const LinearWindow& line : exits_.get_lines(edge)) {
      for (const double x : {line.lo, line.hi}) offer_end(line.get_gain(x), line.get_start(x), x);
    }
    threshold_ = max(threshold_, best_.score);
  }

  cpu::CpuContext& context_;
  const FreeEndGrid& grid_;
  FreeEndBound& bound_;
  double threshold_;
  std::vector<Edge> along_a_, along_b_;  // The latest edge in each row, and in each column.
  IndexRange next_cells_{0, -1};
  Pool entries_, exits_;
  LinearEnvelope envelope_;
  std::vector<double> starts_{0.};
  FreeEnds best_{-HUGE_VAL, 0, 0};
};

}  // namespace

std::optional<FreeEnds> find_free_ends(cpu::CpuContext& context, const FreeEndGrid& grid,
                                       FreeEndBound& bound, double min_score) {
  const double upper_bound = bound.get_upper_bound();
  if (upper_bound < min_score) return std::nullopt;
  // The bound's slack is about the gain per antidiagonal. A good path pays about half its gain.
  const double payment = std::fabs(upper_bound) + 1e-9;
  const double column_count = grid.v.count * min(payment / grid.potential[grid.v.count], 1.);
  constexpr double kSlackFactor = 2;
  FreeEnds best{-HUGE_VAL, 0, 0};
  for (double slack = 2 * payment / (grid.u.count + column_count);; slack *= kSlackFactor) {
    const double lowest_threshold = max(min_score, best.score);
    const double threshold = max(upper_bound - slack, lowest_threshold);
    const FreeEnds found = FreeEndSweep(context, grid, bound, threshold).run();
    if (found.score > best.score) best = found;
    if (best.score >= threshold) return best;
    if (threshold <= lowest_threshold) return std::nullopt;
  }
}

}  // namespace elasticurve::core
