#include "runtime/trace/piton-trace-private.h"

#include "runtime/base/piton-hash.h"

static void free_process(gpointer data) {
  PitonProcess *process = data;

  piton_strings_clear(&process->threads);
  piton_strings_clear(&process->series);
  g_free(process->thread_lanes.items);
  g_free(process->series_lanes.items);
  g_free(process);
}

static void free_lane(gpointer data) {
  PitonLane *lane = data;

  for (guint i = 0; lane->rows != NULL && i < MAX(lane->shown.n_rows, 1); i++) {
    g_free(lane->rows[i].indexes);
    g_free(lane->rows[i].nodes);
  }
  g_free(lane->rows);
  g_free(lane->events.items);
  g_free(lane->samples.items);
  g_free(lane);
}

static void clear_trace(gpointer data) {
  PitonTrace *self = data;

  if (self->reader_destroy != NULL)
    self->reader_destroy(self->reader_data);
  g_ptr_array_unref(self->processes);
  g_ptr_array_unref(self->lanes);
  g_clear_pointer(&self->inputs, g_ptr_array_unref);
  piton_strings_clear(&self->names);
  piton_strings_clear(&self->categories);
  g_hash_table_unref(self->properties);
  g_free(self->flows.items);
  g_string_chunk_free(self->texts);
}

PitonTrace *piton_trace_new(void) {
  PitonTrace *self = g_atomic_rc_box_new0(PitonTrace);

  self->processes = g_ptr_array_new_with_free_func(free_process);
  self->lanes = g_ptr_array_new_with_free_func(free_lane);
  self->properties = g_hash_table_new(piton_hash_text, g_str_equal);
  self->texts = g_string_chunk_new(4096);
  piton_strings_intern(&self->categories, "", 0);
  return self;
}

const char *piton_trace_keep_text(PitonTrace *self, PitonSlice text) {
  g_autofree char *valid = piton_strings_decode(text.bytes, text.length);

  return g_string_chunk_insert(self->texts, valid);
}

PitonTrace *piton_trace_ref(PitonTrace *self) {
  return g_atomic_rc_box_acquire(self);
}

void piton_trace_unref(PitonTrace *self) {
  g_atomic_rc_box_release_full(self, clear_trace);
}

const PitonTraceFacts *piton_trace_get_facts(const PitonTrace *self) {
  return &self->facts;
}

const char *piton_trace_get_property(const PitonTrace *self, const char *key) {
  return g_hash_table_lookup(self->properties, key);
}

const PitonTraceProcess *piton_trace_get_process(const PitonTrace *self, guint index) {
  return index < self->processes->len ? self->processes->pdata[index] : NULL;
}

const PitonTraceLane *piton_trace_get_lane(const PitonTrace *self, guint index) {
  return index < self->lanes->len ? self->lanes->pdata[index] : NULL;
}

guint piton_trace_count_lanes(const PitonTrace *self) {
  return self->lanes->len;
}

const PitonTraceProcess *piton_trace_find_process(const PitonTrace *self, const char *name) {
  const PitonTraceProcess *process;

  for (guint i = 0; (process = piton_trace_get_process(self, i)) != NULL; i++)
    if (g_str_equal(process->name, name))
      break;
  return process;
}

guint piton_trace_count_names(const PitonTrace *self) {
  return self->names.count;
}

const char *piton_trace_get_name(const PitonTrace *self, guint32 name) {
  g_return_val_if_fail(name < self->names.count, "");
  return self->names.strings[name].bytes;
}

const char *piton_trace_get_category(const PitonTrace *self, const PitonTraceEvent *event) {
  return self->categories.strings[event->category].bytes;
}

const PitonTraceFlow *piton_trace_get_flows(const PitonTrace *self, guint *count) {
  *count = self->flows.count;
  return self->flows.items;
}

cJSON *piton_trace_read_arguments(const PitonTrace *self, const PitonTraceEvent *event,
                                  GError **error) {
  if (self->read_arguments == NULL)
    return cJSON_CreateObject();
  return self->read_arguments(self, event, self->reader_data, error);
}
