// All the kernels, for one instruction set. The build compiles this file once for each value of
// REGISTER_BYTES, each time into a namespace of its own.
//
// The instruction set is switched on by a pragma, and not by a compiler flag. A flag would also
// apply to the standard library's inline functions, of which the linker keeps one copy, and so
// could put AVX-512 instructions into the portable kernels. For the same reason every library
// header is included by arrays.hpp, ahead of the pragma.

#include "arrays.hpp"

#if REGISTER_BYTES == 64
#define INSTRUCTION_SET avx512
#define FEATURES "avx512f,avx512vl,avx512dq,avx512bw"
#elif REGISTER_BYTES == 32
#define INSTRUCTION_SET avx2
#define FEATURES "avx2"
#else
#define INSTRUCTION_SET portable
#endif

#define PRAGMA_TEXT(text) _Pragma(#text)
#define PRAGMA(text) PRAGMA_TEXT(text)
#if defined(FEATURES) && defined(__clang__)
PRAGMA(clang attribute push(__attribute__((target(FEATURES))), apply_to = function))
#elif defined(FEATURES)
#pragma GCC push_options
PRAGMA(GCC target(FEATURES))
#endif

namespace INSTRUCTION_SET {

#include "batched_likelihood.hpp"
#include "feature_dicts.hpp"
#include "frank_wolfe.hpp"
#include "inference.hpp"
#include "likelihood.hpp"
#include "potentials.hpp"
#include "sparse.hpp"
#include "svm.hpp"
#include "trees.hpp"
#include "vectors.hpp"
#include "windows.hpp"

// Each submodule is named after its header. The pipeline's keys rely on that.
void bind(nb::module_ module) {
    bind_batched_likelihood(module.def_submodule("batched_likelihood"));
    bind_feature_dicts(module.def_submodule("feature_dicts"));
    bind_frank_wolfe(module.def_submodule("frank_wolfe"));
    bind_inference(module.def_submodule("inference"));
    bind_likelihood(module.def_submodule("likelihood"));
    bind_potentials(module.def_submodule("potentials"));
    bind_sparse(module.def_submodule("sparse"));
    bind_svm(module.def_submodule("svm"));
    bind_trees(module.def_submodule("trees"));
    bind_vectors(module.def_submodule("vectors"));
    bind_windows(module.def_submodule("windows"));
}

}  // namespace INSTRUCTION_SET

#if defined(FEATURES) && defined(__clang__)
#pragma clang attribute pop
#elif defined(FEATURES)
#pragma GCC pop_options
#endif
