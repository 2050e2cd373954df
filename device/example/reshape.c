/* Reshape on float and int32. */
#include <string.h>

#include "operator.h"

static opcert_status parse(const opcert_node* node, Settings* parsed, opcert_error* error) {
  for (size_t i = 0; i < node->attribute_count; ++i) {
    const opcert_attribute* attribute = &node->attributes[i];
    /* The only attribute came with opset 14, so a second one is unknown or a duplicate. */
    const int known = i == 0 && node->opset >= 14 && strcmp(attribute->name, "allowzero") == 0;
    if (!known || attribute->type != OPCERT_ATTRIBUTE_INT || attribute->ints[0] < 0 ||
        attribute->ints[0] > 1) {
      return refuse(error, OPCERT_INVALID, "node '%s': bad attribute '%s'", node->name, attribute->name);
    }
    parsed->allow_zero = attribute->ints[0] == 1;
  }
  const opcert_element_type type = node->inputs[0].type;
  if (node->inputs[1].type != OPCERT_INT64)
    return refuse(error, OPCERT_INVALID, "node '%s': the shape is not int64", node->name);
  if (type != OPCERT_FLOAT && type != OPCERT_INT32)
    return refuse(error, OPCERT_UNSUPPORTED, "only float and int32");
  return OPCERT_OK;
}

static opcert_status run(const Settings* parsed, const opcert_tensor* const* inputs, opcert_outputs* outputs,
                         opcert_error* error) {
  const opcert_tensor* data = inputs[0];
  if (inputs[1]->rank != 1) return refuse(error, OPCERT_INVALID, "the shape is not a list");
  const size_t rank = (size_t)inputs[1]->dims[0];
  if (rank > MAX_RANK) return refuse(error, OPCERT_UNSUPPORTED, "a rank above %d", MAX_RANK);

  int64_t dims[MAX_RANK] = {0};
  int64_t* inferred = NULL;
  int64_t known = 1;
  for (size_t axis = 0; axis < rank; ++axis) {
    int64_t dim = ((const int64_t*)inputs[1]->data)[axis];
    if (dim == -1 && inferred == NULL) {
      inferred = &dims[axis];
      continue;
    }
    if (dim == 0 && !parsed->allow_zero) dim = axis < data->rank ? data->dims[axis] : -1;
    if (dim < 0 || (dim > 0 && known > INT64_MAX / dim))
      return refuse(error, OPCERT_INVALID, "entry %zu of the shape is impossible", axis);
    dims[axis] = dim;
    known *= dim;
  }
  const int64_t count = element_count(data->dims, data->rank);
  const int fits = inferred != NULL ? known > 0 && count % known == 0 : known == count;
  if (!fits) return refuse(error, OPCERT_INVALID, "the shape does not fit the data");
  if (inferred != NULL) *inferred = count / known;

  void* out = outputs->allocate(outputs, 0, data->type, dims, rank);
  if (out == NULL) return refuse(error, OPCERT_ERROR, "no buffer for the output");
  memcpy(out, data->data, data->byte_size);
  return OPCERT_OK;
}

const Operator reshape_operator = {"Reshape", 5, 27, 2, parse, run};
