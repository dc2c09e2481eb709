// Elastic distances and matchings between polylines, under the square-root-velocity transform.
// Bad input throws std::invalid_argument before any work starts. All calls are thread-safe.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "elasticurve/options.hpp"

namespace elasticurve {

struct Alignment {
  double distance = 0;
  double angle = 0;  // Between the aligned transforms, each scaled to unit norm.
  // Fractional vertex indices into a and b. Consecutive points lie on the same two edges.
  std::vector<std::array<double, 2>> path;
  std::vector<double> rotation;  // Row-major, dim by dim; it turns b to face a.
  bool reversed = false;         // Whether the path indexes b's points in reverse order.
  bool proven = false;           // Whether lower_bound is within 1e-6 of the distance.
  std::vector<double>
      history;             // Method::resnet: the distance before each step, and after the last.
  bool converged = true;   // Method::resnet: whether the steps had stopped changing it.
  double lower_bound = 0;  // No warp and no allowed pose gives less.
};

struct Neighbour {
  double distance;
  std::int64_t index;

  auto operator<=>(const Neighbour&) const = default;
};

// Called on the caller's thread about every 20 ms, with the number of pairs finished.
// It may throw, which stops the work and reaches the caller.
using Monitor = std::function<void(std::int64_t finished)>;

double distance(Curve a, Curve b, const Options& options = {}, const Monitor& monitor = {});

Alignment align(Curve a, Curve b, const Options& options = {}, const Monitor& monitor = {});

// Aligns curves[k] with others[k]. Either side may be one curve, which then serves every pair.
std::vector<Alignment> align(std::span<const Curve> curves, std::span<const Curve> others,
                             const Options& options = {}, int workers = 1,
                             const Monitor& monitor = {});

// Fills the row-major square matrix `out`. The bits do not depend on `workers`.
void pairwise(std::span<const Curve> curves, double* out, const Options& options = {},
              int workers = 1, const Monitor& monitor = {});

// The same, with a row for each of `curves` and a column for each of `others`.
void pairwise(std::span<const Curve> curves, std::span<const Curve> others, double* out,
              const Options& options = {}, int workers = 1, const Monitor& monitor = {});

// For each curve in turn, its k nearest among the rest, nearest first; ties go to the lower index.
std::vector<Neighbour> nearest(std::span<const Curve> curves, int k, const Options& options = {},
                               int workers = 1, const Monitor& monitor = {});

// The same among `others`.
std::vector<Neighbour> nearest(std::span<const Curve> curves, std::span<const Curve> others, int k,
                               const Options& options = {}, int workers = 1,
                               const Monitor& monitor = {});

// The SIMD instruction sets that this processor can run, slowest first; the last is the default.
std::vector<std::string> instruction_sets();
std::string instruction_set();
void use_instruction_set(const std::string& name);

}  // namespace elasticurve
