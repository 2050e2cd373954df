#pragma once

#include "device/preload/entry_syntax.h"

// How an operator's shapes depend on each other.
namespace npu::preload {

using Shapes = std::vector<Shape>;

// It sees only whole shapes, as many as the operator takes, and inputs of a rank that it takes.
using ShapeRule = void (*)(const Shapes& inputs, const Shapes& outputs, Complaints& complaints);

// Images are HW, HWC or NHWC. The width follows the height.
inline size_t height_axis(size_t rank) { return rank == 4 ? 1 : 0; }

void same_shapes(const Shapes& inputs, const Shapes& outputs, Complaints& complaints);
void split_channels(const Shapes& inputs, const Shapes& outputs, Complaints& complaints);
void merged_channels(const Shapes& inputs, const Shapes& outputs, Complaints& complaints);
void stacked_along_width(const Shapes& inputs, const Shapes& outputs, Complaints& complaints);
void stacked_along_height(const Shapes& inputs, const Shapes& outputs, Complaints& complaints);
void tiled(const Shapes& inputs, const Shapes& outputs, Complaints& complaints);
void permuted(const Shapes& inputs, const Shapes& outputs, Complaints& complaints);
void rotated(const Shapes& inputs, const Shapes& outputs, Complaints& complaints);
void reduced(const Shapes& inputs, const Shapes& outputs, Complaints& complaints);

}  // namespace npu::preload
