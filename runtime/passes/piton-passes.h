#pragma once

#include "runtime/graph/piton-graph.h"
#include "runtime/graph/piton-problem.h"

#define PITON_DEFAULT_SOC "Ascend310P3"

/* Applies atc's --input_shape and --out_nodes, either of which may be NULL. Faults are added to
 * `problems`. */
void piton_pass_select(PitonGraph *graph, const char *input_shape, const char *out_nodes,
                       GPtrArray *problems);

/* Applies --input_shape, where a size of -1 or a range such as 1~8 stays open, and gives the limits
 * of each input that it names. There -1 is no limit. */
void piton_pass_select_ranges(PitonGraph *graph, const char *input_shape, PitonShape *lowest,
                              PitonShape *highest, GPtrArray *problems);
/* The same for one input. FALSE after a fault. */
gboolean piton_pass_select_shape(PitonGraph *graph, guint index, const PitonShape *shape,
                                 GPtrArray *problems);
/* A likely size for an axis that the model leaves open. */
gint64 piton_pass_guess_size(const PitonGraph *graph, const PitonShape *shape, int axis);
/* Whether its framework has the channels of pictures last. */
gboolean piton_pass_has_channels_last(const PitonGraph *graph);

/* Makes a graph ready to convert or run: fixes the shapes that can be known, marks the nodes
 * that are late, folds constants and settles branches. Fails with all
 * faults at once (unknown dimensions, unsupported operators, nodes that do not fit their inputs, a
 * device model), those already in `problems` included. After a failure the graph is only good for
 * freeing. */
gboolean piton_pass_check(PitonGraph *graph, GPtrArray *problems, GError **error);

/* A value for --input_shape, with the sizes that the inputs have and likely ones for the rest. */
char *piton_pass_suggest_input_shape(const PitonGraph *graph);
/* The part of the check which concerns the inputs alone. */
void piton_pass_check_inputs(const PitonGraph *graph, GPtrArray *problems);

/* Folds BatchNorm and bias into each Conv or MatMul of a checked graph, and fuses its residual add
 * and activation. Does nothing to a converted graph. */
gboolean piton_pass_fuse(PitonGraph *graph, GError **error);
/* For a source graph that runs in its own types: also joins GELU, LayerNorm and attention. */
gboolean piton_pass_accelerate(PitonGraph *graph, GError **error);

typedef enum {
  PITON_PRECISION_FORCE_FP16,
  PITON_PRECISION_KEEP_ORIGIN,
  PITON_PRECISION_MATRIX_INPUTS_FP16,
  PITON_PRECISION_MATRIX_FP16,
  PITON_PRECISION_MIXED_FP16,
  PITON_PRECISION_ALLOW_BF16,
  PITON_PRECISION_MIXED_BF16,
  PITON_PRECISION_MIXED_HIF8,
  PITON_PRECISION_MATRIX_HIF8,
} PitonPrecision;

typedef struct {
  const char *soc_version; /* NULL for the default */
  PitonPrecision precision;
  const char *const *keep_dtype; /* NULL, or node names and "OpType::Type" entries left in fp32 */
} PitonConvertOptions;

/* Turns a checked source graph into a simulated one: fuses it and lowers its precision. */
gboolean piton_pass_convert(PitonGraph *graph, const PitonConvertOptions *options, GError **error);

/* Only says that it is one, and for which chip. */
void piton_pass_mark_converted(PitonGraph *graph, const char *soc_version);

/* For viewers: fills in the types and shapes that can be worked out, leaving unknown dimensions
 * unknown. Changes no node, reads no large weight and never fails. */
void piton_pass_annotate(PitonGraph *graph);
/* After that, the same in its subgraphs, starting from the tensors that they read from outside. */
void piton_pass_annotate_subgraphs(PitonGraph *graph);
