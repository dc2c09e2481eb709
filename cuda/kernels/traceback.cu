// Recovers paths from each solver's tables, scores them in double precision, and writes the
// results.
#include "kernels/batch.cuh"
#include "kernels/output.cuh"
#include "kernels/resnet_tasks.hpp"
#include "primitives/launch.cuh"

namespace elasticurve::cuda {
namespace {

// The DP's grid behind the vertex (i, j). Its kernel stores no steps, which would double its time.
template <int Neighbourhood>
class StoredGrid {
 public:
  EC_FORCE_INLINE StoredGrid(const GainTables& tables, int slot, const OrderedPair& pair, int i,
                             int j)
      : tables_(tables), gains_(tables.get_strip(slot, 0)), i_(i), j_(j) {
    for (int k = 0; k < pair.a->prepared.srv.dim; ++k) {
      const float *u = pair.a->float_srv.get_coordinate_row(k) + i - 1,
                  *v = pair.b->float_srv.get_coordinate_row(k) + j - 1;
      EC_UNROLL()
      for (int rows = 0; rows < Neighbourhood; ++rows) {
        EC_UNROLL()
        for (int columns = 0; columns < Neighbourhood; ++columns)
          weights_[rows][columns] += u[-rows] * v[-columns];
      }
    }
  }

  EC_FORCE_INLINE float gain(int rows, int columns) const {
    const int row = i_ - rows, column = j_ - columns;
    if (row < 0 || column <= 0) return row >= 0 && column == 0 ? 0 : core::kUnreachable;
    const unsigned index = column - 1;
    return gains_[(index / kStripWidth * tables_.row_count + row) * tables_.pairs_per_warp]
        .values[index % kStripWidth];
  }

  EC_FORCE_INLINE float weight(int rows, int columns) const {
    return core::max(weights_[rows][columns], 0.f);
  }

  EC_FORCE_INLINE int find_step() const {
    return int(
        core::select_step_code(gain(0, 1), core::select_best_step<Neighbourhood, float>(*this)));
  }

 private:
  const GainTables& tables_;
  const Strip* gains_;
  int i_, j_;
  float weights_[Neighbourhood][Neighbourhood] = {};
};

EC_FORCE_INLINE int write_path(ThreadContext& context, const TracebackTask<GainTables>& task,
                               int slot, const OrderedPair& pair, core::Point* points) {
  const auto get_step = [&](int i, int j) {
    int step = 0;
    core::dispatch_neighbourhood(task.options.neighbourhood, [&](auto neighbourhood) {
      constexpr int size = decltype(neighbourhood)::value;
      if constexpr (size <= kMaxStagedNeighbourhood)
        step = StoredGrid<size>(task.tables, slot, pair, i, j).find_step();
    });
    return std::uint8_t(step);
  };
  return core::write_dp_path(get_step, pair.a->prepared.srv, pair.b->prepared.srv,
                             core::allocate<std::uint8_t>(context, pair.n + pair.m), points);
}

EC_FORCE_INLINE int write_path(ThreadContext& context, const TracebackTask<RunGrids>& task,
                               int slot, const OrderedPair& pair, core::Point* points) {
  const core::SrvView u = pair.a->prepared.srv, v = pair.b->prepared.srv;
  const RunLayout layout = task.tables.layout;
  const core::RunGrid grid(u, v, task.tables.data + std::size_t(slot) * layout.get_grid_size(),
                           layout.get_stride());
  return core::write_run_path(grid, u, v, core::allocate<core::RunBlock>(context, pair.n), points);
}

EC_FORCE_INLINE std::size_t get_winning_job(const SweepJobs& jobs, int slot) {
  return std::size_t(slot + 1) * jobs.jobs_per_pair - jobs.winners[slot];
}

EC_FORCE_INLINE int write_path(ThreadContext& context, const TracebackTask<SweepJobs>& task,
                               int slot, const OrderedPair& pair, core::Point* points) {
  const SweepJobs& jobs = task.tables;
  const std::size_t job = get_winning_job(jobs, slot);
  return core::write_traceback_path(
      jobs.nodes + job * jobs.node_capacity, jobs.results[job].last_node, pair.a->prepared.srv,
      pair.b->prepared.srv, core::allocate<core::TracebackStep>(context, pair.n + pair.m), points);
}

// The trained warp, unless the identity is as good.
EC_FORCE_INLINE int write_path(ThreadContext& context, const TracebackTask<TrainingTables>& task,
                               int slot, const OrderedPair& pair, core::Point* points) {
  const TrainingState& state = task.tables.states[slot];
  const core::PreparedCurve &a = pair.a->prepared, &b = pair.b->prepared;
  const auto write_identity = [&] {
    return core::write_identity_path({a.times, a.edge_count, false}, {b.times, b.edge_count, false},
                                     {0, 0}, points);
  };
  const double identity_cost =
      core::compute_path_cost(context, {points, write_identity()}, a.srv, b.srv);
  const int size = core::write_warp_path(state.knots, pair.m, state.warp, points);
  return core::compute_path_cost(context, {points, size}, a.srv, b.srv) < identity_cost
             ? size
             : write_identity();
}

template <class Tables>
EC_FORCE_INLINE void trace_pair(const TracebackTask<Tables>& task, int slot,
                                const OrderedPair& pair) {
  ThreadContext context(task.scratch + slot * task.scratch_bytes, task.scratch_bytes);
  const PairSet& pairs = task.batch.pairs;
  core::PairAlignment match = core::initialize_alignment(
      context, pairs.row_curves[pair.index.row].prepared,
      pairs.column_curves[pair.index.column].prepared, task.dim, task.options);
  if (!pair.is_trivial()) {
    core::Path& path = match.candidate.path;
    path.size = write_path(context, task, slot, pair, path.points);
    match.candidate.cost =
        core::compute_path_cost(context, path, pair.a->prepared.srv, pair.b->prepared.srv);
    if constexpr (std::is_same_v<Tables, TrainingTables>)
      match.history = task.tables.states[slot].history;
  }
  write_match(context, task.batch.output, pair.index, match, task.dim, task.options);
  count_work(match.candidate.path.size);
}

}  // namespace

template <class Tables>
EC_FORCE_INLINE void run_warp(const TracebackTask<Tables>& task) {
  for_each_item(task.batch.counters->traceback_count, [&](int index) {
    const int slot = task.batch.traceback_queue[index];
    trace_pair(task, slot, OrderedPair(task.batch, slot));
  });
}

// A pair's result is known only when all its jobs have ended, so the sweep leaves every pair here.
EC_FORCE_INLINE void run_warp(const TracebackTask<SweepJobs>& task) {
  const PairBatch& batch = task.batch;
  const SweepJobs& jobs = task.tables;
  for_each_item(batch.count, [&](int slot) {
    const OrderedPair pair(batch, slot);
    SweepResult result{};
    if (!pair.is_trivial()) {
      if (jobs.winners[slot] == SweepJobs::kAboveCutoff)
        return batch.output.matrix.write_distance(pair.index, HUGE_VAL);
      if (jobs.winners[slot] == 0) return defer_pair(batch, pair.index);
      result = jobs.results[get_winning_job(jobs, slot)];
    }
    if (try_write_distance(batch, pair, result.gain, pair.get_min_exact_cost())) return;
    if (result.last_node == SweepResult::kNoTraceback) return defer_pair(batch, pair.index);
    trace_pair(task, slot, pair);
  });
}

EC_FORCE_INLINE void run_warp(const TracebackTask<TrainingTables>& task) {
  for_each_item(task.batch.count, [&](int slot) {
    const OrderedPair pair(task.batch, slot);
    if (pair.is_trivial()) {
      if (try_write_distance(task.batch, pair, 0, 0)) return;
    } else if (task.tables.states[slot].history.count == 0) {
      return defer_pair(task.batch, pair.index);
    }
    trace_pair(task, slot, pair);
  });
}

EC_INSTANTIATE_KERNEL(TracebackTask<TrainingTables>);
EC_INSTANTIATE_KERNEL(TracebackTask<GainTables>);
EC_INSTANTIATE_KERNEL(TracebackTask<RunGrids>);
EC_INSTANTIATE_KERNEL(TracebackTask<SweepJobs>);

}  // namespace elasticurve::cuda
