#pragma once

#include "runtime/trace/piton-trace.h"

/* The tables of one process or device of a profile, whatever files they came from. It never changes
 * once it is read, so threads may share it. Its texts are never NULL. */
typedef struct PitonRank PitonRank;

#define PITON_NO_TIME G_MININT64

typedef enum {
  PITON_PIPE_MAC,
  PITON_PIPE_VEC,
  PITON_PIPE_SCALAR,
  PITON_PIPE_MTE1,
  PITON_PIPE_MTE2,
  PITON_PIPE_MTE3,
  PITON_PIPE_FIXPIPE,
  PITON_N_PIPES,
} PitonPipe;

/* As in the columns: "mac", "vec"... */
extern const char *const piton_pipe_names[PITON_N_PIPES];

/* The tasks that are alike in all up to `count`. */
typedef struct {
  const char *name, *type;
  const char *core;  /* "AI_CORE" */
  const char *state; /* "static", "dynamic" */
  const char *input_shapes, *input_types, *input_formats, *output_shapes;
  int blocks, mix_blocks;
  gboolean is_communication;
  guint count;
  gint64 total_ns, longest_ns;
  gint64 longest_start_ns;
  gint64 counted_ns;           /* of the tasks that have pipe counters */
  double pipes[PITON_N_PIPES]; /* the share of that time for which each was busy */
} PitonRankOp;

typedef struct {
  gint64 start_ns, duration_ns;
  guint op;
  int stream;
} PitonRankTask;

/* A row of statistics. */
typedef struct {
  const char *name;
  guint count;
  gint64 total_ns;
} PitonRankTotal;

typedef struct {
  const char *label;
  gint64 start_ns, end_ns; /* PITON_NO_TIME if only a table tells of the step */
  gint64 length_ns;        /* the next three add up to it, or are all 0 */
  gint64 compute_ns, exposed_ns, idle_ns;
  gint64 overlapped_ns; /* communication during compute */
  gint64 preparing_ns;  /* before the first task, and no part of the length */
} PitonRankStep;

typedef struct {
  const char *name;
  gint64 start_ns;
  double elapsed_ms, transit_ms;
  double sdma_mb, sdma_ms, rdma_mb, rdma_ms;
  gint64 odd_bytes; /* an SDMA packet's size that is no multiple of the DMA block, or 0 */
} PitonRankCollective;

typedef struct {
  const char *transport;
  int from, to;
  double mb, ms;
} PitonRankLink;

/* Sizes are NAN where the file has none. */
typedef struct {
  const char *component;
  gint64 time_ns;
  double allocated_mb, reserved_mb;
} PitonRankMemory;

typedef struct {
  const char *name;
  double mb;
  gint64 start_ns, duration_ns; /* -1 if it was never freed */
} PitonRankAllocation;

typedef enum {
  PITON_RANK_FILE_TABLE,
  PITON_RANK_FILE_DATABASE,
  PITON_RANK_FILE_COMMUNICATION,
  PITON_RANK_FILE_TRACE,
  PITON_RANK_FILE_TRACE_PART, /* what the whole trace repeats */
} PitonRankFileKind;

typedef struct {
  const char *path;
  PitonRankFileKind kind;
  guint rows; /* of a table that was read */
} PitonRankFile;

struct PitonRank {
  int id; /* -1 until it is known */
  const char *name, *folder;
  const char *source; /* "device", "simulated", "estimated", or "other" for no NPU's at all */
  const char *soc, *model;
  int cube_cores, vector_cores; /* 0 if the profile does not say */
  double rated_mhz;
  gboolean is_host_only; /* the tasks are the framework's operators on a CPU */
  gboolean has_starts;   /* the tasks have start times, and are in that order */
  gboolean has_steps;    /* else one step stands for the whole recording */
  guint n_rows;          /* of the operator table */
  gint64 longest_task_ns;

  GArray *files;       /* PitonRankFile */
  GPtrArray *ops;      /* PitonRankOp */
  GArray *tasks;       /* PitonRankTask */
  GArray *steps;       /* PitonRankStep */
  GArray *types;       /* PitonRankTotal, from op_statistic; used only if there are no tasks */
  GArray *calls;       /* PitonRankTotal: the host's calls of CANN */
  GArray *framework;   /* PitonRankTotal: the framework's operators, by their own host time */
  GArray *collectives; /* PitonRankCollective */
  GArray *links;       /* PitonRankLink */
  GArray *memory;      /* PitonRankMemory, by time */
  GArray *modules;     /* PitonRankMemory: what CANN's modules reserve */
  GArray *allocations; /* PitonRankAllocation */
  GHashTable *l2_hits; /* from an operator's name to a double */
  GPtrArray *notes;    /* sentences about what is missing */

  /* private */
  GHashTable *texts;
  GHashTable *op_numbers;
  GArray *marks;     /* PitonRankStep: where steps begin */
  PitonTrace *trace; /* if it was read for the tables */
};

PitonRank *piton_rank_ref(PitonRank *self);
void piton_rank_unref(PitonRank *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PitonRank, piton_rank_unref)

static inline const PitonRankTask *piton_rank_get_task(const PitonRank *self, guint index) {
  return &g_array_index(self->tasks, PitonRankTask, index);
}

static inline const PitonRankOp *piton_rank_get_op(const PitonRank *self, guint task) {
  return self->ops->pdata[piton_rank_get_task(self, task)->op];
}

gboolean piton_rank_has_trace(const PitonRank *self);

/* For how much of that time any task ran, or any that is no communication. */
gint64 piton_rank_measure_busy(const PitonRank *self, gint64 from_ns, gint64 to_ns,
                               gboolean only_compute);
/* The longest time within a step in which no task ran, or 0. */
gint64 piton_rank_find_longest_gap(const PitonRank *self, gint64 *start_ns);

/* The trace files, or failing those what the database or the operator table holds. It is empty if
 * nothing has a time. This is the slow part of a profile. */
PitonTrace *piton_rank_read_timeline(PitonRank *self, const PitonProgress *progress,
                                     GCancellable *cancellable, GError **error);
