/* Identity on every kind of value, and LeakyRelu on float. It uses every entry of the interface.
 * With the option slope=wrong, LeakyRelu ignores its attribute. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opcert/port.h"

struct opcert_port {
  int ignores_alpha;
};

struct opcert_program {
  const opcert_node* node;
  int is_identity;
  float alpha;
  opcert_value input;
  int is_synchronized;
};

static opcert_status refuse(opcert_error* error, opcert_status status, const char* why) {
  snprintf(error->message, sizeof(error->message), "%s", why);
  return status;
}

static opcert_status open_port(const opcert_option* options, size_t count, opcert_port** port,
                               opcert_error* error) {
  static opcert_port the_port;
  for (size_t i = 0; i < count; ++i) {
    if (strcmp(options[i].key, "slope") != 0) return refuse(error, OPCERT_ERROR, "an unknown option");
    the_port.ignores_alpha = strcmp(options[i].value, "wrong") == 0;
  }
  *port = &the_port;
  return OPCERT_OK;
}

static void close_port(opcert_port* port) { port->ignores_alpha = 0; }

static opcert_status prepare(opcert_port* port, const opcert_model* model, opcert_program** program,
                             opcert_error* error) {
  if (!OPCERT_HAS_FIELD(opcert_model, model, node) || model->proto == NULL || model->proto_size == 0)
    return refuse(error, OPCERT_ERROR, "no model");
  const opcert_node* node = model->node;
  if (node == NULL || strcmp(node->domain, "ai.onnx") != 0)
    return refuse(error, OPCERT_UNSUPPORTED, "no such kernel");
  opcert_program made = {.node = node, .is_identity = strcmp(node->op_type, "Identity") == 0, .alpha = 0.01F};
  if (!made.is_identity && strcmp(node->op_type, "LeakyRelu") != 0)
    return refuse(error, OPCERT_UNSUPPORTED, "no such kernel");
  if (node->input_count != 1 || node->output_count != 1 || node->outputs[0] != 0 ||
      (node->inputs[0].input_index < 0 && node->inputs[0].constant == NULL))
    return refuse(error, OPCERT_INVALID, "not one input and one output");
  if (!made.is_identity && node->inputs[0].type != OPCERT_FLOAT)
    return refuse(error, OPCERT_UNSUPPORTED, "only float");
  for (size_t i = 0; i < node->attribute_count; ++i) {
    const opcert_attribute* given = &node->attributes[i];
    if (made.is_identity || i > 0 || strcmp(given->name, "alpha") != 0 ||
        given->type != OPCERT_ATTRIBUTE_FLOAT)
      return refuse(error, OPCERT_INVALID, "an unknown attribute");
    if (!port->ignores_alpha) made.alpha = given->floats[0];
  }
  *program = malloc(sizeof(made));
  if (*program == NULL) return refuse(error, OPCERT_ERROR, "out of memory");
  **program = made;
  return OPCERT_OK;
}

static opcert_status bind(opcert_program* program, const opcert_value* inputs, size_t count,
                          opcert_error* error) {
  const opcert_operand* operand = &program->node->inputs[0];
  if (operand->constant != NULL) {
    program->input = (opcert_value){.kind = OPCERT_TENSOR, .tensor = *operand->constant};
  } else if ((size_t)operand->input_index < count) {
    program->input = inputs[operand->input_index];
  } else {
    return refuse(error, OPCERT_ERROR, "too few inputs");
  }
  if (program->is_identity || program->input.kind == OPCERT_TENSOR) return OPCERT_OK;
  return refuse(error, OPCERT_INVALID, "not a tensor");
}

static opcert_status run(opcert_program* program, opcert_outputs* outputs, opcert_error* error) {
  (void)outputs;
  (void)error;
  program->is_synchronized = 0;
  return OPCERT_OK;
}

static opcert_status synchronize(opcert_program* program, opcert_error* error) {
  (void)error;
  program->is_synchronized = 1;
  return OPCERT_OK;
}

static opcert_status deliver(const opcert_program* program, const opcert_value* value,
                             opcert_outputs* outputs) {
  if (value->kind != OPCERT_TENSOR) {
    opcert_status status =
        (value->kind == OPCERT_SEQUENCE ? outputs->begin_sequence : outputs->begin_optional)(outputs, 0);
    for (size_t i = 0; i < value->item_count && status == OPCERT_OK; ++i)
      status = deliver(program, &value->items[i], outputs);
    return status;
  }
  const opcert_tensor* x = &value->tensor;
  void* y = outputs->allocate(outputs, 0, x->type, x->dims, x->rank);
  if (y == NULL) return OPCERT_ERROR;
  memcpy(y, x->data, x->byte_size);
  if (program->is_identity) return OPCERT_OK;
  for (size_t i = 0; i < x->byte_size * 8 / opcert_element_bits(x->type); ++i) {
    if (((float*)y)[i] < 0) ((float*)y)[i] *= program->alpha;
  }
  return OPCERT_OK;
}

static opcert_status fetch(opcert_program* program, opcert_outputs* outputs, opcert_error* error) {
  if (!program->is_synchronized) return refuse(error, OPCERT_ERROR, "fetched before synchronize");
  return deliver(program, &program->input, outputs);
}

static void release(opcert_program* program) { free(program); }

static const char* profile(opcert_port* port) {
  (void)port;
  return "{\"format_version\": 1, \"default\": {\"grade\": \"precise\", \"flush_to_zero\": false}}";
}

static const char* describe(opcert_program* program) {
  return program->is_identity ? "a copy" : "a copy and a slope";
}

const opcert_port_api* opcert_get_port_api(void) {
  static const opcert_port_api api = {
      .struct_size = sizeof(opcert_port_api),
      .abi_version = OPCERT_ABI_VERSION,
      .name = "frozen port",
      .version = "0.1",
      .open = open_port,
      .close = close_port,
      .prepare = prepare,
      .bind = bind,
      .run = run,
      .fetch = fetch,
      .release = release,
      .synchronize = synchronize,
      .profile = profile,
      .describe = describe,
  };
  return &api;
}
