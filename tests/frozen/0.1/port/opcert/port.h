/* The interface between opcert and a port. C99; no exception or longjmp may cross it.
 *
 * A port is a shared library that exports opcert_get_port_api(). opcert loads it in a worker process
 * and calls it from one thread:
 *
 *     open, then for each model:  prepare, (bind, ((run, synchronize)+, fetch)+)+, release;  then close
 *
 * Structures that begin with `struct_size` may gain fields at their end: read a field only if
 * OPCERT_HAS_FIELD says it is there. All other structures, and all constants, never change.
 */
#ifndef OPCERT_PORT_H
#define OPCERT_PORT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Changes only if a port built against an older header could no longer be called. */
#define OPCERT_ABI_VERSION 1

#define OPCERT_HAS_FIELD(type, pointer, field) \
  ((pointer)->struct_size >= offsetof(type, field) + sizeof((pointer)->field))

#if defined(_WIN32)
#define OPCERT_EXPORT __declspec(dllexport)
#else
#define OPCERT_EXPORT __attribute__((visibility("default")))
#endif

/* ---- Results ---------------------------------------------------------------------------------- */

typedef int32_t opcert_status;
enum {
  OPCERT_OK = 0,
  /* The port does not implement this. The case is skipped, and its cell is not certified. */
  OPCERT_UNSUPPORTED = 1,
  /* The model or its inputs break the specification. A failure if they do not. */
  OPCERT_INVALID = 2,
  /* Anything else went wrong. A failure on a valid model. */
  OPCERT_ERROR = 3
};

/* Owned by opcert. With any status but OPCERT_OK, write the cause here, for instance with snprintf. */
typedef struct opcert_error {
  char message[1024];
} opcert_error;

/* ---- Values ----------------------------------------------------------------------------------- */

/* The numbers of ONNX's TensorProto.DataType. */
typedef int32_t opcert_element_type;
enum {
  OPCERT_UNDEFINED = 0,
  OPCERT_FLOAT = 1,
  OPCERT_UINT8 = 2,
  OPCERT_INT8 = 3,
  OPCERT_UINT16 = 4,
  OPCERT_INT16 = 5,
  OPCERT_INT32 = 6,
  OPCERT_INT64 = 7,
  OPCERT_STRING = 8,
  OPCERT_BOOL = 9,
  OPCERT_FLOAT16 = 10,
  OPCERT_DOUBLE = 11,
  OPCERT_UINT32 = 12,
  OPCERT_UINT64 = 13,
  OPCERT_COMPLEX64 = 14,
  OPCERT_COMPLEX128 = 15,
  OPCERT_BFLOAT16 = 16,
  OPCERT_FLOAT8E4M3FN = 17,
  OPCERT_FLOAT8E4M3FNUZ = 18,
  OPCERT_FLOAT8E5M2 = 19,
  OPCERT_FLOAT8E5M2FNUZ = 20,
  OPCERT_UINT4 = 21,
  OPCERT_INT4 = 22,
  OPCERT_FLOAT4E2M1 = 23,
  OPCERT_FLOAT8E8M0 = 24,
  OPCERT_UINT2 = 25,
  OPCERT_INT2 = 26
};

/* `size` bytes, which may include zeros. Those that opcert hands over are followed by a zero byte. */
typedef struct opcert_string {
  const char* data;
  size_t size;
} opcert_string;

/* Dense, row-major and little-endian. A bool is one byte, 0 or 1. 4- and 2-bit elements are packed,
 * low bits first, without padding between rows. An element of a string tensor is an opcert_string. */
typedef struct opcert_tensor {
  opcert_element_type type;
  size_t rank;
  const int64_t* dims;
  const void* data; /* Aligned to 64 bytes, and never NULL. */
  size_t byte_size;
} opcert_tensor;

typedef int32_t opcert_value_kind;
enum { OPCERT_TENSOR = 0, OPCERT_SEQUENCE = 1, OPCERT_OPTIONAL = 2 };

typedef struct opcert_value {
  opcert_value_kind kind;
  opcert_tensor tensor;             /* Of a sequence or an optional, only `type` is set. */
  const struct opcert_value* items; /* A sequence's tensors, or the zero or one value of an optional. */
  size_t item_count;
} opcert_value;

/* The bits of one element in memory; 0 for a type that this header does not know. */
static inline size_t opcert_element_bits(opcert_element_type type) {
  switch (type) {
    case OPCERT_UINT2:
    case OPCERT_INT2:
      return 2;
    case OPCERT_UINT4:
    case OPCERT_INT4:
    case OPCERT_FLOAT4E2M1:
      return 4;
    case OPCERT_UINT8:
    case OPCERT_INT8:
    case OPCERT_BOOL:
    case OPCERT_FLOAT8E4M3FN:
    case OPCERT_FLOAT8E4M3FNUZ:
    case OPCERT_FLOAT8E5M2:
    case OPCERT_FLOAT8E5M2FNUZ:
    case OPCERT_FLOAT8E8M0:
      return 8;
    case OPCERT_UINT16:
    case OPCERT_INT16:
    case OPCERT_FLOAT16:
    case OPCERT_BFLOAT16:
      return 16;
    case OPCERT_FLOAT:
    case OPCERT_INT32:
    case OPCERT_UINT32:
      return 32;
    case OPCERT_DOUBLE:
    case OPCERT_INT64:
    case OPCERT_UINT64:
    case OPCERT_COMPLEX64:
      return 64;
    case OPCERT_COMPLEX128:
      return 128;
    case OPCERT_STRING:
      return 8 * sizeof(opcert_string);
    default:
      return 0;
  }
}

/* ---- Models ----------------------------------------------------------------------------------- */

/* The numbers of ONNX's AttributeProto.AttributeType. */
typedef int32_t opcert_attribute_type;
enum {
  OPCERT_ATTRIBUTE_FLOAT = 1,
  OPCERT_ATTRIBUTE_INT = 2,
  OPCERT_ATTRIBUTE_STRING = 3,
  OPCERT_ATTRIBUTE_TENSOR = 4,
  OPCERT_ATTRIBUTE_FLOATS = 6,
  OPCERT_ATTRIBUTE_INTS = 7,
  OPCERT_ATTRIBUTE_STRINGS = 8
};

/* The pointer that suits `type` has `count` elements (one, unless it is a list); the others are NULL.
 * Of an attribute of any other type, such as a graph, only `name` and `type` are set. */
typedef struct opcert_attribute {
  const char* name;
  opcert_attribute_type type;
  size_t count;
  const float* floats;
  const int64_t* ints;
  const opcert_string* strings;
  const opcert_tensor* tensor;
} opcert_attribute;

/* One input of a node. With `input_index` -1 and `constant` NULL, it is an omitted optional one. */
typedef struct opcert_operand {
  int64_t input_index;           /* Its place among the values given to bind(), or -1. */
  const opcert_tensor* constant; /* The initializer that supplies it, or NULL. */
  opcert_element_type type;
  int64_t rank;        /* As the model declares it; -1 if it does not. */
  const int64_t* dims; /* -1 where the model leaves one open. */
} opcert_operand;

/* A node exactly as the model has it: nothing is checked, and no default is filled in. */
typedef struct opcert_node {
  size_t struct_size;
  const char* name;
  const char* domain; /* "ai.onnx" for the default domain, however the model spells it. */
  const char* op_type;
  int64_t opset; /* The version of `domain` that the model imports. */
  const opcert_attribute* attributes;
  size_t attribute_count;
  const opcert_operand* inputs;
  size_t input_count;
  const int64_t* outputs; /* For each output of the node, its index as an output of the graph, or -1. */
  size_t output_count;
} opcert_node;

/* Owned by opcert; it and all that it points to stay valid until release(). */
typedef struct opcert_model {
  size_t struct_size;
  const void* proto; /* The serialized ModelProto, with no external data. */
  size_t proto_size;
  const opcert_node* node; /* NULL unless the graph is one node, which makes all of its outputs. */
} opcert_model;

/* ---- Outputs ---------------------------------------------------------------------------------- */

/* Where results go. Owned by opcert, and valid from the start of run() to the end of fetch(), or to
 * the next run(). Its functions may be called from either, by one thread at a time. `index` counts the
 * graph's outputs. */
typedef struct opcert_outputs opcert_outputs;
struct opcert_outputs {
  size_t struct_size;
  void* context; /* opcert's own. */

  /* Returns the buffer, laid out as in opcert_tensor, for output `index`, or for its next item after
   * begin_sequence(). Write every element and nothing else: opcert checks both. The bytes that a string
   * element points to stay the port's, and must last until the next bind(), run() or release().
   * Returns NULL if the request is impossible or too large; the case has then failed. */
  void* (*allocate)(opcert_outputs* self, size_t index, opcert_element_type type, const int64_t* dims,
                    size_t rank);

  /* Makes output `index` a sequence, empty so far. */
  opcert_status (*begin_sequence)(opcert_outputs* self, size_t index);

  /* Makes output `index` an optional. It is empty unless allocate() or begin_sequence() follows. */
  opcert_status (*begin_optional)(opcert_outputs* self, size_t index);
};

/* ---- The port --------------------------------------------------------------------------------- */

/* The port defines these two. opcert never looks inside, and either may be NULL. */
typedef struct opcert_port opcert_port;
typedef struct opcert_program opcert_program;

/* One --port-option KEY=VALUE. Valid during open() only. */
typedef struct opcert_option {
  const char* key;
  const char* value;
} opcert_option;

/* Owned by the port, and valid while it is loaded. Optional entries may be NULL. */
typedef struct opcert_port_api {
  size_t struct_size;   /* sizeof(opcert_port_api) */
  uint32_t abi_version; /* OPCERT_ABI_VERSION */
  const char* name;
  const char* version;

  /* Optional; without it the port takes no options. Refuse an option that you do not know. */
  opcert_status (*open)(const opcert_option* options, size_t option_count, opcert_port** port,
                        opcert_error* error);
  /* Optional. */
  void (*close)(opcert_port* port);

  /* Parses and compiles. release() follows only if this succeeds. */
  opcert_status (*prepare)(opcert_port* port, const opcert_model* model, opcert_program** program,
                           opcert_error* error);

  /* Hands over the graph's inputs that have no initializer, in order. They are opcert's, must not be
   * written to, and stay valid until the next bind() or release(). Copy them to the device here. */
  opcert_status (*bind)(opcert_program* program, const opcert_value* inputs, size_t input_count,
                        opcert_error* error);

  /* Computes, or starts to. It may be called again on the same inputs, with empty `outputs` each time, and
   * has to compute again. It and synchronize() are what `opcert bench` times. */
  opcert_status (*run)(opcert_program* program, opcert_outputs* outputs, opcert_error* error);

  /* Optional: delivers the outputs that run() did not. Copy them from the device here. */
  opcert_status (*fetch)(opcert_program* program, opcert_outputs* outputs, opcert_error* error);

  void (*release)(opcert_program* program);

  /* Optional: waits until the work that run() started is done. */
  opcert_status (*synchronize)(opcert_program* program, opcert_error* error);

  /* Optional: the port's arithmetic, as the JSON of a profile file. The port's, until close(). */
  const char* (*profile)(opcert_port* port);

  /* Optional: what the model was lowered to, for people. The port's, until its next call. */
  const char* (*describe)(opcert_program* program);
} opcert_port_api;

/* The one symbol that a port exports. */
OPCERT_EXPORT const opcert_port_api* opcert_get_port_api(void);

#ifdef __cplusplus
}
#endif

#endif /* OPCERT_PORT_H */
