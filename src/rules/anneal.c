#include "rules/anneal.h"

#include "rules/rules.h"

const AmmonParam anneal_params[] = {
    AMMON_PARAM(
        Anneal, anneal, "", "auto",
        "factor on eta after n plateaus: min(1, after / n); 1 / (1 + n / after); or 1. auto is delayed, but none "
        "for a tuft that the soma gates",
        AMMON_CHOICES("delayed", "harmonic", "none"), AMMON_LIVE, .since = 2, .earlier_default = "delayed"),
    AMMON_PARAM(Anneal, anneal_after, "", "auto",
                "the plateau count `after` in the formulas of anneal; auto is 150, or about 25 with a trace",
                AMMON_POSITIVE, AMMON_LIVE, .since = 2, .earlier_default = "150"),
    AMMON_PARAM(Anneal, anneal_floor, "", "auto", "minimum of the annealing factor; auto is 0.1, or 0.02 with a trace",
                AMMON_RANGE(0, 1), AMMON_LIVE, .since = 2, .earlier_default = "0.1"),
    {}};

void resolve_anneal(Anneal *params, Anneal defaults) {
  bool has_schedule = !isnan(params->anneal_after) || !isnan(params->anneal_floor);
  if (params->anneal < 0) params->anneal = has_schedule ? ANNEAL_DELAYED : defaults.anneal;
  resolve_auto(&params->anneal_after, defaults.anneal_after);
  resolve_auto(&params->anneal_floor, defaults.anneal_floor);
}
