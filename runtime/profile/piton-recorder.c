#include "runtime/profile/piton-recorder-private.h"

#include <unistd.h>

#include "runtime/base/piton-hash.h"

#define MAX_RECORDS 1000000

PitonRecorder *piton_recorder_new(const char *soc) {
  PitonRecorder *self = g_new0(PitonRecorder, 1);

  g_mutex_init(&self->lock);
  self->texts = piton_texts_new();
  self->tasks = g_array_new(FALSE, FALSE, sizeof(PitonRecorded));
  self->calls = g_array_new(FALSE, FALSE, sizeof(PitonRecorded));
  self->soc = g_strdup(soc);
  return self;
}

void piton_recorder_free(PitonRecorder *self) {
  g_mutex_clear(&self->lock);
  g_hash_table_unref(self->texts);
  g_array_unref(self->tasks);
  g_array_unref(self->calls);
  g_free(self->soc);
  g_free(self->model);
  g_free(self);
}

void piton_recorder_set_model(PitonRecorder *self, const char *path) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);

  g_free(self->model);
  self->model = g_canonicalize_filename(path, NULL);
}

static void add(PitonRecorder *self, GArray *records, PitonRecorded record) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);

  if (records->len == MAX_RECORDS) {
    self->n_dropped++;
    return;
  }
  record.name = piton_texts_keep(self->texts, record.name);
  record.type = piton_texts_keep(self->texts, record.type);
  g_array_append_val(records, record);
}

void piton_recorder_add_task(PitonRecorder *self, const char *name, const char *type, guint stream,
                             gint64 start_ns, gint64 duration_ns, gint64 launch_ns) {
  add(self, self->tasks,
      (PitonRecorded){*name != '\0' ? name : type, type, stream, start_ns, duration_ns, launch_ns});
}

void piton_recorder_add_call(PitonRecorder *self, const char *name, gint64 start_ns,
                             gint64 duration_ns) {
  add(self, self->calls, (PitonRecorded){name, name, (guint)gettid(), start_ns, duration_ns});
}
