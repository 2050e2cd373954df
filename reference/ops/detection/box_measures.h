#pragma once

#include <vector>

#include "reference/accuracy/number.h"

// The IoU family, on boxes whose corners carry error bounds.
namespace opcert {

// A box along one axis.
struct BoxSide {
  Number low;
  Number high;
  Number length;
};

struct MeasuredBox {
  BoxSide x;
  BoxSide y;

  // Finite, and surely of a positive size. No source says what any other box gives.
  bool is_proper() const;
};

enum class BoxLayout {
  rows_of_corners,     // [N, 4]: x1, y1, x2, y2
  columns_of_corners,  // [4, N]
  columns_of_centres,  // [4, N]: x, y, width, height
};

// Each number may be off by one step of the port's coordinate type: kernels scale boxes to keep float16 areas
// finite, or move their ends before they subtract. Refuses another shape, naming that input.
std::vector<MeasuredBox> measured_boxes(std::string_view name, const Expected& tensor, BoxLayout layout,
                                        const Arithmetic& arithmetic);

struct BoxAreas {
  Number box;
  Number truth;
  Number shared;

  Number united() const { return box + truth - shared; }
};

// With the boxes' sides lengthened by one margin, and the sides of their overlap by another.
BoxAreas areas_with_margins(const MeasuredBox& box, const MeasuredBox& truth, Real margin,
                            Real overlap_margin);

// Kernels guard their divisions with small numbers that no source fixes. The rest admit any up to 1e-6, added
// to each side and to each divisor.
Number intersection_over_union(const MeasuredBox& box, const MeasuredBox& truth);
Number intersection_over_truth(const MeasuredBox& box, const MeasuredBox& truth);

// Each of these takes its penalty off `ratio`, which is one of the two above.
Number generalized_iou(const MeasuredBox& box, const MeasuredBox& truth, const Number& ratio);
Number distance_iou(const MeasuredBox& box, const MeasuredBox& truth, const Number& ratio);
Number complete_iou(const MeasuredBox& box, const MeasuredBox& truth, const Number& ratio);

// atan(width / height) of `truth`, less that of `box`.
Number aspect_difference(const MeasuredBox& box, const MeasuredBox& truth);

}  // namespace opcert
