#include <atomic>

#include "runtime/parallel_for.hpp"
#include "support/fixtures.hpp"

namespace elasticurve::tests {

TEST_SUITE_BEGIN("runtime");

TEST_CASE("ArenaScope restores the allocation mark") {
  CpuContext context({});
  const CpuContext::Mark expected = context.get_mark();
  {
    ArenaScope scope(context);
    CHECK(reinterpret_cast<std::uintptr_t>(allocate<char>(context, 3)) % 64 == 0);
    CHECK(reinterpret_cast<std::uintptr_t>(allocate<char>(context, 5 << 20)) % 64 == 0);
    CHECK(context.get_mark().block_count > expected.block_count);
  }
  CHECK(context.get_mark().block_count == expected.block_count);
  CHECK(context.get_mark().used_bytes == expected.used_bytes);
}

TEST_CASE("check_cancellation calls the checkpoint only after enough work") {
  int call_count = 0;
  CpuContext context([&] { ++call_count; });
  context.check_cancellation(1);
  CHECK(call_count == 0);
  context.check_cancellation(1 << 20);
  CHECK(call_count == 1);
}

TEST_CASE("parallel_for runs each index once") {
  std::vector<std::atomic<int>> run_counts(1000);
  cpu::parallel_for(1000, 4, {}, [&](CpuContext&, std::int64_t index) { ++run_counts[index]; });
  CHECK(std::count(run_counts.begin(), run_counts.end(), 1) == 1000);
}

TEST_CASE("parallel_for rethrows the exception of a job") {
  const cpu::Job job = [](CpuContext&, std::int64_t index) {
    if (index == 500) throw std::runtime_error("job 500 failed");
  };
  CHECK_THROWS_WITH(cpu::parallel_for(1000, 4, {}, job), "job 500 failed");
}

TEST_SUITE_END();

}  // namespace elasticurve::tests
