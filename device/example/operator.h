/* What an operator of this port consists of: a parser for its node, and a kernel. */
#ifndef EXAMPLE_OPERATOR_H
#define EXAMPLE_OPERATOR_H

#include <opcert/port.h>

enum { MAX_INPUTS = 4, MAX_RANK = 8 };

/* What the parsers find out for the kernels. */
typedef struct Settings {
  int allow_zero;
} Settings;

typedef struct Operator {
  const char* op_type;
  int64_t first_opset;
  int64_t last_opset;
  size_t input_count;
  opcert_status (*parse)(const opcert_node* node, Settings* parsed, opcert_error* error);
  /* Asks `outputs` for a buffer, and fills it. */
  opcert_status (*run)(const Settings* parsed, const opcert_tensor* const* inputs, opcert_outputs* outputs,
                       opcert_error* error);
} Operator;

extern const Operator div_operator;
extern const Operator reshape_operator;

/* Writes the message as printf would, and returns the status. */
opcert_status refuse(opcert_error* error, opcert_status status, const char* format, ...);

int64_t element_count(const int64_t* dims, size_t rank);

#endif
