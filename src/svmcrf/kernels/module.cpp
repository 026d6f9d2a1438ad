// The extension's entry point. It offers the kernels of each instruction set that this processor
// can run, and `__init__.py` chooses among them.

#include <nanobind/nanobind.h>

namespace nb = nanobind;

// Each is defined by one compilation of instruction_set.cpp.
namespace portable {
void bind(nb::module_ module);
}
namespace avx2 {
void bind(nb::module_ module);
}
namespace avx512 {
void bind(nb::module_ module);
}

NB_MODULE(_compiled, module) {
    nb::list supported;  // from the slowest to the fastest
    auto offer = [&](const char* name, void (*bind)(nb::module_)) {
        bind(module.def_submodule(name));
        supported.append(name);
    };
    offer("portable", portable::bind);
#ifdef HAS_X86_KERNELS
    if (__builtin_cpu_supports("avx2")) {
        offer("avx2", avx2::bind);
        if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
            __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
            offer("avx512", avx512::bind);
    }
#endif
    module.attr("instruction_sets") = supported;
    module.attr("source_hashes") = SOURCE_HASHES;
}
