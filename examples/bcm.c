// A plug-in rule: BCM (Bienenstock, Cooper and Munro 1982), with the threshold of Intrator and Cooper (1992).
//   dw_ij/dt = eta r_i (r_i - theta_i) x_j        tau dtheta_i/dt = r_i^2 - theta_i
// Build and run it:
//   cc -O3 -shared -fPIC bcm.c -o bcm.so $(pkg-config --cflags --libs ammon)
//   ammon run bcm.yaml -o bcm.nc --plugin bcm.so
#include <ammon/rule.h>

typedef struct {
  double eta, tau;
} Params;

typedef struct {
  double *threshold;
} State;

static const AmmonParam param_table[] = {
    AMMON_PARAM(Params, eta, "1/s", "0.05", "learning rate", AMMON_NOT_NEGATIVE, AMMON_LIVE),
    AMMON_PARAM(Params, tau, "s", "1", "time over which the threshold follows the squared rate", AMMON_POSITIVE),
    {0}};

static const AmmonArray array_table[] = {
    AMMON_ARRAY(State, threshold, AMMON_LEARNED, "1", "rate above which synapses strengthen"), {0}};

static void learn(AmmonRule *rule, const AmmonSignals *signals) {
  const Params *params = rule->params;
  double *threshold = ((State *)rule->state)->threshold, *post = rule->factor;
  double eta = params->eta * rule->interval, leak = ammon_leak(rule->interval, params->tau);
  for (int i = 0; i < rule->target.count; i++) {
    double rate = signals->rate[i];
    post[i] = eta * rate * (rate - threshold[i]);
    threshold[i] += leak * (rate * rate - threshold[i]);
  }
  ammon_add_outer(rule, post, signals->pre, 0, INFINITY);  // w_ij += post_i * x_j, kept at or above 0
}

const AmmonRuleType ammon_plugin_rule = {{"bcm", "Hebbian learning with a sliding threshold.",
                                          AMMON_PARAMS(Params, param_table), AMMON_STATE(State, array_table)},
                                         .learn = learn};
