#include "device/parser/model_parser.h"

#include <algorithm>
#include <climits>
#include <unordered_map>

#include "device/parser/fusion.h"
#include "device/parser/proto_decoder.h"
#include "device/parser/registry.h"
#include "device/parser/standard_bodies.h"

namespace npu {
namespace {

// Of subgraphs and function calls together.
constexpr int kMaxNesting = 64;
// After functions are expanded, which a few lines can make astronomical.
constexpr int64_t kMaxNodes = int64_t{1} << 20;

using OpsetImports = std::map<std::string, int64_t>;

std::string domain_of(const std::string& spelling) { return spelling.empty() ? "ai.onnx" : spelling; }

template <class Proto>
OpsetImports imports_of(const Proto& proto, OpsetImports imports = {}) {
  for (const auto& import : proto.opset_import()) imports[domain_of(import.domain())] = import.version();
  return imports;
}

template <class Action>
auto naming(std::string_view kind, const std::string& name, const Action& action) {
  try {
    return action();
  } catch (const Refusal& refusal) {
    throw refusal.within(fmt::format("{} '{}'", kind, name));
  }
}

// What all of a model's graphs and functions share.
struct ModelContext {
  const onnx::ModelProto& model;
  ProtoDecoder decoder;
  int64_t node_count = 0;
};

// The names of one graph or of one call of a function, whose nodes it lowers.
class Scope final : public Surroundings {
 public:
  Scope(ModelContext& context, GraphBuilder& builder)
      : context_(context), builder_(builder), imports_(imports_of(context.model)) {}

  void define(const std::string& name, const Edge& edge) {
    check(edges_.emplace(name, edge).second, "'{}' is defined twice", name);
  }
  bool defines(const std::string& name) const { return edges_.contains(name); }

  void add_initializers(const onnx::GraphProto& graph) {
    for (const auto& dense : graph.initializer()) add_initializer(dense.name(), dense);
    for (const auto& sparse : graph.sparse_initializer()) add_initializer(sparse.values().name(), sparse);
  }

  Graph lower_nodes(const onnx::GraphProto& graph) {
    for (const auto& node : graph.node()) add_node(node);
    Edges outputs;
    for (const auto& output : graph.output()) outputs.push_back(edge_named(output.name()));
    return builder_.finish(std::move(outputs), fuse_convolutions);
  }

 private:
  Scope(const Scope& parent, GraphBuilder& builder)
      : context_(parent.context_), builder_(builder), imports_(parent.imports_), depth_(parent.depth_ + 1) {
    if (depth_ > kMaxNesting)
      refuse(OPCERT_UNSUPPORTED, "graphs and functions nest more than {} deep", kMaxNesting);
  }

  template <class Proto>
  void add_initializer(const std::string& name, const Proto& proto) {
    const Tensor tensor = naming("initializer", name, [&] { return context_.decoder.tensor(proto); });
    define(name, builder_.add_constant({tensor.type}, tensor));
  }

  // Absent for an input that the caller of a function omitted.
  Edge find_edge(const std::string& name) {
    if (const auto found = edges_.find(name); found != edges_.end()) return found->second;
    check(outer_ != nullptr, "'{}' is not defined", name);
    const Edge edge = outer_->find_edge(name);
    return edge.present() ? builder_.capture(outer_->builder_, edge) : edge;
  }

  Edge edge_named(const std::string& name) {
    const Edge edge = find_edge(name);
    check(edge.present(), "'{}' was not given", name);
    return edge;
  }

  Attributes attributes_of(const onnx::NodeProto& proto) {
    Attributes attributes;
    for (const auto& entry : proto.attribute()) {
      if (entry.ref_attr_name().empty()) {
        attributes.emplace_back(entry.name(), naming("attribute", entry.name(),
                                                     [&] { return context_.decoder.attribute(entry); }));
        continue;
      }
      check(call_ != nullptr, "attribute '{}' refers to that of a function, outside any", entry.name());
      const auto given = std::ranges::find(*call_, entry.ref_attr_name(), &Attributes::value_type::first);
      if (given != call_->end()) attributes.emplace_back(entry.name(), given->second);
    }
    return attributes;
  }

  void add_node(const onnx::NodeProto& proto) {
    if (++context_.node_count > kMaxNodes)
      refuse(OPCERT_UNSUPPORTED, "the model has more than {} nodes", kMaxNodes);
    const std::string label = fmt::format("{} node '{}'", proto.op_type(), proto.name());
    try {
      const std::string domain = domain_of(proto.domain());
      check(imports_.contains(domain), "the model does not import domain '{}'", domain);
      SourceNode node{caller_ + label, proto.op_type(), imports_.at(domain), attributes_of(proto)};
      for (const std::string& name : proto.input())
        node.inputs.push_back(name.empty() ? Edge{} : find_edge(name));
      for (const std::string& name : proto.output()) node.wanted.push_back(!name.empty());

      const Edges outputs = lower_node(proto, domain, node);
      check(proto.output_size() >= 1 && proto.output_size() <= std::ssize(outputs),
            "it has {} outputs, but gives {}", proto.output_size(), outputs.size());
      for (int i = 0; i < proto.output_size(); ++i) {
        if (!node.wanted[i]) continue;
        check(outputs[i].present(), "it has no output {} here", i);
        define(proto.output(i), outputs[i]);
      }
    } catch (const Refusal& refusal) {
      throw refusal.within(label);
    }
  }

  Edges lower_node(const onnx::NodeProto& proto, const std::string& domain, const SourceNode& node) {
    const std::string key = plugin_key(domain, node.opset, node.op_type);
    if (const Plugin* plugin = find_plugin(key)) {
      NodeParser parser(node, builder_, *this);
      Edges outputs = (*plugin)(parser);
      parser.finish();
      return outputs;
    }
    for (const onnx::FunctionProto& function : context_.model.functions()) {
      if (function.name() == node.op_type && domain_of(function.domain()) == domain &&
          function.overload() == proto.overload())
        return inline_function(function, node);
    }
    refuse(OPCERT_UNSUPPORTED, "there is no plugin for {}", key);
  }

  Edges inline_function(const onnx::FunctionProto& function, const SourceNode& node) {
    check(std::ssize(node.inputs) <= function.input_size(), "it has {} inputs, but takes at most {}",
          node.inputs.size(), function.input_size());
    // The first of a name is the one that counts, so the defaults come last.
    Attributes attributes = node.attributes;
    for (const auto& fallback : function.attribute_proto())
      attributes.emplace_back(fallback.name(), context_.decoder.attribute(fallback));
    Scope callee(*this, builder_);
    callee.imports_ = imports_of(function, imports_);
    callee.call_ = &attributes;
    callee.caller_ = node.label + ": ";
    for (int i = 0; i < function.input_size(); ++i)
      callee.define(function.input(i), i < std::ssize(node.inputs) ? node.inputs[i] : Edge{});
    for (const auto& inner : function.node()) callee.add_node(inner);
    Edges outputs;
    for (const std::string& name : function.output())
      outputs.push_back(callee.defines(name) ? callee.find_edge(name) : Edge{});
    return outputs;
  }

  Edges lower_standard_body(const SourceNode& node) override {
    onnx::FunctionProto body = standard_body(node);
    body.clear_attribute_proto();
    return inline_function(body, node);
  }

  Body lower_subgraph(const onnx::GraphProto& graph, const std::vector<ValueType>& inputs) override {
    check(graph.input_size() == std::ssize(inputs), "it has {} inputs, not {}", graph.input_size(),
          inputs.size());
    GraphBuilder builder(builder_.backend());
    Scope inner(*this, builder);
    inner.outer_ = this;
    inner.call_ = call_;
    for (int i = 0; i < graph.input_size(); ++i) {
      const ValueType declared = decode_type(graph.input(i).type()).value_or(inputs[i]);
      // Only whether it is an optional may differ, as in ONNX's own example of a loop.
      if (declared.type != inputs[i].type || declared.is_sequence != inputs[i].is_sequence)
        refuse(OPCERT_INVALID, "input '{}' is declared {}, but is {}", graph.input(i).name(), declared.text(),
               inputs[i].text());
      inner.define(graph.input(i).name(), builder.add_input(declared));
    }
    inner.add_initializers(graph);
    Body body{std::make_shared<const Graph>(inner.lower_nodes(graph)), builder.captured()};
    for (const auto& output : graph.output()) body.output_dims.push_back(fixed_dims(output.type()));
    return body;
  }

  Tensor string_tensor(Dims dims, const std::vector<std::string>& texts) override {
    return context_.decoder.tensor(std::move(dims), texts);
  }

  ModelContext& context_;
  GraphBuilder& builder_;
  OpsetImports imports_;
  int depth_ = 0;
  // The graph around a subgraph.
  Scope* outer_ = nullptr;
  // Inside a function: the attributes of the node that called it, and how messages name that node.
  const Attributes* call_ = nullptr;
  std::string caller_;
  std::unordered_map<std::string, Edge> edges_;
};

}  // namespace

LoweredModel parse_model(const void* proto, size_t size, Backend& backend) {
  onnx::ModelProto model;
  check(proto != nullptr && size <= INT_MAX && model.ParseFromArray(proto, static_cast<int>(size)) &&
            model.has_graph(),
        "the message is not an ONNX model");
  LoweredModel lowered;
  ModelContext context{model, {backend, lowered.strings}};
  GraphBuilder builder(backend);
  Scope scope(context, builder);
  scope.add_initializers(model.graph());
  // Old models list their initializers as inputs too.
  std::vector<const onnx::ValueInfoProto*> inputs;
  for (const auto& input : model.graph().input()) {
    if (!scope.defines(input.name())) inputs.push_back(&input);
  }
  for (const onnx::ValueInfoProto* input : inputs) {
    const std::optional<ValueType> type = decode_type(input->type());
    if (!type) refuse(OPCERT_UNSUPPORTED, "input '{}' is not of a type that the device has", input->name());
    scope.define(input->name(), builder.add_input(*type));
    lowered.input_dims.push_back(fixed_dims(input->type()));
  }
  lowered.graph = scope.lower_nodes(model.graph());
  return lowered;
}

}  // namespace npu
