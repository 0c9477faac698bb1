#include "runtime/layout/piton-op-look.h"

#include "runtime/base/piton-hash.h"
#include "runtime/formats/piton-om-device.h"

typedef struct {
  PitonFamily family;
  const char *ops;   /* separated by spaces */
  const char *roles; /* likewise */
} Look;

static const Look looks[] = {
    {PITON_FAMILY_LAYER, "Conv ConvTranspose", "X W B"},
    {PITON_FAMILY_LAYER, "Conv2D Conv3D DepthwiseConv2D Deconvolution", "x filter bias"},
    {PITON_FAMILY_LAYER, "Gemm MatMul MatMulInteger", "A B C"},
    {PITON_FAMILY_LAYER, "MatMulV2 BatchMatMul BatchMatMulV2 FullyConnection", "x w bias"},
    {PITON_FAMILY_LAYER, "LSTM GRU RNN", "X W R B sequence_lens initial_h initial_c P"},
    {PITON_FAMILY_LAYER, "Attention Conv2DTransposeD Conv2DBackpropInputD DynamicRNN Einsum", ""},
    {PITON_FAMILY_ACTIVATION,
     "Celu Elu Gelu HardSigmoid HardSwish LeakyRelu LogSoftmax LogSoftmaxV2 Mish Relu Relu6 Selu "
     "Sigmoid Softmax SoftmaxV2 Softplus Softsign Swish Tanh",
     "X"},
    {PITON_FAMILY_ACTIVATION, "PRelu", "X slope"},
    {PITON_FAMILY_ACTIVATION, "Clip ClipByValue", "input min max"},
    {PITON_FAMILY_POOL,
     "AveragePool AvgPool AvgPoolV2 GlobalAveragePool GlobalMaxPool LpPool MaxPool MaxPoolV3 "
     "Pooling",
     "X"},
    {PITON_FAMILY_POOL,
     "ReduceL2 ReduceMax ReduceMaxD ReduceMean ReduceMeanD ReduceMin ReduceProd ReduceSum "
     "ReduceSumD",
     "data axes"},
    {PITON_FAMILY_NORMALISATION, "BatchNormalization BatchNorm BNInfer", "X scale B mean var"},
    {PITON_FAMILY_NORMALISATION,
     "GroupNormalization InstanceNormalization LayerNorm LayerNormalization RMSNormalization",
     "X scale B"},
    {PITON_FAMILY_NORMALISATION, "BNInferenceD LRN LpNormalization", ""},
    {PITON_FAMILY_SHAPE, "Expand Reshape", "data shape"},
    {PITON_FAMILY_SHAPE, "Squeeze Unsqueeze", "data axes"},
    {PITON_FAMILY_SHAPE,
     "Cast DepthToSpace Flatten Identity Shape SpaceToDepth TransData Transpose TransposeD", "X"},
    {PITON_FAMILY_SHAPE, "Dropout", "data ratio training_mode"},
    {PITON_FAMILY_DATA, "Gather GatherElements GatherND GatherV2 GatherV2D", "data indices"},
    {PITON_FAMILY_DATA, "ScatterElements ScatterND", "data indices updates"},
    {PITON_FAMILY_DATA, "Slice", "data starts ends axes steps"},
    {PITON_FAMILY_DATA, "Pad PadD", "data pads value axes"},
    {PITON_FAMILY_DATA, "Split SplitD SplitVD", "input split"},
    {PITON_FAMILY_DATA, "Tile", "input repeats"},
    {PITON_FAMILY_DATA, "Upsample", "X scales"},
    {PITON_FAMILY_DATA, "Resize", "X roi scales sizes"},
    {PITON_FAMILY_DATA, "Concat ConcatD ConcatV2D ConstantOfShape Pack StridedSliceD", ""},
    {PITON_FAMILY_QUANTISATION, "DequantizeLinear QuantizeLinear", "x scale zero_point"},
    {PITON_FAMILY_QUANTISATION, "AscendDequant AscendQuant DynamicQuantizeLinear", ""},
    {PITON_FAMILY_CONTROL, "If", "condition"},
    {PITON_FAMILY_CONTROL,
     "Case Enter Exit Loop LoopCond Merge Model NextIteration PartitionedCall Scan Switch While",
     ""},
    /* TensorFlow, Keras and Caffe */
    {PITON_FAMILY_LAYER,
     "Conv1D Conv2DTranspose Convolution Dense DepthwiseConv2dNative InnerProduct",
     "x kernel bias"},
    {PITON_FAMILY_LAYER, "SeparableConv1D SeparableConv2D", "x depthwise pointwise bias"},
    {PITON_FAMILY_LAYER, "Conv2DBackpropInput", "sizes filter x"},
    {PITON_FAMILY_LAYER, "Bidirectional MultiHeadAttention SimpleRNN", ""},
    {PITON_FAMILY_ACTIVATION, "Activation ELU LeakyReLU PReLU ReLU TanH", "x slope"},
    {PITON_FAMILY_POOL,
     "AveragePooling1D AveragePooling2D GlobalAveragePooling1D GlobalAveragePooling2D "
     "GlobalMaxPooling1D GlobalMaxPooling2D Max MaxPooling1D MaxPooling2D Mean Prod Sum",
     ""},
    {PITON_FAMILY_NORMALISATION, "FusedBatchNorm FusedBatchNormV3", "x scale offset mean variance"},
    {PITON_FAMILY_NORMALISATION, "Scale", "x scale bias"},
    {PITON_FAMILY_SHAPE, "BatchToSpaceND ExpandDims Permute SpaceToBatchND", ""},
    {PITON_FAMILY_DATA, "StridedSlice", "x begin end strides"},
    {PITON_FAMILY_DATA, "Embedding", "x table"},
    {PITON_FAMILY_DATA,
     "Aipp Concatenate ConcatV2 Cropping2D Fill ResizeBilinear ResizeBilinearV2D "
     "ResizeNearestNeighbor UpSampling2D ZeroPadding2D",
     ""},
    {PITON_FAMILY_OTHER, "BiasAdd", "x bias"},
    {PITON_FAMILY_OTHER, "Add AddV2 And Div Equal Greater Less Mod Mul Or Pow RealDiv Sub", "A B"},
    {PITON_FAMILY_OTHER, "Where", "condition X Y"},
};

static const Look *find_look(const char *op) {
  static GHashTable *by_op;

  if (g_once_init_enter(&by_op)) {
    GHashTable *table = g_hash_table_new(piton_hash_text, g_str_equal);

    for (guint i = 0; i < G_N_ELEMENTS(looks); i++) {
      g_autofree char **ops = g_strsplit(looks[i].ops, " ", -1);

      for (guint k = 0; ops[k] != NULL; k++)
        g_hash_table_insert(table, ops[k], (gpointer)&looks[i]);
    }
    g_once_init_leave(&by_op, table);
  }
  return g_hash_table_lookup(by_op, op);
}

const char *piton_op_look_get_type(const PitonNode *node) {
  if (g_str_equal(node->op, "FrameworkOp"))
    return piton_attrs_get_string(&node->attrs, "original_type", node->op);
  return node->op;
}

PitonFamily piton_op_look_get_family(const PitonNode *node) {
  const Look *look = find_look(piton_op_look_get_type(node));

  return look != NULL ? look->family : PITON_FAMILY_OTHER;
}

char *piton_op_look_dup_role(const PitonNode *node, guint input) {
  const Look *look = find_look(node->op);
  const char *role = look != NULL ? look->roles : "";
  const char *stated = piton_om_get_role(node, input);

  if (stated != NULL)
    return g_strdup(stated);
  /* Caffe orders them otherwise. */
  if (g_strcmp0(node->domain, PITON_DOMAIN_CAFFE) == 0 && g_str_equal(node->op, "BatchNorm"))
    role = "x mean variance factor";
  /* Resize gained its "roi" in opset 11. */
  if (input == 1 && node->n_inputs == 2 && piton_node_is(node, "Resize"))
    input = 2;
  for (guint i = 0; i < input && *role != '\0'; i++) {
    role += strcspn(role, " ");
    role += *role == ' ';
  }
  return *role != '\0' ? g_strndup(role, strcspn(role, " ")) : g_strdup_printf("#%u", input);
}
