/* The port interface, for single-node models. To add an operator, add it to this table. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "operator.h"

static const Operator* const operators[] = {&div_operator, &reshape_operator};

struct opcert_program {
  const opcert_node* node;
  const Operator* entry;
  Settings parsed;
  const opcert_tensor* inputs[MAX_INPUTS];
};

opcert_status refuse(opcert_error* error, opcert_status status, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof(error->message), format, arguments);
  va_end(arguments);
  return status;
}

int64_t element_count(const int64_t* dims, size_t rank) {
  int64_t count = 1;
  for (size_t axis = 0; axis < rank; ++axis) count *= dims[axis];
  return count;
}

static const Operator* find_operator(const opcert_node* node) {
  for (size_t i = 0; i < sizeof(operators) / sizeof(operators[0]); ++i) {
    const Operator* entry = operators[i];
    if (strcmp(node->domain, "ai.onnx") == 0 && strcmp(node->op_type, entry->op_type) == 0 &&
        node->opset >= entry->first_opset && node->opset <= entry->last_opset) {
      return entry;
    }
  }
  return NULL;
}

static opcert_status prepare(opcert_port* port, const opcert_model* model, opcert_program** program,
                             opcert_error* error) {
  (void)port;
  const opcert_node* node = model->node;
  if (node == NULL) return refuse(error, OPCERT_UNSUPPORTED, "only single nodes are supported");
  opcert_program prepared = {.node = node, .entry = find_operator(node)};
  if (prepared.entry == NULL) {
    return refuse(error, OPCERT_UNSUPPORTED, "no kernel for %s at opset %d", node->op_type, (int)node->opset);
  }
  if (node->input_count != prepared.entry->input_count || node->output_count != 1) {
    return refuse(error, OPCERT_INVALID, "node '%s' has the wrong number of inputs or outputs", node->name);
  }
  for (size_t i = 0; i < node->input_count; ++i) {
    if (node->inputs[i].input_index < 0 && node->inputs[i].constant == NULL) {
      return refuse(error, OPCERT_INVALID, "node '%s' lacks input %zu", node->name, i);
    }
  }
  const opcert_status status = prepared.entry->parse(node, &prepared.parsed, error);
  if (status != OPCERT_OK) return status;
  *program = malloc(sizeof(prepared));
  if (*program == NULL) return refuse(error, OPCERT_ERROR, "out of memory");
  **program = prepared;
  return OPCERT_OK;
}

/* A device with its own memory would copy the inputs to it here. */
static opcert_status bind(opcert_program* program, const opcert_value* values, size_t count,
                          opcert_error* error) {
  (void)count;
  for (size_t i = 0; i < program->node->input_count; ++i) {
    const opcert_operand* operand = &program->node->inputs[i];
    if (operand->constant == NULL && values[operand->input_index].kind != OPCERT_TENSOR) {
      return refuse(error, OPCERT_INVALID, "input %zu is not a tensor", i);
    }
    program->inputs[i] = operand->constant != NULL ? operand->constant : &values[operand->input_index].tensor;
    if (program->inputs[i]->rank > MAX_RANK)
      return refuse(error, OPCERT_UNSUPPORTED, "a rank above %d", MAX_RANK);
  }
  return OPCERT_OK;
}

static opcert_status run(opcert_program* program, opcert_outputs* outputs, opcert_error* error) {
  return program->entry->run(&program->parsed, program->inputs, outputs, error);
}

static void release(opcert_program* program) { free(program); }

const opcert_port_api* opcert_get_port_api(void) {
  static const opcert_port_api api = {
      .struct_size = sizeof(opcert_port_api),
      .abi_version = OPCERT_ABI_VERSION,
      .name = "example port",
      .version = "1.0",
      .prepare = prepare,
      .bind = bind,
      .run = run,
      .release = release,
  };
  return &api;
}
