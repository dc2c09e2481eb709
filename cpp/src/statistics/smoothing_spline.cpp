// The spline is the posterior mean of an integrated Wiener process, whose state is a value and its
// derivatives. Two information filters, one from each end, predict each sample from all the others.
// Unlike the banded normal equations, whose condition number is (width / step)^(2 order), they are
// accurate at every width.
#include "statistics/smoothing_spline.hpp"

#include <algorithm>
#include <array>

#include "base/arena_scope.hpp"

namespace elasticurve::statistics {
namespace {

// In widths. Samples this far apart are independent up to 1e-8, and longer steps lose precision.
constexpr double kMaxStep = 100;
// A closed grid is extended periodically until the influence of its ends has decayed by 1e-10: it
// decays as exp(-time / (2 width)), and by at most 0.43 per sample.
constexpr double kPaddingWidths = 46;
constexpr int kMinPaddingCount = 28;

template <int N>
using Matrix = std::array<std::array<double, N>, N>;

template <int N>
EC_FORCE_INLINE Matrix<N> multiply(const Matrix<N>& a, const Matrix<N>& b) {
  Matrix<N> product{};
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j < N; ++j) {
      for (int k = 0; k < N; ++k) product[i][j] += a[i][k] * b[k][j];
    }
  }
  return product;
}

template <int N>
EC_FORCE_INLINE Matrix<N> invert(const Matrix<N>& a) {
  Matrix<N> adjugate;
  if constexpr (N == 2) {
    adjugate = {{{a[1][1], -a[0][1]}, {-a[1][0], a[0][0]}}};
  } else {
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) {
        const int i1 = (i + 1) % 3, i2 = (i + 2) % 3, j1 = (j + 1) % 3, j2 = (j + 2) % 3;
        adjugate[j][i] = a[i1][j1] * a[i2][j2] - a[i1][j2] * a[i2][j1];
      }
    }
  }
  double determinant = 0;
  for (int k = 0; k < N; ++k) determinant += a[0][k] * adjugate[k][0];
  const double scale = 1 / determinant;
  for (auto& row : adjugate) {
    for (double& entry : row) entry *= scale;
  }
  return adjugate;
}

// Moves the information matrix by a signed `step`. Returns the map of the information vector.
template <int N>
EC_FORCE_INLINE Matrix<N> propagate_information(Matrix<N>& information, double step) {
  const double taylor[] = {1, -step, step * step / 2};
  Matrix<N> noise, inverse_transition{}, transposed{};
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j < N; ++j) {
      const int a = N - 1 - i, b = N - 1 - j;
      noise[i][j] = std::fabs(step) * taylor[a] * taylor[b] * (1. / (a + b + 1));
      if (j >= i) inverse_transition[i][j] = transposed[j][i] = taylor[j - i];
    }
  }
  Matrix<N> system = multiply<N>(information, noise);
  for (int i = 0; i < N; ++i) system[i][i] += 1;
  const Matrix<N> map = multiply<N>(transposed, invert<N>(system));
  information = multiply<N>(map, multiply<N>(information, inverse_transition));
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j < i; ++j) information[i][j] = information[j][i];
  }
  return map;
}

template <int N>
class SplineSmoother {
 public:
  SplineSmoother(cpu::CpuContext& context, const SplineGrid& grid, double width,
                 const double* values, int column_count)
      : context_(context),
        grid_(grid),
        inverse_width_(1 / width),
        count_(int(grid.steps.size()) + !grid.closed),
        column_count_(column_count),
        values_(values) {}

  SplineFit fit(double* out) const {
    const core::ArenaScope scope(context_);
    // First the information from later samples; then the covariance given all other samples.
    auto* matrices = core::allocate<Matrix<N>>(context_, count_);
    run_filter(-1, 0, [&](int sample, const Matrix<N>& later, const double*) {
      matrices[sample] = later;
    });
    std::fill_n(out, std::size_t(count_) * column_count_, 0.);
    const auto add_prediction = [&](int sample, const double* vectors) {
      double* row = out + std::size_t(sample) * column_count_;
      for (int i = 0; i < N; ++i) {
        const double coefficient = matrices[sample][0][i];
        for (int k = 0; k < column_count_; ++k)
          row[k] += coefficient * vectors[i * column_count_ + k];
      }
    };
    run_filter(1, column_count_, [&](int sample, Matrix<N> sum, const double* vectors) {
      for (int i = 0; i < N; ++i) {
        for (int j = 0; j < N; ++j) sum[i][j] += matrices[sample][i][j];
      }
      matrices[sample] = invert<N>(sum);
      add_prediction(sample, vectors);
    });
    SplineFit fit{};
    run_filter(-1, column_count_, [&](int sample, const Matrix<N>&, const double* vectors) {
      add_prediction(sample, vectors);
      const double variance = matrices[sample][0][0];
      const double* input = values_ + std::size_t(sample) * column_count_;
      double* row = out + std::size_t(sample) * column_count_;
      if (!(variance > 0 && variance < HUGE_VAL)) {  // The other samples do not determine this one.
        std::copy_n(input, column_count_, row);
        return;
      }
      const double residual_fraction = 1 / (1 + get_precision(sample) * variance);
      double sum = 0;
      for (int k = 0; k < column_count_; ++k) {
        const double residual = (input[k] - values_[k] - row[k]) * residual_fraction;
        row[k] = input[k] - residual;
        sum += residual * residual;
      }
      fit.residual_sum += get_weight(sample) * sum;
      fit.residual_dof += residual_fraction;
    });
    return fit;
  }

 private:
  double get_weight(int sample) const { return grid_.weights.empty() ? 1 : grid_.weights[sample]; }
  double get_precision(int sample) const {
    return get_weight(sample) * inverse_width_ / double(grid_.steps.size());
  }
  int get_neighbour(int sample, int direction) const {
    const int next = sample + direction;
    return next < 0 ? count_ - 1 : next == count_ ? 0 : next;
  }
  // In widths.
  double get_step(int sample, int direction) const {
    const int edge = direction > 0 ? sample : get_neighbour(sample, -1);
    return std::min(grid_.steps[edge] * inverse_width_, kMaxStep);
  }

  // Calls visit(sample, information matrix, information vectors) with the information from the
  // samples that precede it in `direction`. The vectors have N rows of `column_count` entries, and
  // are relative to the first sample, so that an offset costs no precision.
  template <class Visit>
  void run_filter(int direction, int column_count, Visit visit) const {
    int sample = direction > 0 ? 0 : count_ - 1;
    std::int64_t index = 0;
    for (double time = 0; grid_.closed && (time < kPaddingWidths || -index < kMinPaddingCount);
         --index) {
      time += get_step(sample, -direction);
      sample = get_neighbour(sample, -direction);
    }
    const core::ArenaScope scope(context_);
    double* __restrict vectors = core::allocate<double>(context_, std::size_t(N) * column_count);
    std::fill_n(vectors, N * column_count, 0.);
    Matrix<N> information{};
    for (;; ++index, sample = get_neighbour(sample, direction)) {
      if (index >= 0) visit(sample, information, vectors);
      if (index == count_ - 1) return;
      const double precision = get_precision(sample);
      information[0][0] += precision;
      const Matrix<N> map =
          propagate_information<N>(information, direction * get_step(sample, direction));
      const double* input = values_ + std::size_t(sample) * column_count_;
      for (int k = 0; k < column_count; ++k) {
        double vector[N];
        for (int i = 0; i < N; ++i) vector[i] = vectors[i * column_count + k];
        vector[0] += precision * (input[k] - values_[k]);
        for (int i = 0; i < N; ++i) {
          double sum = 0;
          for (int j = 0; j < N; ++j) sum += map[i][j] * vector[j];
          vectors[i * column_count + k] = sum;
        }
      }
      context_.check_cancellation(32 + column_count);
    }
  }

  cpu::CpuContext& context_;
  const SplineGrid& grid_;
  const double inverse_width_;
  const int count_, column_count_;
  const double* values_;
};

}  // namespace

SplineFit fit_smoothing_spline(cpu::CpuContext& context, const SplineGrid& grid, int order,
                               double width, const double* values, int column_count, double* out) {
  if (!grid.closed && std::ssize(grid.steps) < order) {  // A polynomial interpolates the samples.
    std::copy_n(values, (grid.steps.size() + 1) * column_count, out);
    return {};
  }
  return order == 2 ? SplineSmoother<2>(context, grid, width, values, column_count).fit(out)
                    : SplineSmoother<3>(context, grid, width, values, column_count).fit(out);
}

}  // namespace elasticurve::statistics
