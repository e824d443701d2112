// Wirings that depend only on the population sizes.
#include "wiring/wiring.h"

typedef struct {
  bool *is_selected;
} State;

static int count_candidates(const Wiring *wiring) { return wiring->source_count - wiring->is_recurrent; }

// Returns the n-th candidate source of `target`, which skips `target` itself in a recurrent projection.
static int get_candidate(const Wiring *wiring, int target, int n) { return n + (wiring->is_recurrent && n >= target); }

static WiringSummary summarise_random(const Wiring *wiring, AmmonVerdict *verdict) {
  return (WiringSummary){wiring->afferent_count};
}

static void setup_random(Wiring *wiring) {
  ((State *)wiring->state)->is_selected = AMMON_NEW(wiring->target.pool, bool, wiring->source_count);
}

// Floyd's sampling: one draw per afferent, at any connection density.
static void connect_random(Wiring *wiring, AmmonAfferents *afferents) {
  bool *is_selected = ((State *)wiring->state)->is_selected;
  AmmonRandom random = ammon_random(wiring->target.stream, afferents->target, 0);
  int count = afferents->count = wiring->afferent_count, *source = afferents->source;
  uint32_t *bits = (uint32_t *)source;  // each draw is read before its element is overwritten
  ammon_bits_each(&random, bits, count);
  for (int n = 0, draw_count = 0, last = count_candidates(wiring) - count; n < count; draw_count++) {
    int index = ammon_index(draw_count < count ? bits[draw_count] : ammon_bits(&random), last + 1);
    if (index < 0) continue;
    index += (last - index) * is_selected[index];  // `last` if it is already selected; branchless
    is_selected[source[n++] = index] = true;
    last++;
  }
  for (int n = 0; n < count; n++) is_selected[source[n]] = false;
  for (int n = 0, target = afferents->target; wiring->is_recurrent && n < count; n++)
    source[n] = get_candidate(wiring, target, source[n]);
}

const WiringType random_wiring = {{.name = "random",
                                   .summary = "Each target draws `afferents` distinct sources, never itself.",
                                   .state_size = sizeof(State)},
                                  .requires_afferent_count = true,
                                  .check = summarise_random,
                                  .setup = setup_random,
                                  .connect = connect_random};

static WiringSummary summarise_full(const Wiring *wiring, AmmonVerdict *verdict) {
  return (WiringSummary){count_candidates(wiring)};
}

static void connect_full(Wiring *wiring, AmmonAfferents *afferents) {
  afferents->count = count_candidates(wiring);
  for (int n = 0; n < afferents->count; n++) afferents->source[n] = get_candidate(wiring, afferents->target, n);
}

const WiringType full_wiring = {{.name = "full", .summary = "Every source reaches every target but itself."},
                                .check = summarise_full,
                                .connect = connect_full};

static WiringSummary summarise_one_to_one(const Wiring *wiring, AmmonVerdict *verdict) { return (WiringSummary){1}; }

static void connect_one_to_one(Wiring *wiring, AmmonAfferents *afferents) {
  afferents->count = 1;
  afferents->source[0] = afferents->target % wiring->source_count;
}

const WiringType one_to_one_wiring = {{.name = "one_to_one", .summary = "Target i has source i mod the source's size."},
                                      .check = summarise_one_to_one,
                                      .connect = connect_one_to_one};
