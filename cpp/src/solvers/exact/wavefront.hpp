// Propagates windows across the grid, one antidiagonal at a time, and prunes those that cannot
// reach a threshold gain. The cells of an antidiagonal are independent.
#pragma once

#include "arithmetic/exit_edge.hpp"
#include "solvers/bound/bound_table.hpp"

namespace elasticurve::core {

// The gain at both vertices of a cell edge, and between them.
struct EdgeGain {
  double first, last;
  WindowList windows;
  int node;  // Of a path that ends on the edge or near it.
};

template <class Context>
class Wavefront {
 public:
  EC_DEVICE Wavefront(Context& context, SrvView u, SrvView v, DiagonalRanges diagonals)
      : context_(context),
        u_(u),
        v_(v),
        diagonals_(diagonals),
        along_a_(allocate<Edge>(context, u.count)),
        along_b_(allocate<Edge>(context, v.count)),
        counters_(allocate<DiagonalCounters>(context, 1)),
        traceback_(allocate<TracebackNode>(context, kInitialNodeCapacity)) {
    context.for_each(u.count, [&](int i) { along_a_[i] = {}; });
    context.for_each(v.count, [&](int j) { along_b_[j] = {}; });
    context.run_single([&] {
      along_a_[0].is_live = true;
      traceback_[kStartNode] = make_start_node();
    });
  }

  // The number of antidiagonals processed, and their fraction of the total.
  EC_DEVICE int get_diagonal_index() const { return diagonal_index_; }
  EC_DEVICE double get_progress() const { return double(diagonal_index_) / diagonals_.count; }

  // The cells of the next antidiagonal with a live entry edge, and the number of entering windows.
  EC_DEVICE IndexRange get_next_cells() const {
    return last_counters_.next_cells.intersect(diagonals_.ranges[diagonal_index_]);
  }
  EC_DEVICE int get_window_count() const { return last_counters_.window_count; }

  EC_DEVICE bool can_advance() const {
    return diagonal_index_ < diagonals_.count && get_next_cells().size() > 0;
  }

  // Processes the next antidiagonal. `bounds` bounds the gain after it; if bounds.data is null,
  // nothing is pruned.
  EC_FORCE_INLINE void advance(BoundRow bounds, double threshold) {
    const IndexRange range = get_next_cells();
    const int k = diagonal_index_++, node_count = reserve_capacity(k, range, last_counters_);
    threshold_ = bounds.data ? threshold : -1;
    context_.run_single([&] { *counters_ = {0, node_count, {u_.count, -1}}; });
    context_.for_each(range.size(), [&](int offset) __attribute__((always_inline)) {
      const int i = range.first + offset;
      process_cell(i, k - i, bounds);
    });
    last_counters_ = *counters_;
    const WindowPool filled = exits_;
    exits_ = entries_;
    entries_ = filled;
    context_.check_cancellation(kWorkPerWindow * (last_counters_.window_count + range.size()));
  }

  // The exit edges of the cell on edge i of a, in the latest antidiagonal.
  EC_FORCE_INLINE EdgeGain get_exit_along_a(int i) const { return get_edge_gain(along_a_[i]); }
  EC_FORCE_INLINE EdgeGain get_exit_along_b(int i) const {
    return get_edge_gain(along_b_[diagonal_index_ - 1 - i]);
  }

  // Calls rewrite(windows, count) for both edges. It returns the new count, at most `count`.
  template <class Rewrite>
  EC_FORCE_INLINE void rewrite_exits(int i, Rewrite rewrite) {
    for (Edge* edge : {&along_a_[i], &along_b_[diagonal_index_ - 1 - i]}) {
      edge->count = rewrite(entries_.items + edge->begin, edge->count);
    }
  }

  EC_DEVICE bool has_reached_end() const {
    return diagonal_index_ == diagonals_.count && along_a_[u_.count - 1].is_live;
  }

  // These two require has_reached_end().
  EC_DEVICE double get_gain() const { return along_a_[u_.count - 1].last.gain; }
  EC_DEVICE void write_path(Path& path) {
    write_path_to_node(along_a_[u_.count - 1].last.node, path);
  }

  // From the node on, the path continues by axis-parallel moves.
  EC_DEVICE void write_path_to_node(int end, Path& path) {
    TracebackStep* steps = allocate<TracebackStep>(context_, u_.count + v_.count);
    path.size = context_.run_single(
        [&] { return write_traceback_path(traceback_, end, u_, v_, steps, path.points); });
  }

 private:
  // Sufficient for most pairs of 100 points, and small enough to stay in cache.
  static constexpr int kInitialNodeCapacity = 1 << 13;
  static constexpr int kExtraPoolCapacity = 256;
  // A window takes about as long as this many cells of a SIMD kernel.
  static constexpr int kWorkPerWindow = 16;

  // An edge that no live path has reached has gain 0, which axis-parallel moves attain.
  struct Edge {
    VertexGain first, last;
    int begin, count;
    bool is_live;
  };
  struct DiagonalCounters {
    int window_count, node_count;
    IndexRange next_cells;
  };
  struct WindowPool {
    Window* items = nullptr;
    int capacity = 0;
  };

  EC_FORCE_INLINE EdgeGain get_edge_gain(const Edge& edge) const {
    return {
        edge.first.gain, edge.last.gain, {entries_.items + edge.begin, edge.count}, edge.last.node};
  }

  EC_FORCE_INLINE void process_cell(int i, int j, BoundRow bounds) {
    Edge in_a = along_a_[i], in_b = along_b_[j];
    if (!in_a.is_live && !in_b.is_live) return;
    // On the border of a band, only one of the edges has the cell's first vertex.
    if (!in_a.is_live) in_a.last = in_b.first;
    if (!in_b.is_live) in_b.last = in_a.first;
    const CellBound<float> next_b = bounds.data ? bounds.get<float>(i) : CellBound<float>{},
                           next_a = bounds.data ? bounds.get<float>(i + 1) : CellBound<float>{};
    const PruningFilter filter_a(next_b, next_b.along_a, threshold_),
        filter_b(next_a, next_a.along_b, threshold_);
    const double weight = dot(u_[i], v_[j], u_.dim);
    VertexGain end = select_better(in_a.last, in_b.last);
    Edge out_a = compute_exit_edge(i, j, false, in_a, in_b, weight, filter_a, end);
    Edge out_b = compute_exit_edge(i, j, true, in_b, in_a, weight, filter_b, end);
    out_a.last = out_b.last = end;
    out_a.is_live |= end.gain >= filter_a.required_end_gain;
    out_b.is_live |= end.gain >= filter_b.required_end_gain;
    store_edge(out_a, along_a_[i]);
    store_edge(out_b, along_b_[j]);
    if (out_a.is_live || out_b.is_live) {
      context_.atomic_min(&counters_->next_cells.first, i + !out_a.is_live);
      context_.atomic_max(&counters_->next_cells.last, i + out_b.is_live);
    }
  }

  // Field by field, since a copy of the whole would wait for the stores to its parts.
  EC_FORCE_INLINE static void store_edge(const Edge& edge, Edge& stored) {
    const double factor = edge.is_live;
    stored.first.gain = factor * edge.first.gain,
    stored.first.node = edge.is_live * edge.first.node;
    stored.last.gain = factor * edge.last.gain, stored.last.node = edge.is_live * edge.last.node;
    stored.begin = edge.begin, stored.count = edge.count, stored.is_live = edge.is_live;
  }

  // Computes the exit edge opposite `facing`, and raises `end`, the cell's last vertex, to the gain
  // that it attains.
  EC_FORCE_INLINE Edge compute_exit_edge(int i, int j, bool along_b, const Edge& facing,
                                         const Edge& across, double weight,
                                         const PruningFilter& filter, VertexGain& end) {
    const bool has_positive_weight = weight > kMinWeight;
    const int capacity = has_positive_weight ? facing.count + across.count + 1 : facing.count;
    int begin = context_.fetch_add(&counters_->window_count, capacity);
    Window* out = exits_.items + begin;
    WindowList windows{entries_.items + facing.begin, facing.count};
    if (has_positive_weight) {
      windows = {
          out, propagate_windows(windows, {entries_.items + across.begin, across.count},
                                 select_better(facing.first, across.first), weight * weight, out)};
    }
    // An axis-parallel move from the edge's first vertex dominates any lower window.
    const double start_gain = across.last.gain;
    int first = 0, last = windows.count - 1;
    const auto is_useful = [&](const Window& window) {
      const bool is_accepted = filter.accepts(window),
                 exceeds_start = window.exceeds_gain(start_gain);
      return is_accepted & exceeds_start;  // One unpredictable branch instead of two.
    };
    while (first <= last && !is_useful(windows.items[first])) ++first;
    while (first < last && !filter.accepts(windows.items[last])) --last;
    const int count = last - first + 1;
    if (has_positive_weight) {
      begin += first;
      out += first;
    } else {
      for (int k = 0; k < count; ++k) out[k] = windows.items[first + k];
    }
    context_.release_unused(&counters_->window_count,
                            capacity - count - (has_positive_weight ? first : 0));
    finish_exit_edge(out, count, start_gain, along_b, has_positive_weight, end,
                     [&](const Window& window, bool at_vertex) __attribute__((always_inline)) {
                       return record_node(window, i, j, at_vertex);
                     });
    return {across.last, {}, begin, count, count > 0 || start_gain >= filter.required_start_gain};
  }

  EC_FORCE_INLINE int record_node(const Window& window, int i, int j, bool at_vertex) {
    const int node = context_.fetch_add(&counters_->node_count, 1);
    traceback_[node] = {window.node, i, std::uint32_t(j), at_vertex, window.exit_bits};
    return node;
  }

  // Reserves windows and nodes for the worst case of antidiagonal k. Returns the node count.
  EC_DEVICE int reserve_capacity(int k, IndexRange cells, DiagonalCounters counters) {
    const int required_count = 2 * (counters.window_count + cells.size());
    if (required_count > exits_.capacity)
      exits_ = {allocate<Window>(context_, 2 * required_count + kExtraPoolCapacity),
                2 * required_count + kExtraPoolCapacity};
    const int max_new_node_count = required_count + 2 * cells.size();
    if (counters.node_count + max_new_node_count <= node_capacity_) return counters.node_count;
    int node_count;
    {
      ArenaScope scope(context_);
      int* new_indices = allocate<int>(context_, counters.node_count);
      node_count = context_.run_single([&] {
        return compact_traceback(traceback_, counters.node_count, new_indices,
                                 [&](auto visit_node) {
                                   for (int i = cells.first; i <= cells.last; ++i) {
                                     for_each_node(along_a_[i], visit_node);
                                     for_each_node(along_b_[k - i], visit_node);
                                   }
                                 });
      });
    }
    // Half the capacity stays free, so that compaction has O(1) amortized cost per node.
    if (node_count + max_new_node_count > node_capacity_ / 2) {
      node_capacity_ = int(min(4. * (node_count + max_new_node_count), 2e9));
      TracebackNode* reallocated = allocate<TracebackNode>(context_, node_capacity_);
      context_.for_each(node_count, [&](int node) { reallocated[node] = traceback_[node]; });
      traceback_ = reallocated;
    }
    return node_count;
  }

  template <class Visit>
  EC_DEVICE void for_each_node(Edge& edge, Visit visit_node) {
    visit_node(edge.first.node);
    visit_node(edge.last.node);
    for (int k = 0; k < edge.count; ++k) visit_node(entries_.items[edge.begin + k].node);
  }

  Context& context_;
  SrvView u_, v_;
  DiagonalRanges diagonals_;
  Edge *along_a_, *along_b_;  // The latest edge in each row, and in each column.
  DiagonalCounters* counters_;
  DiagonalCounters last_counters_{0, 1, {0, 0}};
  TracebackNode* traceback_;
  int node_capacity_ = kInitialNodeCapacity, diagonal_index_ = 0;
  WindowPool entries_, exits_;
  double threshold_ = 0;
};

}  // namespace elasticurve::core
