#pragma once

#include "device/cuda/backend/stream.h"
#include "device/kernels/conversion/cast.h"
#include "device/kernels/elementwise/division.h"
#include "device/kernels/elementwise/elementwise_arguments.h"
#include "device/kernels/image/index_gather.h"
#include "device/kernels/image/roi_align.h"

// Each of these picks a kernel for a launcher's arguments and enqueues it, or declines them.
namespace npu::cuda {

void enqueue(Stream& stream, const BinaryArguments& args);
void enqueue(Stream& stream, const CastArguments& args);
void enqueue(Stream& stream, const DivideArguments& args);
void enqueue(Stream& stream, const IndexGatherArguments& args);
void enqueue(Stream& stream, const RoiAlignArguments& args);

}  // namespace npu::cuda
