// The variables of an output file. They are declared first, and then streamed by all ranks together.
#ifndef AMMON_DATASET_H
#define AMMON_DATASET_H

#include "io/series.h"

typedef struct {
  const char *name;
  const char *text;  // or nullptr for a number
  double number;
} Attribute;

typedef struct {
  SeriesOutput output;
  Series **series;
  Attribute *attributes;
  int series_count, attribute_count;
  bool is_open;
} Dataset;

Series *dataset_add_series(Dataset *dataset, Series declaration);
void dataset_add_attribute(Dataset *dataset, Attribute attribute);

// A name that two variables have, or nullptr.
const char *dataset_find_duplicate_name(const Dataset *dataset);

// The expected size of the file, before compression.
double dataset_estimate_bytes(const Dataset *dataset);

// What each rank buffers of the compressed series, if their cells are spread evenly.
double dataset_estimate_buffer_bytes(const Dataset *dataset, int rank_count);

// Creates a file with the constants, whose streamed series have no rows, and closes it.
void dataset_create_file(Dataset *dataset, const char *path);

// Opens such a file for rows. After it is closed, the dataset may be opened again as the run's next segment.
void dataset_open(Dataset *dataset, const char *path);
void dataset_close(Dataset *dataset, bool is_continued);

#endif
