// The balancer gives out every item, and brings simulated ranks of unequal speeds close to the best possible time.
#include "ammon/numerics.h"
#include "parallel/load_balancer.h"
#include "testing.h"

constexpr int MAX_RANK_COUNT = 200;

static void test_split_is_complete_and_bounded_after_any_times(void **state) {
  AmmonRandom random = ammon_random((AmmonStream){1, 0}, 0, 0);
  for (int trial = 0; trial < 500; trial++) {
    int rank_count = 1 + (int)ammon_below(&random, trial % 2 ? 8 : MAX_RANK_COUNT);
    size_t max_count = 1 + ammon_below(&random, 24);
    AmmonPool pool = {};
    LoadBalancer balancer = load_balancer_create(&pool, rank_count);
    size_t counts[MAX_RANK_COUNT];
    for (int round = 0; round < 30; round++) {
      size_t item_count = ammon_below(&random, (uint32_t)max_count * (uint32_t)rank_count + 1), total_count = 0;
      load_balancer_split(&balancer, item_count, max_count, counts);
      for (int rank = 0; rank < rank_count; rank++) {
        assert_true(counts[rank] <= max_count);
        total_count += counts[rank];
        balancer.busy_times[rank] =
            ammon_below(&random, 2) * ammon_exp(ammon_between(&random, -20, 5) + 5 * (rank % 3));
      }
      assert_int_equal(total_count, item_count);
      load_balancer_update(&balancer);
    }
    pool_clear(&pool);
  }
}

// Returns the slowest rank's mean time less the optimum. Rank 0 also has a fixed time in each round.
static double simulate_rounds(AmmonRandom random, int rank_count, bool is_balanced) {
  constexpr int round_count = 200;
  size_t item_count = 16 * (size_t)rank_count;
  double speeds[MAX_RANK_COUNT], speed_sum = 0, fixed_time = 4, total_time = 0;
  for (int rank = 0; rank < rank_count; rank++) speed_sum += speeds[rank] = ammon_between(&random, 1, rank ? 1.5 : 1.1);
  AmmonPool pool = {};
  LoadBalancer balancer = load_balancer_create(&pool, rank_count);
  size_t counts[MAX_RANK_COUNT];
  for (int round = 0; round < round_count; round++) {
    double max_time = 0;
    load_balancer_split(&balancer, item_count, 24, counts);
    for (int rank = 0; rank < rank_count; rank++) {
      balancer.busy_times[rank] = (double)counts[rank] / speeds[rank] + (rank ? 0 : fixed_time);
      max_time = fmax(max_time, balancer.busy_times[rank]);
    }
    total_time += max_time;
    if (is_balanced) load_balancer_update(&balancer);
  }
  pool_clear(&pool);
  return total_time / round_count - ((double)item_count + fixed_time * speeds[0]) / speed_sum;
}

// Rounding can cost the time of one item, which is at most 1.
static void test_balanced_rounds_approach_optimum(void **state) {
  for (int trial = 0; trial < 100; trial++) {
    AmmonRandom random = ammon_random((AmmonStream){2, 0}, trial, 0);
    int rank_count = 2 + trial % 10;
    assert_true(simulate_rounds(random, rank_count, true) < 1);
    assert_false(simulate_rounds(random, rank_count, false) < 1);
  }
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_split_is_complete_and_bounded_after_any_times),
                                     cmocka_unit_test(test_balanced_rounds_approach_optimum)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
