// The pruned sweep of core/sweep.hpp. A group of lanes runs one job, with one exit edge a lane.
// The loop is flat: each iteration is one round of edges, whatever antidiagonal, threshold or pair
// each group of the warp has reached.
#include "kernels/batch.cuh"
#include "kernels/edge_propagation.cuh"
#include "kernels/packed_bound.cuh"
#include "primitives/launch.cuh"

namespace elasticurve::cuda {
namespace {

using core::IndexRange;
using core::VertexGain;

// A round takes about as long as the bound on this many cells.
constexpr int kWorkPerRound = 2048;

// What a group reads at most once a round. It is in shared memory to leave the registers to the
// envelope. Only the group's first lane writes it, apart from the atomic node_count.
struct JobState {
  const double *u, *v;
  const PackedBound* bounds;
  core::TracebackNode* nodes;  // Null if the gain alone is certain to give the result.
  double upper_bound, slack, threshold;
  int index, n, m, node_count;
};
static_assert(sizeof(JobState) <= kSweepJobStateBytes);

// Walking from the start attains a gain of 0 everywhere.
constexpr EdgeState make_pruned_edge() {
  return {0, 0, core::kStartNode, core::kStartNode, 0, EdgeState::kPruned};
}

enum class Status { needs_job, needs_attempt, sweeping, exhausted };

// What one lane found on its exit edge.
struct EdgeOutcome {
  bool is_live;
  VertexGain end;
};

class GroupSweep {
 public:
  EC_FORCE_INLINE explicit GroupSweep(const SweepTask& task)
      : task_(task),
        group_(task.lanes_per_job),
        job_(static_cast<JobState*>(get_shared_memory())[group_.index]) {}

  EC_FORCE_INLINE void run() {
    CancellationPoller cancellation(task_.batch.cancellation_flag);
    while (true) {
      cancellation.poll(kWorkPerRound);
      if (ballot(status_ != Status::sweeping)) {
        restart_idle_groups();
        if (!ballot(status_ != Status::exhausted)) return;
      }
      run_round();
    }
  }

 private:
  EC_FORCE_INLINE int get_slot() const { return job_.index / task_.jobs.jobs_per_pair; }
  EC_FORCE_INLINE int get_priority() const {
    return task_.jobs.jobs_per_pair - job_.index % task_.jobs.jobs_per_pair;
  }
  EC_FORCE_INLINE int get_diagonal_count() const { return job_.n + job_.m - 1; }
  EC_FORCE_INLINE BoundLayout get_layout() const {
    return {job_.n, job_.m, task_.tables.lane_shift};
  }
  EC_FORCE_INLINE double get_rounding() const { return get_bound_rounding(task_.batch.srv_dim); }
  EC_FORCE_INLINE EdgeState* get_edges() const {
    return task_.edges + std::size_t(group_.get_global_index()) * task_.edge_capacity;
  }
  EC_FORCE_INLINE core::Window* get_pool(int diagonal) const {
    return task_.pools +
           std::size_t(2 * group_.get_global_index() + (diagonal & 1)) * task_.pool_capacity;
  }

  // On the first lane. Returns false if no job is left.
  EC_FORCE_INLINE bool claim_job() {
    const PairBatch& batch = task_.batch;
    while (true) {
      job_.index = atomic_add(&batch.counters->next_job, 1);
      if (get_slot() >= batch.count) return false;
      const OrderedPair pair(batch, get_slot());
      if (pair.is_trivial()) continue;
      job_.u = pair.a->prepared.srv.data, job_.v = pair.b->prepared.srv.data;
      job_.n = pair.n, job_.m = pair.m;
      job_.bounds = task_.tables.data + get_slot() * task_.tables.cells_per_pair;
      job_.upper_bound = job_.bounds[get_layout().get_index(0, 0)].cap + get_rounding();
      if (pair.exceeds_cutoff(batch, job_.upper_bound)) {
        task_.jobs.winners[get_slot()] = SweepJobs::kAboveCutoff;
        continue;
      }
      job_.slack =
          task_.first_slack *
          (task_.greedy_gains ? core::get_slack(job_.upper_bound, task_.greedy_gains[get_slot()])
                              : job_.upper_bound / get_diagonal_count());
      for (int rank = job_.index % task_.jobs.jobs_per_pair; rank > 0; --rank)
        job_.slack *= task_.slack_ratio;
      job_.nodes = needs_path(batch, job_.upper_bound, pair.get_min_exact_cost())
                       ? task_.jobs.nodes + std::size_t(job_.index) * task_.jobs.node_capacity
                       : nullptr;
      return true;
    }
  }

  EC_FORCE_INLINE void restart_idle_groups() {
    synchronize_warp();
    if (group_.lane == 0) {
      if (status_ == Status::needs_job)
        status_ = claim_job() ? Status::needs_attempt : Status::exhausted;
      else if (status_ == Status::needs_attempt)
        job_.slack = core::increase_slack(job_.slack, double(diagonal_) / get_diagonal_count());
      if (status_ == Status::needs_attempt) {
        job_.threshold = core::max(job_.upper_bound - job_.slack, 0.);
        job_.node_count = 1;
        if (job_.nodes) job_.nodes[core::kStartNode] = core::make_start_node();
        get_edges()[0] = {0, 0, core::kStartNode, core::kStartNode, 0, 0};
      }
    }
    status_ = group_.broadcast(status_, 0);
    synchronize_warp();
    if (status_ != Status::needs_attempt) return;
    status_ = Status::sweeping;
    diagonal_ = 0, cells_ = {0, 0};
    start_diagonal({0, 0});
  }

  EC_FORCE_INLINE void start_diagonal(IndexRange cells) {
    previous_cells_ = cells_, cells_ = cells, next_cells_ = {job_.n, -1};
    first_cell_ = cells.first, pool_size_ = 0;
  }

  // Only the cells of the previous antidiagonal have written their edges.
  EC_FORCE_INLINE EdgeState load_entry(int i, bool along_b, bool is_in_range) const {
    const int source = i - along_b;
    if (!is_in_range || source < previous_cells_.first || source > previous_cells_.last)
      return make_pruned_edge();
    return get_edges()[along_b ? job_.n + diagonal_ - i : i];
  }

  EC_FORCE_INLINE core::WindowList get_windows(const EdgeState& edge) const {
    return {get_pool(diagonal_) + edge.begin, core::max(edge.window_count, 0)};
  }

  // The bound in the cell behind an exit edge. Nothing is gained outside the grid.
  EC_FORCE_INLINE PackedBound load_bound(int i, int j) const {
    if (i >= job_.n || j >= job_.m) return {};
    const BoundLayout layout = get_layout();
    const int index = layout.get_index(i, j);
    prefetch(job_.bounds + core::max(index - layout.get_lane_count(), 0));
    return job_.bounds[index];
  }

  EC_FORCE_INLINE int record_node(const core::Window& window, int i, bool at_vertex) {
    if (!job_.nodes) return core::kStartNode;
    const int node = atomic_add(&job_.node_count, 1);
    if (node < task_.jobs.node_capacity)
      job_.nodes[node] = {window.node, i, std::uint32_t(diagonal_ - i), at_vertex,
                          window.exit_bits};
    return node;
  }

  // Lanes 2k and 2k + 1 leave the round's k-th cell along a and along b.
  EC_FORCE_INLINE EdgeOutcome cross_edge(bool& has_overflowed) {
    const int i = first_cell_ + group_.lane / 2, j = diagonal_ - i, dim = task_.batch.srv_dim;
    const bool along_b = group_.lane % 2;
    const bool is_in_range = status_ == Status::sweeping && i <= cells_.last;
    const EdgeState facing = load_entry(i, along_b, is_in_range),
                    across = load_entry(i, !along_b, is_in_range);
    PackedBound bound{};
    double weight = 0;
    if (is_in_range) {
      bound = load_bound(i + along_b, j + !along_b);
      weight = core::dot(job_.u + std::size_t(i) * dim, job_.v + std::size_t(j) * dim, dim);
    }
    const core::WindowList facing_windows = get_windows(facing),
                           across_windows = get_windows(across);
    const bool is_entered = facing.window_count >= 0 || across.window_count >= 0;
    const bool gains = weight > core::kMinWeight;
    const int capacity =
        !is_entered ? 0 : facing_windows.count + gains * (across_windows.count + 1);
    const int capacity_sum = group_.scan(capacity, Add{});
    const int begin = pool_size_ + capacity_sum - capacity;
    pool_size_ += group_.broadcast(capacity_sum, group_.size - 1);
    has_overflowed = pool_size_ > task_.pool_capacity;

    const VertexGain start{across.last_gain, across.last_node};
    VertexGain end = core::select_better({facing.last_gain, facing.last_node}, start);
    int count = 0;
    bool is_live = false;
    double required_end_gain = HUGE_VAL;
    if (is_entered && !has_overflowed) {
      const core::PruningFilter filter =
          make_pruning_filter(bound, along_b, job_.threshold - get_rounding());
      const VertexGain corner = core::select_better({facing.first_gain, facing.first_node},
                                                    {across.first_gain, across.first_node});
      core::Window* output = get_pool(diagonal_ + 1) + begin;
      count = propagate_edge(facing_windows, across_windows, corner, start.gain,
                             gains ? weight * weight : 0, filter, output);
      core::finish_exit_edge(output, count, start.gain, along_b, gains, end,
                             [&](const core::Window& window, bool at_vertex) {
                               return record_node(window, i, at_vertex);
                             });
      is_live = count > 0 || start.gain >= filter.required_start_gain;
      required_end_gain = filter.required_end_gain;
      count_work(1);
    }
    synchronize_warp();
    const int partner = get_lane_index() ^ 1;
    const VertexGain other_end{shuffle(end.gain, partner), shuffle(end.node, partner)};
    end = along_b ? core::select_better(other_end, end) : core::select_better(end, other_end);
    is_live |= end.gain >= core::max(required_end_gain, shuffle(required_end_gain, partner));
    if (is_in_range) {
      get_edges()[along_b ? job_.n + j : i] =
          is_live ? EdgeState{start.gain, end.gain, start.node, end.node, begin, count}
                  : make_pruned_edge();
    }
    return {is_live, end};
  }

  EC_FORCE_INLINE void run_round() {
    const bool is_sweeping = status_ == Status::sweeping;
    const volatile int* winners = task_.jobs.winners;
    const bool checks_winner = is_sweeping && group_.lane == 0 && task_.jobs.jobs_per_pair > 1;
    const int winner = checks_winner ? winners[get_slot()] : 0;
    bool has_overflowed;
    const EdgeOutcome outcome = cross_edge(has_overflowed);
    const unsigned live_lanes = group_.vote(outcome.is_live);
    const bool is_at_end = is_sweeping && diagonal_ + 1 == get_diagonal_count();
    const bool has_won =
        is_at_end && group_.lane == 0 && outcome.is_live && outcome.end.gain >= job_.threshold;
    if (has_won) write_result(outcome.end);
    const bool is_finished = group_.vote(has_won || (checks_winner && winner > get_priority()));
    synchronize_warp();
    if (!is_sweeping) return;

    // An edge along a leads to the same row of the next antidiagonal, and one along b to the next.
    if (live_lanes) {
      const int first_lane = find_first_bit(live_lanes), lane_end = find_last_bit(live_lanes) + 1;
      next_cells_ = {core::min(next_cells_.first, first_cell_ + (first_lane + 1) / 2),
                     first_cell_ + lane_end / 2};
    }
    first_cell_ += group_.size / 2;
    if (is_finished || has_overflowed) {
      status_ = Status::needs_job;
    } else if (first_cell_ > cells_.last) {
      finish_diagonal();
    }
  }

  EC_FORCE_INLINE void finish_diagonal() {
    // The pool reserves about twice the windows that it holds.
    const int diagonal_count = get_diagonal_count();
    const bool is_crowded = 0.5f * pool_size_ * (diagonal_count - ++diagonal_) >
                            task_.max_windows_per_cell * cells_.size() * diagonal_count;
    start_diagonal(next_cells_.intersect({diagonal_ - job_.m + 1, job_.n - 1}));
    if (is_crowded) {
      status_ = Status::needs_job;
    } else if (cells_.size() <= 0) {
      // Only a pair's last job goes on to lower thresholds.
      const bool retries = get_priority() == 1 && job_.threshold > 0;
      status_ = retries ? Status::needs_attempt : Status::needs_job;
    }
  }

  EC_FORCE_INLINE void write_result(VertexGain end) const {
    const bool has_traceback = job_.nodes && job_.node_count <= task_.jobs.node_capacity;
    task_.jobs.results[job_.index] = {end.gain,
                                      has_traceback ? end.node : SweepResult::kNoTraceback};
    atomic_max(task_.jobs.winners + get_slot(), get_priority());
  }

  const SweepTask& task_;
  const LaneGroup group_;
  JobState& job_;
  Status status_ = Status::needs_job;
  int diagonal_ = 0, first_cell_ = 0, pool_size_ = 0;
  IndexRange previous_cells_{}, cells_{}, next_cells_{};  // By a's edge.
};

}  // namespace

EC_FORCE_INLINE void run_warp(const SweepTask& task) { GroupSweep(task).run(); }

EC_INSTANTIATE_KERNEL(SweepTask);

}  // namespace elasticurve::cuda
