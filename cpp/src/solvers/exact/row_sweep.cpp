// Each row is unfolded into one cell of weight 1, in which a position is a sum of squared weights.
// A window is then mapped once for each row, instead of once for each cell that it crosses.
#include "solvers/exact/row_sweep.hpp"

#include <vector>

#include "arithmetic/windows.hpp"
#include "solvers/exact/vertex_bound.hpp"
#include "solvers/staircase.hpp"

namespace elasticurve::core {
namespace {

// After the end of every unfolded row, whose length is at most 1.
constexpr double kUnboundedPosition = 4;

// The positions of an unfolded row's vertices. Their differences keep their relative precision.
class RowPositions {
 public:
  void clear() { vertices_.assign(1, {}); }
  int get_last_vertex() const { return int(vertices_.size()) - 1; }

  void append_cell(double w2) {
    const Vertex last = vertices_.back();
    const double sum = last.position + w2, added = sum - last.position;
    vertices_.push_back({sum, last.error + ((last.position - (sum - added)) + (w2 - added)), w2});
  }

  double get_distance_from(int vertex) const {
    const Vertex &from = vertices_[vertex], &to = vertices_.back();
    const double distance = (to.position - from.position) + (to.error - from.error);
    if (distance > 1e-14 * to.position) return distance;
    double sum = 0;
    for (int k = vertex + 1; k <= get_last_vertex(); ++k) sum += vertices_[k].w2_before;
    return sum;
  }

 private:
  struct Vertex {
    double position, error, w2_before;
  };
  std::vector<Vertex> vertices_;
};

// The envelope of the windows that have entered a row and not yet left it. A window is converted to
// positions from the current vertex only when it is read.
class RowEnvelope {
 public:
  void clear() {
    items_.clear();
    positions_.clear();
    front_ = 0;
  }

  std::size_t size() const { return items_.size() - front_; }
  Window& get_front() { return convert_positions(items_[front_]); }
  Window& get_back() { return convert_positions(items_.back()); }
  void pop_back() { items_.pop_back(); }

  void pop_front() {
    if (2 * ++front_ < items_.size()) return;
    items_.erase(items_.begin(), items_.begin() + front_);
    front_ = 0;
  }

  // The number of windows before the last one that was read at this vertex and starts before
  // `position`. They end before it, though a rounding error can exceed a tiny cell's whole width.
  std::size_t count_preceding(double position) const {
    for (std::size_t k = items_.size(); k-- > front_;) {
      if (items_[k].origin != positions_.get_last_vertex()) break;
      if (items_[k].window.lo < position) return k - front_;
    }
    return 0;
  }

  void advance(double w2) { positions_.append_cell(w2); }

  // Returns whether any part of `next` dominates. It is then the last window.
  EC_FORCE_INLINE bool insert(Window next, double run) {
    next.hi = min(next.hi, kUnboundedPosition);
    if (!(next.lo < next.hi)) return false;
    const bool overlaps =
        size() > 0 && next.lo < get_back().hi - kOverlapTolerance * (next.e + next.lo);
    if (overlaps && !resolve_overlap(*this, next, run)) return false;
    items_.push_back({next, positions_.get_last_vertex()});
    return true;
  }

 private:
  struct Item {
    Window window;
    int origin;
  };

  Window& convert_positions(Item& item) {
    Window& window = item.window;
    if (item.origin == positions_.get_last_vertex()) return window;
    const double distance = positions_.get_distance_from(item.origin);
    window.e += distance;
    window.lo = max(window.lo - distance, 0.);
    window.hi = max(window.hi - distance, 0.);
    item.origin = positions_.get_last_vertex();
    return window;
  }

  std::vector<Item> items_;
  std::size_t front_ = 0;
  RowPositions positions_;
};

// The gain on the live part of the grid line between two rows. It is constant after that part.
struct GridLine {
  struct Vertex {
    VertexGain best;
    std::size_t first_window;  // Of the edge after it.
  };
  int first_column = 0;
  std::vector<Vertex> vertices;
  std::vector<Window> windows;

  int get_last_column() const { return first_column + int(vertices.size()) - 1; }
  VertexGain get_vertex_gain(int j) const {
    return vertices[min(j, get_last_column()) - first_column].best;
  }
  WindowList get_windows(int j) const {
    if (j >= get_last_column()) return {nullptr, 0};
    const Vertex* vertex = &vertices[j - first_column];
    return {windows.data() + vertex[0].first_window,
            int(vertex[1].first_window - vertex[0].first_window)};
  }
};

// A traceback node is a cell in which a path enters a row.
class RowSweep {
 public:
  RowSweep(cpu::CpuContext& context, SrvView u, SrvView v, SearchBand band,
           const VertexBound& bound, double threshold)
      : context_(context), u_(u), v_(v), band_(band), bound_(bound), threshold_(threshold) {
    entries_.vertices.push_back({{0, kStartNode}, 0});
  }

  // Returns whether a path reaches the threshold.
  bool run() {
    for (int i = 0; i < u_.count; ++i) {
      cross_row(i);
      if (exits_.vertices.empty()) return false;
      std::swap(entries_, exits_);
      compact_nodes();
    }
    return true;
  }

  // Writes the moves of a staircase that contains the best path.
  void write_moves(std::uint8_t* moves) const {
    int i = u_.count - 1, j = v_.count - 1;
    for (int node = entries_.vertices.back().best.node; i + j > 0; node = nodes_[node].parent) {
      const int row = nodes_[node].i, column = nodes_[node].j;
      while (i > row || j > column) {
        const bool changes_row = i > row && j <= band_.get_row(i - 1, v_.count).last;
        --(changes_row ? i : j);
        moves[i + j] = changes_row;
      }
    }
  }

 private:
  // The paths through a vertex continue the windows on both sides of it, up to this rounding error.
  static constexpr double kGainTolerance = 1e-13;

  void cross_row(int i) {
    const IndexRange cells = band_.get_row(i, v_.count);
    envelope_.clear();
    exits_.vertices.clear();
    exits_.windows.clear();
    first_fan_position_ = 0, unbounded_fan_gain_ = -1;
    int j = max(entries_.first_column, cells.first);
    VertexGain start = entries_.get_vertex_gain(j);
    for (; j <= cells.last &&
           (j <= entries_.get_last_column() || envelope_.size() > 0 || needs_fan(i, j));
         ++j) {
      const double required_gain = threshold_ - bound_.get_remaining_gain(i + 1, j);
      const double min_gain = max(required_gain, start.gain), weight = dot(u_[i], v_[j], u_.dim);
      const std::size_t first_window = exits_.windows.size();
      const WindowList entering = entries_.get_windows(j);
      if (weight > kMinWeight) {
        enter_cell(i, j, entering, weight * weight);
        leave_cell(weight * weight, min_gain);
      } else {
        first_fan_position_ = 0;
        for (int k = 0; k < entering.count; ++k) {
          if (entering.items[k].exceeds_gain(min_gain)) exits_.windows.push_back(entering.items[k]);
        }
      }
      const int count = int(exits_.windows.size() - first_window);
      VertexGain end = select_better(start, entries_.get_vertex_gain(j + 1));
      if (count > 0) {
        Window* windows = &exits_.windows[first_window];
        windows[0].clip_below(start.gain);
        const WindowMaximum maximum = find_highest_end({windows, count});
        end = select_better(end, {maximum.gain, windows[maximum.index].node});
      }
      if (exits_.vertices.empty() ? end.gain >= required_gain : count > 0 || end.gain > start.gain)
        store_edge(j, {start, first_window}, end);
      start = end;
      context_.check_cancellation(2 + 4 * entering.count);
    }
    // Axis-parallel moves reach the vertex at which the loop ended.
    if (exits_.vertices.empty() && start.gain + bound_.get_remaining_gain(i + 1, j) >= threshold_) {
      exits_.first_column = j;
      exits_.vertices.push_back({start, 0});
    }
  }

  void store_edge(int j, GridLine::Vertex start, VertexGain end) {
    if (exits_.vertices.empty()) exits_.first_column = j;
    exits_.vertices.resize(j + 1 - exits_.first_column, start);
    exits_.vertices.push_back({end, exits_.windows.size()});
  }

  // Whether paths from the vertex (i, j) can reach the threshold, and no earlier vertex dominates
  // it.
  bool needs_fan(int i, int j) const {
    const double gain = entries_.get_vertex_gain(j).gain;
    return gain > unbounded_fan_gain_ && gain + bound_.get_remaining_gain(i, j) >= threshold_;
  }

  void enter_cell(int i, int j, WindowList entering, double w2) {
    const auto insert = [&](const Window& window, double run) __attribute__((always_inline)) {
      if (!envelope_.insert(window, run)) return;
      envelope_.get_back().node = int(nodes_.size());
      nodes_.push_back({window.node, i, std::uint32_t(j), false, kEmptyExitBits});
    };
    if (needs_fan(i, j)) {
      const VertexGain corner = entries_.get_vertex_gain(j);
      const bool is_bounded = entering.count > 0 && entering.items[0].lo <= 0;
      const double hi =
          is_bounded ? entering.items[0].e * w2 * (w2 / entering.items[0].q) : kUnboundedPosition;
      if (!is_bounded && first_fan_position_ == 0) unbounded_fan_gain_ = corner.gain;
      insert({corner.gain, 1, 0, first_fan_position_, hi, corner.node, kEmptyExitBits}, hi);
    }
    first_fan_position_ = 0;
    for (int k = 0; k < entering.count; ++k) {
      const Window& in = entering.items[k];
      const double stretch = w2 / in.q, run = (in.e + in.hi) * stretch * w2;
      insert({in.c, 1 + in.q / w2, in.e * w2, (in.lo + (in.e + in.lo) * stretch) * w2,
              in.hi * w2 + run, in.node, kEmptyExitBits},
             run);
      if (in.hi >= 1 && in.get_gain(1) >= entries_.get_vertex_gain(j + 1).gain - kGainTolerance)
        first_fan_position_ = run;
    }
  }

  // Appends the windows that leave the row in this cell and exceed `min_gain`.
  void leave_cell(double w2, double min_gain) {
    const std::size_t first_window = exits_.windows.size(),
                      max_size = envelope_.size() - envelope_.count_preceding(w2);
    for (; envelope_.size() > 0; envelope_.pop_front()) {
      Window window = envelope_.get_front();
      const bool continues = window.hi > w2 && envelope_.size() <= max_size;
      window.hi = min(window.hi, w2);
      if (window.lo < window.hi && window.exceeds_gain(min_gain)) {
        exits_.windows.push_back({window.c, window.q * w2, window.e / w2, window.lo / w2,
                                  window.hi / w2, window.node, kEmptyExitBits});
      }
      if (continues) break;
    }
    for (std::size_t k = exits_.windows.size(); k-- > first_window + 1;) {
      Window& previous = exits_.windows[k - 1];
      previous.hi = min(previous.hi, exits_.windows[k].lo);
      previous.lo = min(previous.lo, previous.hi);
    }
    envelope_.advance(w2);
  }

  void compact_nodes() {
    if (nodes_.size() < 4 * live_node_count_) return;
    std::vector<int> new_indices(nodes_.size());
    nodes_.resize(
        compact_traceback(nodes_.data(), int(nodes_.size()), new_indices.data(), [&](auto visit) {
          for (GridLine::Vertex& vertex : entries_.vertices) visit(vertex.best.node);
          for (Window& window : entries_.windows) visit(window.node);
        }));
    live_node_count_ = max(nodes_.size(), live_node_count_);
  }

  cpu::CpuContext& context_;
  SrvView u_, v_;
  SearchBand band_;
  const VertexBound& bound_;
  double threshold_;
  GridLine entries_, exits_;
  RowEnvelope envelope_;
  // The paths from the current vertex start where the window before it ends.
  double first_fan_position_ = 0;
  double unbounded_fan_gain_ = -1;  // Of the latest vertex whose paths cover the rest of the row.
  std::vector<TracebackNode> nodes_{make_start_node()};
  std::size_t live_node_count_ = 1 << 10;
};

// Returns as solve_by_rows does.
double find_staircase(cpu::CpuContext& context, SrvView u, SrvView v, SearchBand band,
                      double threshold, std::uint8_t* moves) {
  ArenaScope scope(context);
  const VertexBound bound(context, u, v, band);
  if (bound.get_upper_bound() < threshold) return bound.get_upper_bound();
  RowSweep sweep(context, u, v, band, bound,
                 max(threshold, bound.get_lower_bound()) - VertexBound::kRoundingMargin);
  if (!sweep.run()) return std::nextafter(threshold, -HUGE_VAL);
  sweep.write_moves(moves);
  return bound.get_upper_bound();
}

}  // namespace

double solve_by_rows(cpu::CpuContext& context, SrvView u, SrvView v, SearchBand band,
                     double threshold, Path& path) {
  ArenaScope scope(context);
  const int cell_count = u.count + v.count - 1;
  const Staircase staircase{0, 0, allocate<std::uint8_t>(context, cell_count), cell_count};
  const bool is_transposed = u.count > v.count && !band.rows;
  const double upper_bound = find_staircase(context, is_transposed ? v : u, is_transposed ? u : v,
                                            band, threshold, staircase.moves);
  if (upper_bound < threshold) return upper_bound;
  for (int k = 0; k + 1 < cell_count; ++k) staircase.moves[k] ^= is_transposed;
  TautCell* cells = allocate<TautCell>(context, cell_count);
  optimize_staircase(staircase, u, v, cells);
  path.size = write_taut_path(cells, cell_count, path.points);
  return upper_bound;
}

}  // namespace elasticurve::core
