#include "conformance/runner/cores.h"

#include <sched.h>

#include "reference/values/errors.h"

namespace opcert {

size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void keep_to_cores(size_t count) {
  if (count > usable_cores())
    raise<InputError>("--threads is {}, but the cores that opcert may use are {}", count, usable_cores());
  cpu_set_t cores;
  bool is_confined = sched_getaffinity(0, sizeof(cores), &cores) == 0;
  // The first ones get most interrupts.
  for (int core = 0; is_confined && static_cast<size_t>(CPU_COUNT(&cores)) > count; ++core)
    CPU_CLR(core, &cores);
  is_confined = is_confined && sched_setaffinity(0, sizeof(cores), &cores) == 0;
  if (!is_confined)
    raise<InputError>("--threads: cannot choose cores: {}", std::generic_category().message(errno));
}

}  // namespace opcert
