// Sends the rates of a population to every rank, in global order. A message has a lane for each of several steps.
#ifndef AMMON_EXCHANGE_H
#define AMMON_EXCHANGE_H

#include "ammon/rule.h"

constexpr int MAX_LANE_COUNT = 32;  // steps in one message, and in one pass over the weights

typedef struct {
  AmmonContext *context;
  AmmonBlock block;
  int *word_counts, *word_offsets;  // [rank]

  // The next message. A local cell gets a slot at the first lane in which it fires.
  int lane_count, slot_count;
  uint32_t *active_mask;    // a bit for each local cell that has a slot
  int *slots, *slot_cells;  // [local cell], [slot]
  float *slot_rates;        // [lane][slot_stride]: all 0 between messages
  ptrdiff_t slot_stride;

  // The received message. A kernel may read MAX_LANE_COUNT floats from any rate.
  float *entries;  // per active cell: its index, unless the message has masks, then a rate for each lane
  uint32_t *masks;
  float *dense_rates;  // [cell][dense_stride]
  int *dense_cells;    // the same
  int dense_stride;
} Exchange;

Exchange exchange_create(AmmonPool *pool, AmmonBlock block, int max_lane_count);

// Adds this rank's positive rates as the next lane. Omits the cells whose `enabled_mask` is 0, unless that is nullptr.
void exchange_post(Exchange *exchange, const float *rates, const float *enabled_mask);

// Collective. Lists the cells that fire in any lane. Its `rate` is that of the first lane, and is valid until the next
// call.
AmmonActivity exchange_allgather(Exchange *exchange);

// As exchange_allgather, but lists every cell, with `fraction` of the population's mean rate subtracted from its rate.
AmmonActivity exchange_allgather_dense(Exchange *exchange, double fraction);

static inline AmmonActivity activity_get_lane(AmmonActivity activity, int lane) {
  activity.rate += lane;
  return activity;
}

#endif
