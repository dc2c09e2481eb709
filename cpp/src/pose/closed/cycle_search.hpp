// Searches for the best cycle: seeds from the cylinder DP, then band steps from coarse to fine.
#pragma once

#include "pose/closed/band_step.hpp"
#include "pose/closed/cycle_pool.hpp"
#include "pose/closed/gain_estimate.hpp"

namespace elasticurve::core {

template <class Context>
class CycleSearch {
 public:
  // `effort` multiplies the number of candidates.
  EC_NOINLINE CycleSearch(Context& context, const Torus& source, int effort)
      : context_(context),
        multiplier_(source.rotates ? estimate_multiplier(context, source) : 0),
        max_size_(make_levels(source)),
        breadth_(min(effort * (is_coarse(level_count_ - 1) ? 3 : 1), kAngleCount)),
        pool_(context, kMaxAttemptCount * kAngleCount + kSpareCount, max_size_) {}

  EC_NOINLINE void find_seeds() {
    const Torus& torus = levels_[get_seed_level()];
    for (int attempt = 1;; ++attempt) {
      const typename Context::Mark mark = context_.get_mark();
      estimate_ = GainEstimate(context_, torus, multiplier_);
      const int drift = append_seeds();
      // A DP gain above every exact gain is a duality gap, which a better multiplier closes.
      double max_gain = 0;
      for (int k = 0; k < pool_.count; ++k) max_gain = max(max_gain, pool_.cycles[k].gain);
      if (!torus.rotates || attempt == kMaxAttemptCount ||
          estimate_.get_best_gain() < max_gain + 1e-3)
        break;
      multiplier_ *= drift > torus.v.count / 8 ? 1.08 : 0.88;
      context_.release(mark);
    }
  }

  // Leaves the best cycle of the source first in the pool.
  EC_NOINLINE void refine_seeds() {
    int level = level_count_ - 1;
    const bool scans_angles = is_near_match() && levels_[0].rotates;
    const double size_factor = std::sqrt(levels_[level].u.count / 100.);
    pool_.select_cycles(levels_[level],
                        {int(4 * breadth_ * max(1., size_factor)), 0.04 * breadth_ * size_factor,
                         is_near_match() ? 0.5 : 0.04});
    if (!is_coarse(level)) convert_cycles(level--, 1);
    for (int k = 0; k < pool_.count; ++k) step_in_band(levels_[level], k, 0);
    if (scans_angles) {
      pool_.select_cycles(levels_[level], {1 + breadth_, 0.01 * breadth_, 0.02});
      for (int k = 0; k < pool_.count; ++k) scan_angles(levels_[level], k);
    }
    for (int max_count = 8; level > 0; max_count = max(2, max_count / 2)) {
      pool_.select_cycles(levels_[level], {max_count, 0.15, 0.02});
      // On long near matches, the bound's slack exceeds the differences that a greedy path needs.
      convert_cycles(level--, is_near_match() ? 30 : 1);
      const Torus& torus = levels_[level];
      const bool is_last_scan = levels_[level + 1].u.count <= kMaxScanEdgeCount &&
                                (torus.u.count > kMaxScanEdgeCount || level == 0);
      for (int k = 0; k < pool_.count; ++k) {
        if (!is_near_match() && step_in_band(torus, k, 0)) step_in_band(torus, k, 0);
        if (scans_angles && is_last_scan) scan_angles(torus, k);
      }
    }
    pool_.select_cycles(levels_[0], {1, 0, 0});
    polish_best_cycle();
  }

  // Tries band steps on both sides of the best angle, until neither improves it.
  EC_DEVICE void perturb_angle() {
    constexpr double kAngleChange = 0.07;
    for (int k = 0, direction = 1, failure_count = 0; k < 4 * breadth_ && failure_count < 2; ++k) {
      if (step_in_band(levels_[0], 0, direction * kAngleChange)) {
        failure_count = 0;
      } else {
        ++failure_count, direction = -direction;
      }
    }
    polish_best_cycle();
  }

  // Level 0 is the source, and the DP runs on the last.
  EC_DEVICE const ResampledTorus& get_level(int level) const { return levels_[level]; }
  EC_DEVICE int get_seed_level() const { return level_count_ - 1; }
  EC_DEVICE bool is_coarse(int level) const { return level > 0 && is_seed_level_coarse_; }
  EC_DEVICE const GainEstimate& get_estimate() const { return estimate_; }
  EC_DEVICE CyclePool<Context>& get_pool() { return pool_; }
  EC_DEVICE bool is_near_match() const { return estimate_.get_best_gain() > kNearMatchGain; }

  EC_DEVICE int get_band_width(const Torus& torus) const {
    return kMaxLanes * (is_near_match() ? 1 : min(4, 1 + torus.get_cycle_size() / 320));
  }

 private:
  static constexpr int kMaxLevelCount = 12, kMaxAttemptCount = 3, kSpareCount = 2;
  static constexpr int kMinSeedEdgeCount = 48, kMaxScanEdgeCount = 256,
                       kMaxLevelEdgeCount = 1 << 15;

  // The edge count at which resampling keeps most of the short edges.
  EC_DEVICE int get_resolution(SrvView srv) const {
    const double sum = context_.reduce_sum(srv.count, [&](int edge) {
      return min(1 / dot(srv[edge], srv[edge], srv.dim), 2. * srv.count);
    });
    return max(srv.count, round_to_int(sum / srv.count));
  }

  // The source, and then copies of decreasing resolution with even edges. Returns the largest size.
  EC_DEVICE int make_levels(const Torus& source) {
    const auto keep_vertices = [&](SrvView srv) {
      double* positions = allocate<double>(context_, srv.count + 1);
      context_.for_each(srv.count + 1, [&](int k) { positions[k] = k; });
      return CoarseCurve{srv, positions};
    };
    levels_[0] = {source, keep_vertices(source.u), keep_vertices(source.v)};
    // Rough curves lose their optimum when coarsened. The multiplier is at most 0.49.
    const int max_seed_edge_count = multiplier_ > 0.483 ? 144 : 512;
    const int resolution =
        max(max(get_resolution(source.u), get_resolution(source.v)), kMinSeedEdgeCount);
    is_seed_level_coarse_ = resolution > max_seed_edge_count;
    int max_size = source.get_cycle_size();
    int edge_count =
        is_seed_level_coarse_ ? min(resolution, 2 * kMaxLevelEdgeCount) : 2 * resolution;
    do {
      edge_count = (edge_count + 1) / 2;
      const CoarseCurve u = coarsen_curve(context_, source.u, edge_count),
                        v = coarsen_curve(context_, source.v, edge_count);
      const PeriodicSrv periodic_u = make_periodic_srv(context_, u.srv),
                        periodic_v = make_periodic_srv(context_, v.srv);
      levels_[level_count_++] = {{periodic_u, periodic_v, source.rotates}, u, v};
      max_size = max(max_size, u.srv.count + v.srv.count);
    } while (edge_count > max_seed_edge_count);
    return max_size;
  }

  // Appends the best lanes' cycles with their exact gains. Returns the best one's excess of
  // columns.
  EC_DEVICE int append_seeds() {
    ArenaScope scope(context_);
    const Torus& torus = levels_[get_seed_level()];
    int* lanes = allocate<int>(context_, kAngleCount + 1);
    const int count = context_.run_single([&] { return select_lanes(lanes); });
    context_.for_each(count, [&](int k) {
      Cycle& cycle = pool_.cycles[pool_.count + k];
      const CycleWorkspace workspace = pool_.get_workspace(k);
      const int drift =
          estimate_.get_cylinder().trace_cycle(torus, lanes[k], estimate_.get_end(lanes[k]),
                                               pool_.get_columns(k), workspace.moves, cycle);
      if (k == 0) lanes[kAngleCount] = drift;
      optimize_cycle(torus, workspace, is_near_match() ? 4 : 2, 0, cycle);
    });
    pool_.count += count;
    return lanes[kAngleCount];
  }

  // Writes the lanes to trace, best first, and returns their count.
  EC_DEVICE int select_lanes(int* lanes) const {
    lanes[0] = estimate_.get_best_lane();
    if (!levels_[0].rotates) return 1;
    const double max_cost = (1 - estimate_.get_best_gain()) * (1 + 0.15 * breadth_) + 2e-3;
    int count = 1;
    for (int lane = 0; lane < kAngleCount; ++lane) {
      const double gain = estimate_.get_lane_gain(lane);
      if (lane == lanes[0] || 1 - gain > max_cost) continue;
      int index = count++;
      for (; index > 1 && estimate_.get_lane_gain(lanes[index - 1]) < gain; --index)
        lanes[index] = lanes[index - 1];
      lanes[index] = lane;
    }
    return is_near_match() ? count : min(count, 8 * breadth_);
  }

  // Converts the pool from `level` to the next finer one.
  EC_DEVICE void convert_cycles(int level, int max_pass_count) {
    const ResampledTorus &from = levels_[level], &to = levels_[level - 1];
    context_.for_each(pool_.count, [&](int k) {
      convert_cycle(from, to, pool_.get_workspace(k), pool_.get_columns(k), pool_.cycles[k]);
      optimize_cycle(to, pool_.get_workspace(k), max_pass_count, 1e-5, pool_.cycles[k]);
    });
    context_.check_cancellation(std::int64_t(pool_.count) * max_pass_count * to.get_cycle_size());
  }

  // Returns whether the step improved the cycle by more than the local optimization's tolerance.
  EC_NOINLINE bool step_in_band(const Torus& torus, int index, double angle_change) {
    Cycle &cycle = pool_.cycles[index], &candidate = pool_.cycles[pool_.count];
    const int size = torus.get_cycle_size();
    context_.run_single(
        [&] { copy_cycle(cycle, size, candidate), candidate.angle += angle_change; });
    walk_band(context_, torus, get_band_width(torus), &candidate);
    return context_.run_single([&] {
      optimize_cycle(torus, pool_.get_workspace(), size > 288 ? 8 : 4, 2e-4, candidate);
      const bool improves = candidate.gain > cycle.gain + 1e-4 * (1 - cycle.gain);
      if (candidate.gain > cycle.gain) copy_cycle(candidate, size, cycle);
      return improves;
    });
  }

  EC_DEVICE void polish_best_cycle() {
    context_.run_single(
        [&] { optimize_cycle(levels_[0], pool_.get_workspace(), 40, 1e-6, pool_.cycles[0]); });
  }

  // The gain of a near match has a local maximum at each angle that aligns vertices. This follows
  // the path in steps of half their spacing, until the gain falls by more than their depth.
  EC_NOINLINE void scan_angles(const Torus& torus, int index) {
    constexpr int kMaxStepCount = 60;
    const int n = torus.u.count, m = torus.v.count, max_pass_count = clamp(n / 25, 4, 16);
    const double step = kPi / max(max(n, m), kMinSeedEdgeCount), depth = kPi * kPi / n / m;
    context_.run_single([&] {
      Cycle &best = pool_.cycles[index], &cycle = pool_.cycles[pool_.count],
            &candidate = pool_.cycles[pool_.count + 1];
      const CycleWorkspace workspace = pool_.get_workspace();
      for (int direction = -1; direction <= 1; direction += 2) {
        copy_cycle(best, n + m, cycle);
        for (int k = 0; k < kMaxStepCount; ++k) {
          cycle.angle += direction * step;
          const CyclePass pass = follow_cycle(torus, workspace, max_pass_count, cycle);
          if (pass.fitted_gain > best.gain - depth / 4 &&
              std::fabs(std::remainder(pass.fitted_angle - best.angle, 2 * kPi)) > step / 2) {
            copy_cycle(cycle, n + m, candidate);
            candidate.angle = pass.fitted_angle;
            optimize_cycle(torus, workspace, 6, 2e-4, candidate);
            if (candidate.gain > best.gain + 1e-14) copy_cycle(candidate, n + m, best);
          }
          if (pass.fitted_gain < best.gain - depth) break;
        }
      }
    });
  }

  Context& context_;
  double multiplier_;
  ResampledTorus levels_[kMaxLevelCount];
  int level_count_ = 1;
  bool is_seed_level_coarse_ = false;
  int max_size_, breadth_;
  CyclePool<Context> pool_;
  GainEstimate estimate_;
};

}  // namespace elasticurve::core
