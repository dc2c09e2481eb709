// The candidate cycles of a search, and the scratch memory to optimize them in parallel.
#pragma once

#include "pose/closed/cycle.hpp"

namespace elasticurve::core {

struct CycleSelection {
  int max_count;
  double cost_margin;  // Relative to the least cost.
  double min_angle;    // Cycles closer than this in angle and in phase are duplicates.
};

template <class Context>
class CyclePool {
 public:
  Cycle* cycles;
  int count = 0;

  // `max_size` is the largest move count of a cycle.
  EC_NOINLINE CyclePool(Context& context, int capacity, int max_size)
      : cycles(allocate<Cycle>(context, capacity)),
        context_(context),
        max_size_(max_size),
        cells_(allocate<TautCell>(context, std::size_t(max_size) * Context::kThreadCount)),
        buffers_(allocate<std::uint8_t>(context, std::size_t(max_size) * Context::kThreadCount)),
        columns_(allocate<int>(context, std::size_t(2 * max_size) * Context::kThreadCount)),
        phases_(allocate<double>(context, capacity)) {
    std::uint8_t* moves = allocate<std::uint8_t>(context, std::size_t(capacity) * max_size);
    context.for_each(capacity,
                     [&](int k) { cycles[k] = {0, 0, moves + std::size_t(k) * max_size, 0, 0}; });
  }

  // For iteration `index` of a for_each, or for run_single.
  EC_DEVICE CycleWorkspace get_workspace(int index = 0) const {
    return {cells_ + get_offset(index), buffers_ + get_offset(index)};
  }
  // Twice max_size integers.
  EC_DEVICE int* get_columns(int index = 0) const { return columns_ + 2 * get_offset(index); }

  // Keeps the best distinct cycles, in order of decreasing gain.
  EC_NOINLINE void select_cycles(const Torus& torus, CycleSelection selection) {
    count = context_.run_single([&] {
      int kept_count = 0;
      for (int k = 0; k < count && kept_count < selection.max_count; ++k) {
        int best = k;
        for (int other = k + 1; other < count; ++other)
          best = cycles[other].gain > cycles[best].gain + kGainTolerance ? other : best;
        swap_cycles(k, best);
        // Vertices make the gain vary by about the second term, even at a cost of 0.
        const double max_cost =
            (1 - cycles[0].gain) * (1 + selection.cost_margin) + 3. / torus.u.count / torus.v.count;
        if (k > 0 && 1 - cycles[k].gain > max_cost) break;
        const double phase = compute_phase(torus, cycles[k]);
        bool is_duplicate = false;
        for (int other = 0; other < kept_count; ++other) {
          is_duplicate |=
              std::fabs(std::remainder(phases_[other] - phase, 1.)) < selection.min_angle / 8 &&
              std::fabs(std::remainder(cycles[other].angle - cycles[k].angle, 2 * kPi)) <
                  selection.min_angle;
        }
        if (!is_duplicate) swap_cycles(k, kept_count), phases_[kept_count++] = phase;
      }
      return kept_count;
    });
  }

 private:
  // The earlier cycle wins near ties, so that rounding does not select among symmetric ones.
  static constexpr double kGainTolerance = 1e-14;

  EC_DEVICE std::size_t get_offset(int index) const {
    return std::size_t(index % Context::kThreadCount) * max_size_;
  }

  EC_DEVICE void swap_cycles(int first, int second) const {
    const Cycle cycle = cycles[first];
    cycles[first] = cycles[second], cycles[second] = cycle;
  }

  // The mean of the position on b minus that on a, in periods.
  EC_DEVICE static double compute_phase(const Torus& torus, const Cycle& cycle) {
    const double n = torus.u.count, m = torus.v.count;
    std::int64_t area = 0;
    for (int k = 0, column = 0; k < torus.get_cycle_size(); ++k)
      area += cycle.moves[k] * column, column += 1 - cycle.moves[k];
    return double(area) / n / m + cycle.column / m - cycle.row / n;
  }

  Context& context_;
  int max_size_;
  TautCell* cells_;
  std::uint8_t* buffers_;
  int* columns_;
  double* phases_;
};

}  // namespace elasticurve::core
