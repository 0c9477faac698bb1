#pragma once

#include "runtime/profile/piton-recorder.h"

/* A task or a call. */
typedef struct {
  const char *name;
  const char *type; /* a call's name again */
  guint lane;       /* the stream or the thread */
  gint64 start_ns;
  gint64 duration_ns;
  gint64 launch_ns;
} PitonRecorded;

struct PitonRecorder {
  GMutex lock;
  GHashTable *texts;
  GArray *tasks;
  GArray *calls;
  guint64 n_dropped;
  char *soc;
  char *model;
};
