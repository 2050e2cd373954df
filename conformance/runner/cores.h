#pragma once

#include <cstddef>

namespace opcert {

// Those that this process may run on.
size_t usable_cores();

// Confines this process, and the workers that it starts, to that many of them. Throws InputError.
void keep_to_cores(size_t count);

}  // namespace opcert
