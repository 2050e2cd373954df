#pragma once

#include "conformance/bench/workloads/workload.h"

namespace opcert {

// ResNet-50 v1.5 with drawn weights, as exporters write it: each batch normalisation is part of its Conv.
void resnet50(WorkloadDraft& draft);

// The reference's own result, which takes it minutes, with a tolerance for the profile's narrowest format.
Expected resnet50_logits(const Profile& profile);

}  // namespace opcert
