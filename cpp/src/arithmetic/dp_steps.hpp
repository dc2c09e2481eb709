// The steps of the DP, unrolled at compile time.
#pragma once

#include <utility>

#include "base/math.hpp"
#include "elasticurve/options.hpp"

namespace elasticurve::core {

struct DpStep {
  int dx, dy;
};

inline constexpr int kStepAlongB = 0, kStepAlongA = 1, kFirstSlopedStep = 2;
inline constexpr float kUnreachable = -1e30f;

// On long curves, single precision would lose a step's gain when adding it to a sum near 1. At this
// interval, the gain on the diagonal is subtracted, which keeps the relevant sums small.
inline constexpr int kRowsBetweenRebases = 256;

constexpr bool are_coprime(int a, int b) { return b == 0 ? a == 1 : are_coprime(b, a % b); }

// The two axis-parallel steps, then the coprime ones sorted by their longer side, so that each
// neighbourhood is a prefix of the list. The first step wins ties.
struct StepList {
  DpStep steps[kFirstSlopedStep + kMaxNeighbourhood * kMaxNeighbourhood] = {{0, 1}, {1, 0}, {1, 1}};
  int count_within[kMaxNeighbourhood + 1] = {2, 3};

  constexpr StepList() {
    int count = 3;
    for (int longer = 2; longer <= kMaxNeighbourhood; ++longer) {
      for (int shorter = 1; shorter < longer; ++shorter) {
        if (!are_coprime(longer, shorter)) continue;
        steps[count++] = {longer, shorter};
        steps[count++] = {shorter, longer};
      }
      count_within[longer] = count;
    }
  }
};

EC_CONSTANT StepList kSteps{};

// A cell that a step crosses, counted back from the step's end.
struct CellCrossing {
  int rows_back, columns_back;
  int length;  // In units of 1 / (dx dy) of the step; at most its shorter side.
};

constexpr CellCrossing get_crossing(DpStep step, int index) {
  int row = 0, column = 0, from = 0, to = 0;
  for (int k = 0; k <= index; ++k) {
    from = to;
    row = from / step.dy;
    column = from / step.dx;
    to = std::min((row + 1) * step.dy, (column + 1) * step.dx);
  }
  return {row, column, to - from};
}

// The gain of a crossing per unit of weight.
template <int Code, int Length>
inline constexpr float kGainPerWeight = [] {
  constexpr DpStep step = StepList{}.steps[Code];
  double root = 1;
  for (int k = 0; k < 20; ++k) root = (root + step.dx * step.dy / root) / 2;
  return float(Length / root);
}();

// A Grid provides gain(r, c), at the vertex r rows and c columns back, and weight(r, c) >= 0, of
// the cell that ends at that vertex.
template <int Code, int Length, int Index = 0, class V, class Grid>
EC_FORCE_INLINE V add_weights(V sum, const Grid& grid) {
  constexpr DpStep step = StepList{}.steps[Code];
  if constexpr (Index == step.dx + step.dy - 1) {
    return sum;
  } else {
    constexpr CellCrossing cell = get_crossing(step, Index);
    if constexpr (cell.length == Length) sum += grid.weight(cell.rows_back, cell.columns_back);
    return add_weights<Code, Length, Index + 1>(sum, grid);
  }
}

// Crossings of equal length are summed first: that needs a third of the constants, and lets steps
// with a common suffix reuse their sums. The compiler removes the addition to -0.
template <int Code, class V, class Grid, int... Index>
EC_FORCE_INLINE V compute_step_gain(const Grid& grid, std::integer_sequence<int, Index...>) {
  constexpr DpStep step = StepList{}.steps[Code];
  V gain = grid.gain(step.dx, step.dy);
  ((gain += kGainPerWeight<Code, Index + 1> * add_weights<Code, Index + 1>(-V{}, grid)), ...);
  return gain;
}

template <class V>
struct StepChoice {
  V gain;
  V step;  // A float, so that one comparison selects both.
};

// The best step in [First, Last). A tree reduction, since a chain of comparisons is latency-bound.
template <int First, int Last, class V, class Grid>
EC_FORCE_INLINE StepChoice<V> select_best_step_in_range(const Grid& grid) {
  if constexpr (Last - First == 1) {
    constexpr DpStep step = StepList{}.steps[First];
    constexpr int shorter = step.dx < step.dy ? step.dx : step.dy;
    return {compute_step_gain<First, V>(grid, std::make_integer_sequence<int, shorter>{}),
            broadcast<V>(float(First))};
  } else {
    constexpr int middle = (First + Last) / 2;
    const StepChoice<V> left = select_best_step_in_range<First, middle, V>(grid),
                        right = select_best_step_in_range<middle, Last, V>(grid);
    return {max(right.gain, left.gain), right.gain > left.gain ? right.step : left.step};
  }
}

// The best step into a vertex from earlier rows. The caller's prefix maximum covers kStepAlongB.
template <int Neighbourhood, class V, class Grid>
EC_FORCE_INLINE StepChoice<V> select_best_step(const Grid& grid) {
  return select_best_step_in_range<kStepAlongA, StepList{}.count_within[Neighbourhood], V>(grid);
}

// The code of the step into a vertex whose gain, after that prefix maximum, is `gain`.
template <class V>
EC_FORCE_INLINE V select_step_code(V gain, StepChoice<V> best) {
  return gain > best.gain ? broadcast<V>(float(kStepAlongB)) : best.step;
}

// Calls body(std::integral_constant<int, neighbourhood>).
template <int Size = 1, class Body>
EC_FORCE_INLINE void dispatch_neighbourhood(int neighbourhood, Body body) {
  if (neighbourhood == Size) {
    body(std::integral_constant<int, Size>{});
  } else if constexpr (Size < kMaxNeighbourhood) {
    dispatch_neighbourhood<Size + 1>(neighbourhood, body);
  }
}

}  // namespace elasticurve::core
