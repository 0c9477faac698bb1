#include "runtime/convert/piton-dynamic.h"

#include <inttypes.h>

#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"
#include "runtime/passes/piton-chips.h"
#include "runtime/passes/piton-passes.h"

static const char *const flags[] = {
    [PITON_DYNAMIC_BATCH] = "dynamic_batch_size",
    [PITON_DYNAMIC_IMAGE_SIZE] = "dynamic_image_size",
    [PITON_DYNAMIC_DIMS] = "dynamic_dims",
    [PITON_DYNAMIC_RANGES] = "input_shape_range",
};

/* A mask of the input's open axes. */
static guint get_open_axes(const PitonDynamic *self, guint input) {
  guint axes = 0;

  for (int i = 0; i < self->lowest[input].rank; i++)
    axes |= (guint)(self->lowest[input].dims[i] != self->highest[input].dims[i]) << i;
  return axes;
}

static guint count_open_sizes(const PitonDynamic *self) {
  guint count = 0;

  for (guint i = 0; i < self->n_inputs; i++)
    count += __builtin_popcount(get_open_axes(self, i));
  return count;
}

static PitonDynamicKind find_kind(const PitonAttrs *settings, GPtrArray *problems) {
  PitonDynamicKind kind = PITON_DYNAMIC_NONE;

  for (guint i = PITON_DYNAMIC_BATCH; i < G_N_ELEMENTS(flags); i++) {
    if (piton_attrs_get_string(settings, flags[i], NULL) == NULL)
      continue;
    if (kind != PITON_DYNAMIC_NONE)
      piton_problems_add(problems, "", "E10009", _("--%s and --%s exclude each other. Keep one"),
                         flags[kind], flags[i]);
    kind = (PitonDynamicKind)i;
  }
  return kind;
}

static void check_axes(const PitonDynamic *self, const PitonGraph *graph, GPtrArray *problems) {
  static const char *const codes[] = {NULL, "E10031", "E10019", "E10040"};

  if (count_open_sizes(self) == 0)
    piton_problems_add(problems, "", codes[self->kind],
                       _("--%s needs an --input_shape with -1 for each size that varies, such as "
                         "\"%s:%s\""),
                       flags[self->kind],
                       self->n_inputs > 0 ? piton_graph_get_input(graph, 0)->name : "",
                       self->kind == PITON_DYNAMIC_IMAGE_SIZE ? "1,3,-1,-1" : "-1,3,224,224");
  for (guint i = 0; i < self->n_inputs; i++) {
    const char *name = piton_graph_get_input(graph, i)->name;
    guint axes = get_open_axes(self, i);
    gboolean has_range = FALSE;

    for (int k = 0; k < self->lowest[i].rank; k++)
      has_range |= (axes >> k & 1) && (self->lowest[i].dims[k] > 0 || self->highest[i].dims[k] > 0);
    if (has_range)
      piton_problems_add(problems, name, "E10009",
                         _("--input_shape gives \"%s\" a range, which excludes --%s. Write -1"),
                         name, flags[self->kind]);
    else if (self->kind == PITON_DYNAMIC_BATCH && axes > 1)
      piton_problems_add(problems, name, "E10018",
                         _("With --dynamic_batch_size only the first size of \"%s\" may be -1. For "
                           "others, use --dynamic_dims"),
                         name);
    else if (self->kind == PITON_DYNAMIC_IMAGE_SIZE && axes != 0 &&
             (self->lowest[i].rank != 4 || (axes != 0x6 && axes != 0xc)))
      piton_problems_add(problems, name, "E10019",
                         _("With --dynamic_image_size exactly the height and width of \"%s\" must "
                           "be -1. For others, use --dynamic_dims"),
                         name);
  }
}

static void read_gear(PitonDynamic *self, char *text, GHashTable *seen, GPtrArray *problems) {
  g_auto(GStrv) sizes = g_strsplit(g_strstrip(text), ",", -1);
  gint64 *gear = self->gears + (gsize)self->n_gears++ * self->gear_size;

  if (g_strv_length(sizes) != self->gear_size) {
    piton_problems_add(problems, "", self->kind == PITON_DYNAMIC_DIMS ? "E10046" : "E10037",
                       _("--%s: the gear \"%s\" has %u sizes where %u are needed"),
                       flags[self->kind], text, g_strv_length(sizes), self->gear_size);
    return;
  }
  for (guint i = 0; i < self->gear_size; i++) {
    if (!g_ascii_string_to_signed(g_strstrip(sizes[i]), 10, 1, G_MAXINT, &gear[i], NULL)) {
      piton_problems_add(problems, "", "E10038", _("--%s: \"%s\" is not a positive whole number"),
                         flags[self->kind], sizes[i]);
      return;
    }
  }
  if (!g_hash_table_add(seen, g_bytes_new(gear, self->gear_size * sizeof *gear)))
    piton_problems_add(problems, "", "E10039", _("--%s lists the gear \"%s\" twice"),
                       flags[self->kind], text);
}

static void read_gears(PitonDynamic *self, const PitonAttrs *settings, GPtrArray *problems) {
  g_autoptr(GHashTable) seen =
      g_hash_table_new_full(piton_hash_bytes, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  g_auto(GStrv) gears = g_strsplit(piton_attrs_get_string(settings, flags[self->kind], ""),
                                   self->kind == PITON_DYNAMIC_BATCH ? "," : ";", -1);
  const char *soc = piton_attrs_get_string(settings, "soc_version", "");
  guint most = piton_chips_get_family(soc) == PITON_CHIP_950 ? 256 : 100;
  guint count = g_strv_length(gears);

  count -= count > 0 && *g_strstrip(gears[count - 1]) == '\0';
  if (count < 2 || count > most) {
    piton_problems_add(problems, "", count < 2 ? "E10035" : "E10036",
                       _("--%s needs 2 to %u gears, and lists %u. For one, fix the size in "
                         "--input_shape"),
                       flags[self->kind], most, count);
    return;
  }
  self->gear_size = self->kind == PITON_DYNAMIC_DIMS    ? count_open_sizes(self)
                    : self->kind == PITON_DYNAMIC_BATCH ? 1
                                                        : 2;
  self->gears = g_new0(gint64, (gsize)count * self->gear_size + 1);
  for (guint i = 0; i < count && self->gear_size > 0; i++)
    read_gear(self, gears[i], seen, problems);
}

PitonDynamic *piton_dynamic_select(PitonGraph *graph, const PitonAttrs *settings,
                                   GPtrArray *problems) {
  PitonDynamic *self = g_new0(PitonDynamic, 1);
  guint n_earlier = problems->len;

  self->n_inputs = graph->inputs->len;
  self->lowest = g_new0(PitonShape, self->n_inputs + 1);
  self->highest = g_new0(PitonShape, self->n_inputs + 1);
  for (guint i = 0; i < self->n_inputs; i++)
    self->lowest[i] = self->highest[i] = PITON_SHAPE_UNKNOWN;
  piton_pass_select_ranges(graph, piton_attrs_get_string(settings, "input_shape", NULL),
                           self->lowest, self->highest, problems);
  piton_pass_select_ranges(graph,
                           piton_attrs_get_string(settings, flags[PITON_DYNAMIC_RANGES], NULL),
                           self->lowest, self->highest, problems);
  self->kind = find_kind(settings, problems);
  if (self->kind == PITON_DYNAMIC_NONE || self->kind == PITON_DYNAMIC_RANGES) {
    self->kind = count_open_sizes(self) > 0 ? PITON_DYNAMIC_RANGES : PITON_DYNAMIC_NONE;
  } else if (problems->len == n_earlier) {
    check_axes(self, graph, problems);
    read_gears(self, settings, problems);
  }
  if (problems->len > n_earlier)
    self->n_gears = 0;
  return self;
}

void piton_dynamic_free(PitonDynamic *self) {
  if (self == NULL)
    return;
  g_free(self->lowest);
  g_free(self->highest);
  g_free(self->gears);
  g_free(self);
}

PitonShape *piton_dynamic_dup_shapes(const PitonDynamic *self, const PitonGraph *graph,
                                     guint gear) {
  PitonShape *shapes = g_new0(PitonShape, self->n_inputs + 1);
  guint next = 0;

  for (guint i = 0; i < self->n_inputs; i++) {
    shapes[i] =
        self->lowest[i].rank >= 0 ? self->lowest[i] : piton_graph_get_input(graph, i)->shape;
    for (int axis = 0; axis < shapes[i].rank; axis++)
      if ((get_open_axes(self, i) >> axis & 1) != 0)
        shapes[i].dims[axis] =
            self->gears[(gsize)gear * self->gear_size + next++ % self->gear_size];
  }
  return shapes;
}

static void refuse_gear(const PitonDynamic *self, GPtrArray *problems) {
  g_autoptr(GString) list = g_string_new(NULL);

  for (guint i = 0; i < self->n_gears * self->gear_size; i++)
    g_string_append_printf(list, "%s%" PRId64,
                           i == 0                ? ""
                           : i % self->gear_size ? ","
                                                 : "; ",
                           self->gears[i]);
  piton_problems_add(problems, "", "E10001",
                     _("The inputs' shapes are none of the model's gears. Its --%s lists: %s"),
                     flags[self->kind], list->str);
}

static void settle_gear(const PitonDynamic *self, PitonGraph *graph, GPtrArray *problems) {
  g_autofree PitonShape *best = NULL;
  double largest = -1;

  for (guint gear = 0; gear < self->n_gears; gear++) {
    g_autofree PitonShape *shapes = piton_dynamic_dup_shapes(self, graph, gear);
    gboolean fits = TRUE;
    double size = 0;

    for (guint i = 0; i < self->n_inputs; i++) {
      fits &= piton_shape_fills_in(&shapes[i], &piton_graph_get_input(graph, i)->shape);
      size += (double)MAX(piton_shape_count(&shapes[i]), 0);
    }
    if (fits && size > largest) {
      largest = size;
      g_free(best);
      best = g_steal_pointer(&shapes);
    }
  }
  if (best == NULL)
    refuse_gear(self, problems);
  for (guint i = 0; best != NULL && i < self->n_inputs; i++)
    piton_graph_get_input(graph, i)->shape = best[i];
}

static void settle_range(const PitonGraph *graph, PitonValue *input, const PitonShape *lowest,
                         const PitonShape *highest, GPtrArray *problems) {
  for (int axis = 0; axis < MIN(lowest->rank, input->shape.rank); axis++) {
    gint64 *size = &input->shape.dims[axis];
    gint64 low = lowest->dims[axis];
    gint64 high = highest->dims[axis];

    if (*size < 0)
      *size = high >= 0 ? high : MAX(piton_pass_guess_size(graph, &input->shape, axis), low);
    else if (*size < low || (high >= 0 && *size > high))
      piton_problems_add(problems, input->name, "E10001",
                         _("Input \"%s\" has the size %d on axis %d, outside the model's range of "
                           "%d~%d"),
                         input->name, (int)*size, axis, (int)low, (int)high);
  }
}

void piton_dynamic_settle(const PitonDynamic *self, PitonGraph *graph, GPtrArray *problems) {
  if (self->n_gears > 0)
    settle_gear(self, graph, problems);
  /* With faulty gears, a guess lets the rest of the model be checked. */
  for (guint i = 0; self->n_gears == 0 && i < self->n_inputs; i++)
    settle_range(graph, piton_graph_get_input(graph, i), &self->lowest[i], &self->highest[i],
                 problems);
}
