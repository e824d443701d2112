// What all two-dimensional arenas share: an outline, with holes, inner walls and landmarks.
#ifndef AMMON_FLOOR_H
#define AMMON_FLOOR_H

#include "world/arena.h"

typedef struct {
  AmmonTable walls, landmarks, removed, swapped;
  AmmonList holes;
} FloorFeatures;

extern const AmmonParam floor_feature_params[];

// `outline` holds the corners in order, as rows of x, y.
void build_floor(AmmonTable outline, const FloorFeatures *features, AmmonPool *pool, AmmonArena *arena,
                 AmmonVerdict *verdict);

#endif
