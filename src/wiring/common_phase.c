// Each target has a centre, and takes the sources that have the highest rates there (Solstad et al. 2006). A grid cell
// of spacing L gets a weight in proportion to exp(-4 pi^2 sigma^2 / (3 L^2)) / L^2, the Fourier amplitude of the field
// exp(-r^2 / sigma^2); other sources get equal weights. The weights of a target add up to 1.
#include "base/bits.h"
#include "base/select.h"
#include "base/state.h"
#include "cells/layout.h"
#include "wiring/candidates.h"
#include "wiring/wiring.h"

typedef struct {
  double sigma;
  Layout layout;
} Params;

typedef struct {
  double *centre_x, *centre_y;
  float *rate, *selection_buffer;
  const Candidates *candidates;  // [target], or nullptr if every source is one
} State;

static const AmmonParam param_table[] = {
    AMMON_PARAM(Params, sigma, "m", "0.12", "radius of the field that the weights approximate", AMMON_NOT_NEGATIVE),
    AMMON_INCLUDE(offsetof(Params, layout), layout_params),
    {}};

static const AmmonArray array_table[] = {CENTRE_ARRAYS(State), {}};

static WiringSummary check(const Wiring *wiring, AmmonVerdict *verdict) {
  if (!wiring->target.arena->dimension_count) ammon_refuse(verdict, "type", "common_phase needs an arena");
  check_layout(&((const Params *)wiring->params)->layout, &wiring->target, verdict);
  return (WiringSummary){wiring->afferent_count, .defines_weights = true};
}

static void setup(Wiring *wiring) {
  State *state = wiring->state;
  assign_centres(&((const Params *)wiring->params)->layout, &wiring->target, state->centre_x, state->centre_y);
  state->rate = AMMON_NEW(wiring->target.pool, float, wiring->source_count);
  state->selection_buffer = AMMON_NEW(wiring->target.pool, float, wiring->source_count);
  if (wiring->source->type->fire_selected)
    state->candidates = find_candidates(wiring->source, wiring->afferent_count, state->centre_x, state->centre_y,
                                        wiring->target.block.count);
}

static void assign_weights(const Wiring *wiring, AmmonAfferents *afferents) {
  double sigma = ((const Params *)wiring->params)->sigma, total = 0, *weight = afferents->weight;
  double max_log_weight = -INFINITY;
  const double *spacing = state_find_constant(&wiring->source->type->type, wiring->source->cells.state, "spacing");
  for (int n = 0; n < afferents->count; n++) {  // log weights, to avoid underflow
    double squared_spacing = spacing ? spacing[afferents->source[n]] * spacing[afferents->source[n]] : 1;
    weight[n] = -4 * AMMON_PI * AMMON_PI * sigma * sigma / (3 * squared_spacing) - ammon_log(squared_spacing);
    max_log_weight = fmax(max_log_weight, weight[n]);
  }
  for (int n = 0; n < afferents->count; n++) total += weight[n] = ammon_exp(weight[n] - max_log_weight);
  for (int n = 0; n < afferents->count; n++) weight[n] /= total;
}

// Writes the rates of the target's candidates at its centre. Their `sources` are nullptr if all sources are candidates.
static Candidates evaluate_candidates(const Wiring *wiring, int local_index) {
  const State *state = wiring->state;
  Stage *source = wiring->source;
  AmmonMoment moment = {
      .pose.position = {state->centre_x[local_index], state->centre_y[local_index]}, .probing = true, .steady = true};
  if (!state->candidates || !state->candidates[local_index].sources) {
    stage_fire(source, &moment, state->rate);
    return (Candidates){.count = wiring->source_count};
  }
  Candidates candidates = state->candidates[local_index];
  source->type->select(&source->cells, candidates.sources, candidates.count);
  source->type->fire_selected(&source->cells, &moment, 0, state->rate);
  return candidates;
}

static void connect_common_phase(Wiring *wiring, AmmonAfferents *afferents) {
  State *state = wiring->state;
  Candidates candidates = evaluate_candidates(wiring, afferents->target - wiring->target.block.first);
  float min_rate = find_kth_largest(state->rate, candidates.count, wiring->afferent_count, state->selection_buffer);
  afferents->count = 0;
  // Sources above min_rate come first; ties go to the lower index.
  for (int first = 0; first < candidates.count; first += 32)
    for (uint32_t mask = mask_greater_than(state->rate + first, candidates.count - first, min_rate); mask;)
      afferents->source[afferents->count++] = first + pop_lowest_bit(&mask);
  for (int j = 0; j < candidates.count && afferents->count < wiring->afferent_count; j++)
    if (state->rate[j] == min_rate) afferents->source[afferents->count++] = j;
  for (int n = 0; candidates.sources && n < afferents->count; n++)
    afferents->source[n] = candidates.sources[afferents->source[n]];
  assign_weights(wiring, afferents);
}

const WiringType common_phase_wiring = {
    {"common_phase", "Each target takes the `afferents` input cells that have the highest rates at its own centre.",
     AMMON_PARAMS(Params, param_table), AMMON_STATE(State, array_table)},
    .requires_afferent_count = true,
    .reads_source = true,
    .check = check,
    .setup = setup,
    .connect = connect_common_phase};
