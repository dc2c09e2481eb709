// An owning row-major matrix, for values that outlive one arena scope.
#pragma once

#include <cstddef>
#include <vector>

namespace elasticurve::statistics {

class RowMatrix {
 public:
  RowMatrix() = default;
  // Zero-initialized.
  RowMatrix(std::size_t row_count, int column_count)
      : values_(row_count * column_count), row_count_(row_count), column_count_(column_count) {}

  std::size_t get_row_count() const { return row_count_; }
  int get_column_count() const { return column_count_; }

  double* operator[](std::size_t row) { return values_.data() + row * column_count_; }
  const double* operator[](std::size_t row) const { return values_.data() + row * column_count_; }

  // Keeps the leading rows; new rows are zero.
  void resize(std::size_t row_count) {
    values_.resize(row_count * column_count_);
    row_count_ = row_count;
  }

 private:
  std::vector<double> values_;
  std::size_t row_count_ = 0;
  int column_count_ = 0;
};

}  // namespace elasticurve::statistics
