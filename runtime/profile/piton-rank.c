#include "runtime/profile/piton-rank-private.h"

#include <math.h>

#include "runtime/base/piton-hash.h"

#define DMA_BLOCK_BYTES 512
#define MAX_LINKS 4096
#define OP_KEY_SIZE offsetof(PitonRankOp, count)

const char *const piton_pipe_names[PITON_N_PIPES] = {"mac",  "vec",  "scalar", "mte1",
                                                     "mte2", "mte3", "fixpipe"};

static guint hash_op(gconstpointer key) {
  const PitonRankOp *op = key;

  return (g_direct_hash(op->name) * 31 + g_direct_hash(op->input_shapes)) * 31 +
         g_direct_hash(op->output_shapes);
}

static gboolean equal_ops(gconstpointer a, gconstpointer b) {
  return memcmp(a, b, OP_KEY_SIZE) == 0;
}

#define NEW_ARRAY(type) g_array_new(FALSE, FALSE, sizeof(type))

PitonRank *piton_rank_new(const char *folder) {
  PitonRank *self = g_atomic_rc_box_new0(PitonRank);

  self->id = -1;
  self->texts = piton_texts_new();
  self->folder = piton_texts_keep(self->texts, folder);
  self->name = self->soc = self->model = "";
  self->source = "device";
  self->has_starts = TRUE;
  self->files = NEW_ARRAY(PitonRankFile);
  self->ops = g_ptr_array_new_with_free_func(g_free);
  self->tasks = NEW_ARRAY(PitonRankTask);
  self->steps = NEW_ARRAY(PitonRankStep);
  self->types = NEW_ARRAY(PitonRankTotal);
  self->calls = NEW_ARRAY(PitonRankTotal);
  self->framework = NEW_ARRAY(PitonRankTotal);
  self->collectives = NEW_ARRAY(PitonRankCollective);
  self->links = NEW_ARRAY(PitonRankLink);
  self->memory = NEW_ARRAY(PitonRankMemory);
  self->modules = NEW_ARRAY(PitonRankMemory);
  self->allocations = NEW_ARRAY(PitonRankAllocation);
  self->marks = NEW_ARRAY(PitonRankStep);
  self->l2_hits = g_hash_table_new_full(piton_hash_text, g_str_equal, NULL, g_free);
  self->op_numbers = g_hash_table_new(hash_op, equal_ops);
  self->notes = g_ptr_array_new_with_free_func(g_free);
  return self;
}

static void clear_rank(gpointer data) {
  PitonRank *self = data;
  GArray *arrays[] = {self->files, self->tasks,     self->steps,       self->types,
                      self->calls, self->framework, self->collectives, self->links,
                      self->marks, self->memory,    self->modules,     self->allocations};

  for (guint i = 0; i < G_N_ELEMENTS(arrays); i++)
    g_array_unref(arrays[i]);
  g_hash_table_unref(self->l2_hits);
  g_hash_table_unref(self->op_numbers);
  g_ptr_array_unref(self->ops);
  g_ptr_array_unref(self->notes);
  g_hash_table_unref(self->texts);
  g_clear_pointer(&self->trace, piton_trace_unref);
}

PitonRank *piton_rank_ref(PitonRank *self) {
  return g_atomic_rc_box_acquire(self);
}

void piton_rank_unref(PitonRank *self) {
  g_atomic_rc_box_release_full(self, clear_rank);
}

const char *piton_rank_intern(PitonRank *self, const char *text) {
  g_autofree char *valid = NULL;

  if (text == NULL || g_str_equal(text, "N/A"))
    text = "";
  else if (!g_utf8_validate(text, -1, NULL))
    valid = g_utf8_make_valid(text, -1);
  return piton_texts_keep(self->texts, valid != NULL ? valid : text);
}

void piton_rank_add_note(PitonRank *self, const char *format, ...) {
  g_autofree char *note = NULL;
  va_list arguments;

  va_start(arguments, format);
  note = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (!g_ptr_array_find_with_equal_func(self->notes, note, g_str_equal, NULL))
    g_ptr_array_add(self->notes, g_steal_pointer(&note));
}

gboolean piton_rank_has_file(const PitonRank *self, PitonRankFileKind kind) {
  for (guint i = 0; i < self->files->len; i++)
    if (g_array_index(self->files, PitonRankFile, i).kind == kind)
      return TRUE;
  return FALSE;
}

gboolean piton_rank_has_trace(const PitonRank *self) {
  return piton_rank_has_file(self, PITON_RANK_FILE_TRACE) ||
         piton_rank_has_file(self, PITON_RANK_FILE_TRACE_PART);
}

/* The files wrap shapes in a second pair of quotes. */
static const char *intern_shapes(PitonRank *self, const char *text) {
  g_autofree char *bare = text != NULL && *text == '"' ? g_strdup(text + 1) : NULL;

  if (bare != NULL)
    bare[strcspn(bare, "\"")] = '\0';
  return piton_rank_intern(self, bare != NULL ? bare : text);
}

guint piton_rank_add_op(PitonRank *self, const PitonRankOp *like) {
  PitonRankOp op = {
      .name = piton_rank_intern(self, like->name),
      .type = piton_rank_intern(self, like->type),
      .core = piton_rank_intern(self, like->core),
      .state = piton_rank_intern(self, like->state),
      .input_shapes = intern_shapes(self, like->input_shapes),
      .input_types = piton_rank_intern(self, like->input_types),
      .input_formats = piton_rank_intern(self, like->input_formats),
      .output_shapes = intern_shapes(self, like->output_shapes),
      .blocks = MAX(like->blocks, 0),
      .mix_blocks = MAX(like->mix_blocks, 0),
  };
  gpointer number;

  op.is_communication = like->is_communication || g_str_equal(op.core, "HCCL") ||
                        g_str_equal(op.core, "COMMUNICATION");
  if (g_hash_table_lookup_extended(self->op_numbers, &op, NULL, &number))
    return GPOINTER_TO_UINT(number);
  g_ptr_array_add(self->ops, g_memdup2(&op, sizeof op));
  g_hash_table_insert(self->op_numbers, self->ops->pdata[self->ops->len - 1],
                      GUINT_TO_POINTER(self->ops->len - 1));
  return self->ops->len - 1;
}

static void add_counters(PitonRankOp *op, const double *pipes, gint64 duration_ns) {
  double sum = 0;

  for (int i = 0; i < PITON_N_PIPES; i++)
    sum += pipes[i];
  if (!(sum > 0) || duration_ns == 0)
    return;
  op->counted_ns += duration_ns;
  for (int i = 0; i < PITON_N_PIPES; i++)
    op->pipes[i] +=
        (CLAMP(pipes[i], 0, 1) - op->pipes[i]) * ((double)duration_ns / (double)op->counted_ns);
}

void piton_rank_add_task(PitonRank *self, PitonRankTask task, const double *pipes) {
  PitonRankOp *op = self->ops->pdata[task.op];

  task.duration_ns = CLAMP(task.duration_ns, 0, PITON_RANK_MAX_DURATION_NS - op->total_ns);
  if (task.start_ns < -PITON_RANK_MAX_TIME_NS || task.start_ns > PITON_RANK_MAX_TIME_NS) {
    task.start_ns = PITON_NO_TIME;
    self->has_starts = FALSE;
  }
  if (op->count++ == 0 || task.duration_ns > op->longest_ns) {
    op->longest_ns = task.duration_ns;
    op->longest_start_ns = task.start_ns;
  }
  op->total_ns += task.duration_ns;
  if (pipes != NULL)
    add_counters(op, pipes, task.duration_ns);
  self->longest_task_ns = MAX(self->longest_task_ns, task.duration_ns);
  g_array_append_val(self->tasks, task);
}

int piton_rank_find_pipe(const char *column) {
  if (g_ascii_strncasecmp(column, "aic_", 4) == 0 || g_ascii_strncasecmp(column, "aiv_", 4) == 0)
    column += 4;
  for (int i = 0; i < PITON_N_PIPES; i++) {
    gsize length = strlen(piton_pipe_names[i]);

    if (g_ascii_strncasecmp(column, piton_pipe_names[i], length) == 0 &&
        g_ascii_strcasecmp(column + length, "_ratio") == 0)
      return i;
  }
  return -1;
}

gboolean piton_rank_is_control(const char *name) {
  static const char *const prefixes[] = {
      "NOTIFY_", "Notify ",  "Write Value",  "WRITE_VALUE",  "SDMA",         "RDMA",   "EVENT_",
      "MEMCPY",  "MEM_",     "PROFILING_",   "PROFILER_",    "TASK_TIMEOUT", "MODEL_", "STREAM_",
      "LABEL_",  "CAPTURE_", "REDUCE_ASYNC", "PLACE_HOLDER", "END_GRAPH",
  };

  for (guint i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(name, prefixes[i]))
      return TRUE;
  return FALSE;
}

void piton_rank_add_link(PitonRank *self, PitonRankLink link) {
  if (!(link.mb > 0 && link.ms > 0) || link.from == link.to)
    return;
  link.transport = piton_rank_intern(self, link.transport);
  for (guint i = 0; i < self->links->len; i++) {
    PitonRankLink *known = &g_array_index(self->links, PitonRankLink, i);

    if (known->from == link.from && known->to == link.to && known->transport == link.transport) {
      known->mb += link.mb;
      known->ms += link.ms;
      return;
    }
  }
  if (self->links->len < MAX_LINKS)
    g_array_append_val(self->links, link);
  else
    piton_rank_add_note(self, _("Only the first %d links between ranks are shown."), MAX_LINKS);
}

/* Every transport but RDMA moves its packets by SDMA. Their megabytes are decimal. */
void piton_rank_note_packet(PitonRankCollective *collective, const char *transport, double mb) {
  gint64 bytes = mb > 0 && mb < 1e9 ? llround(mb * 1e6) : 0;

  if (!g_str_equal(transport, "RDMA") && bytes > DMA_BLOCK_BYTES && bytes % DMA_BLOCK_BYTES != 0)
    collective->odd_bytes = bytes;
}

gint64 piton_rank_to_duration(double ns) {
  return ns > 0 ? llround(MIN(ns, (double)PITON_RANK_MAX_DURATION_NS)) : 0;
}

gint64 piton_rank_to_time(double ns) {
  return fabs(ns) <= (double)PITON_RANK_MAX_TIME_NS ? llround(ns) : PITON_NO_TIME;
}
