// A cell type applied to a block of cells. Inhibition, plateaus and modulation are stages of the same form.
#ifndef AMMON_STAGE_H
#define AMMON_STAGE_H

#include "ammon/cell.h"

typedef struct {
  const AmmonCellType *type;
  AmmonCells cells;
} Stage;

// `cells` provides all fields but the type, the parameters and the state.
Stage stage_create(AmmonModel model, AmmonCells cells);
void stage_enter(Stage *stage, const void *params, const AmmonArena *arena);

static inline void stage_fire(Stage *stage, const AmmonMoment *moment, float *rate) {
  stage->type->fire(&stage->cells, moment, rate);
}

#endif
