/* Div on float and int32, with broadcasting. */
#include "operator.h"

static opcert_status parse(const opcert_node* node, Settings* parsed, opcert_error* error) {
  (void)parsed;
  const opcert_element_type type = node->inputs[0].type;
  if (node->attribute_count > 0) {
    return refuse(error, OPCERT_INVALID, "node '%s': Div has no attribute '%s'", node->name,
                  node->attributes[0].name);
  }
  if (node->inputs[1].type != type)
    return refuse(error, OPCERT_INVALID, "node '%s': the types differ", node->name);
  if (type != OPCERT_FLOAT && type != OPCERT_INT32)
    return refuse(error, OPCERT_UNSUPPORTED, "only float and int32");
  return OPCERT_OK;
}

/* Counted from the back, where broadcasting lines shapes up. A missing axis has length 1. */
static int64_t dim_from_back(const opcert_tensor* tensor, size_t back) {
  return back < tensor->rank ? tensor->dims[tensor->rank - 1 - back] : 1;
}

static int64_t source_offset(const opcert_tensor* tensor, const int64_t* dims, size_t rank,
                             int64_t position) {
  int64_t offset = 0;
  int64_t stride = 1;
  for (size_t back = 0; back < rank; ++back) {
    const int64_t length = dim_from_back(tensor, back);
    offset += position % dims[rank - 1 - back] % length * stride;
    position /= dims[rank - 1 - back];
    stride *= length;
  }
  return offset;
}

/* ONNX leaves the first two cases open, and the processor would trap on them. */
static int32_t divide_integers(int32_t a, int32_t b) {
  if (b == 0 || (a == INT32_MIN && b == -1)) return 0;
  return a / b;
}

static opcert_status run(const Settings* parsed, const opcert_tensor* const* inputs, opcert_outputs* outputs,
                         opcert_error* error) {
  (void)parsed;
  const opcert_tensor* a = inputs[0];
  const opcert_tensor* b = inputs[1];
  const size_t rank = a->rank > b->rank ? a->rank : b->rank;
  int64_t dims[MAX_RANK] = {0};
  for (size_t back = 0; back < rank; ++back) {
    const int64_t x = dim_from_back(a, back);
    const int64_t y = dim_from_back(b, back);
    if (x != y && x != 1 && y != 1) return refuse(error, OPCERT_INVALID, "the shapes do not broadcast");
    dims[rank - 1 - back] = x == 1 ? y : x;
  }
  void* out = outputs->allocate(outputs, 0, a->type, dims, rank);
  if (out == NULL) return refuse(error, OPCERT_ERROR, "no buffer for the output");

  const int64_t count = element_count(dims, rank);
  for (int64_t position = 0; position < count; ++position) {
    const int64_t i = source_offset(a, dims, rank, position);
    const int64_t j = source_offset(b, dims, rank, position);
    if (a->type == OPCERT_FLOAT) {
      ((float*)out)[position] = ((const float*)a->data)[i] / ((const float*)b->data)[j];
    } else {
      ((int32_t*)out)[position] = divide_integers(((const int32_t*)a->data)[i], ((const int32_t*)b->data)[j]);
    }
  }
  return OPCERT_OK;
}

const Operator div_operator = {"Div", 7, 27, 2, parse, run};
