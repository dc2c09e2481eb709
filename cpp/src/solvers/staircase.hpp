// Local optimization of a path, by the taut string.
#pragma once

#include "arithmetic/taut_string.hpp"
#include "geometry/search_band.hpp"

namespace elasticurve::core {

// Writes the best path within the staircase to `cells`, and returns its gain. Each pass after the
// first also uses the corners that the previous one flipped. Cells outside `band` are bypassed.
EC_FORCE_INLINE double optimize_staircase(Staircase staircase, SrvView u, SrvView v,
                                          TautCell* cells, int max_pass_count = 1,
                                          SearchBand band = {}) {
  const auto get_weight = [&](int i, int j) {
    const bool is_allowed = !band.rows || (j >= band.rows[i].first && j <= band.rows[i].last);
    return is_allowed ? dot(u[i], v[j], u.dim) : 0;
  };
  TautResult result;
  do {
    result = solve_taut_string(staircase, get_weight, cells);
  } while (result.flip_count > 0 && --max_pass_count > 0);
  return result.gain;
}

}  // namespace elasticurve::core
