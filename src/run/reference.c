// The input reference, printed from the parameter tables: as text for a terminal, or as the manual's page.
#include "cells/inhibition.h"
#include "config/values.h"
#include "run/simulation.h"

typedef struct {
  AmmonPool pool;
  FILE *stream;  // NULL while names are only being collected
  bool markdown;
  const char *wanted;
  Names names;
} Page;

static void print_params(Page *page, const AmmonParam *table, const char *prefix, bool live) {
  for (const AmmonParam *param = table; param && param->name; param++) {
    const char *key = pool_printf(&page->pool, "%s%s", prefix, param->name),
               *fallback = param->fallback ? param->fallback : "required";
    const char *allowed = param->kind == AMMON_UNREAD ? "a section" : describe_allowed(&page->pool, param);
    const char *mark = live || param->live ? "*" : "";
    if (param->kind != AMMON_INLINE && page->markdown)
      fprintf(page->stream, "| `%s`%s | %s | %s | %s |\n", key, *mark ? "\\*" : "", fallback, allowed, param->meaning);
    else if (param->kind != AMMON_INLINE)
      fprintf(page->stream, "  %s%s: %s  (%s)\n      %s\n", key, mark, fallback, allowed, param->meaning);
    const char *joint = param->kind == AMMON_LIST ? "[]." : param->kind == AMMON_GROUP ? "." : "";
    if (param->members)
      print_params(page, param->members, pool_printf(&page->pool, "%s%s", key, joint), live || param->live);
  }
}

static void print_entry(Page *page, const char *kind, const AmmonType *type, const AmmonParam *more, bool live) {
  if (names_find(&page->names, type->name) < 0) names_add(&page->names, type->name);
  if (!page->stream || (page->wanted && strcmp(page->wanted, type->name) != 0 && strcmp(page->wanted, kind) != 0))
    return;
  fprintf(page->stream, page->markdown ? "\n## %s `%s`\n\n%s\n" : "\n%s %s: %s\n", kind, type->name, type->summary);
  if (page->markdown && (type->params || more))
    fputs("\n| Key | Default | Allowed | Meaning |\n|---|---|---|---|\n", page->stream);
  print_params(page, type->params, "", live);
  print_params(page, more, "", live);
  for (const AmmonArray *array = type->arrays; array && array->name; array++) {
    const char *lead = array != type->arrays ? ", "
                       : page->markdown      ? "\nArrays: "
                                             : "  arrays: ",
               *quote = page->markdown ? "`" : "";
    fprintf(page->stream, "%s%s%s%s%s", lead, quote, array->name, quote, array[1].name ? "" : "\n");
  }
}

static void print_all(Page *page) {
  const AmmonType sections[] = {
      {"input", "The top level of an input file.", top_params},
      {"population",
       "Keys of every population, beside those of its cell type. The last three groups need cells that integrate.",
       neuron_params},
      {"projection", "Keys of every projection.", projection_params},
      {"record", "What goes into the result. Other keys name what to record: true, false, or a request.",
       record_params},
      {"request", "One thing to record, as in `ca1_tuft_drive: {every: 0.1, cells: [0, 5]}`.", request_params}};
  for (size_t n = 0; n < sizeof sections / sizeof *sections; n++)
    print_entry(page, "section", &sections[n], NULL, false);
  const AmmonFamily *families[] = {&arena_family,      &motion_family, &cell_family,
                                   &inhibition_family, &wiring_family, &rule_family};
  for (size_t n = 0; n < sizeof families / sizeof(const AmmonFamily *); n++) {
    const AmmonFamily *family = families[n];
    bool of_world = family == &arena_family || family == &motion_family;
    names_add(&page->names, family->name);
    for (const AmmonType *const *type = family->types; *type; type++)
      print_entry(page, family->name, *type, family == &motion_family ? family->common(*type) : NULL, of_world);
  }
}

PetscErrorCode ammon_print_types(const char *name, bool markdown, FILE *stream) {
  Page page = {.markdown = markdown, .wanted = name};
  page.names.pool = &page.pool;
  print_all(&page);
  PetscErrorCode code = name && names_find(&page.names, name) < 0
                            ? refuse("there is no type '%s'; %s", name, names_hint(&page.names, name))
                            : 0;
  if (!code && world_rank() == 0) {
    page.stream = stream;
    if (markdown) fputs("# Input reference\n\nMade by `ammon types --markdown`. ", stream);
    fprintf(stream, "A phase may change the keys that are marked %s.\n", markdown ? "\\*" : "*");
    print_all(&page);
  }
  pool_free(&page.pool);
  return code;
}
