// OpenMP's threads are host threads like any others.

#include <vector>

#include "timing.h"

#ifdef _OPENMP  // the linter has none
#include <omp.h>

MISTAKE(one_member_waits_and_another_reads, "race") {
  const int* host = downloading(nullptr);
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 0) OK(cudaDeviceSynchronize());
    if (mended) {
#pragma omp barrier
    }
    compute(100'000);
    if (omp_get_thread_num() == 1) BLAME(use(host[0]));
  }
}

CORRECT(a_team_hears_of_waits_at_its_start_and_end) {
  for (int round = 0; round < 3; ++round) {
    const int* before = downloading(nullptr);
    OK(cudaDeviceSynchronize());
    const int* inside = downloading(nullptr);
#pragma omp parallel num_threads(4 - round)
    {
      use(before[0]);
      if (omp_get_thread_num() == 1) OK(cudaDeviceSynchronize());
    }
    use(inside[0]);
  }
}

CASE(a_loop_is_shared_among_the_modelled_cores) {
  const double alone = host_ms([] { compute(100'000); });
  double start = 0;
  for (int round = 0; round < 2; ++round) {  // the first starts the threads
    start = omp_get_wtime();
#pragma omp parallel for
    for (int i = 0; i < 32; ++i) compute(100'000);
  }
  EXPECT(near((omp_get_wtime() - start) * 1000, 2 * alone, 0.05));
}

CASE(members_inherit_the_count_of_threads_and_keep_their_own) {
  omp_set_num_threads(3);
#pragma omp parallel
  {
    EXPECT(omp_get_max_threads() == 3);
    omp_set_num_threads(5);
  }
  EXPECT(omp_get_max_threads() == 3);
}

CASE(work_is_shared_in_every_way) {
  long sum = 0, critical = 0, singles = 0, sections = 0;
  std::vector<int> order;
  omp_lock_t lock;
  omp_init_lock(&lock);
  omp_set_num_threads(5);
#pragma omp parallel for schedule(dynamic, 3) reduction(+ : sum)
  for (int i = 100; i > 0; i -= 7) sum += i;
  EXPECT(sum == 765);
#pragma omp parallel
  {
    EXPECT(omp_get_num_threads() == 5 && omp_in_parallel());
#pragma omp for schedule(guided) reduction(+ : sum) nowait
    for (size_t i = 0; i < static_cast<size_t>(200 * omp_get_num_threads()); ++i) ++sum;
#pragma omp for schedule(runtime)
    for (int i = 0; i < 50; ++i) {
#pragma omp critical
      compute(500), ++critical;
    }
#pragma omp for ordered schedule(static, 2)
    for (int i = 0; i < 20; ++i) {
      compute(2000 - 100 * i);
#pragma omp ordered
      order.push_back(i);
    }
    int told = 0;
#pragma omp single copyprivate(told)
    told = 9;
    omp_set_lock(&lock);
    singles += told;
    omp_unset_lock(&lock);
#pragma omp sections
    {
#pragma omp section
#pragma omp atomic
      sections += 1;
#pragma omp section
#pragma omp task
#pragma omp atomic
      sections += 10;
    }
#pragma omp parallel
    EXPECT(omp_get_num_threads() == 1 && omp_get_level() == 2);
  }
  EXPECT(sum == 1765 && critical == 50 && singles == 45 && sections == 11);
  EXPECT(order.size() == 20 && std::ranges::is_sorted(order));
}

CASE(tasks_copy_their_data_and_say_that_they_take_turns) {
  const Outcome outcome = in_child([] {
    std::vector<int> values{1, 2};
    int sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int i = 0; i < 2; ++i) {
#pragma omp task firstprivate(values) shared(sum)
#pragma omp atomic
      sum += values[i]++;
    }
    EXPECT(sum == 3 && values[0] == 1);
  });
  EXPECT(outcome.status == 0 && outcome.has("one after another"));
}
#endif

int main(int argc, char** argv) { return run_case(argc, argv); }
