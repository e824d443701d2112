// Elementary functions on arrays, in place.
#ifndef AMMON_VECTOR_MATH_H
#define AMMON_VECTOR_MATH_H

#include "base/cpu_features.h"

typedef void ArrayFunction(float *values, int count);
ISA_DECLARE(ArrayFunction, apply_exp);
ISA_DECLARE(ArrayFunction, apply_cos);

typedef void DoubleArrayFunction(double *values, int count);
ISA_DECLARE(DoubleArrayFunction, apply_log);

#endif
