#include "rules/rules.h"

const AmmonRuleType fixed_rule = {{.name = "fixed", .summary = "No learning. Weights are 1 / afferents by default."}};
