# Builds the extension `svmcrf.kernels._compiled`. `hatch_build.py` runs this during `pip install`.
cmake_minimum_required(VERSION 3.18)
project(svmcrf_kernels LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

# Without contraction, a * b + c is rounded twice on every processor, and so gives the same bits.
# No kernel reads errno or floating-point exceptions, and saying so lets plain loops vectorise.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)

nanobind_add_module(_compiled NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS module.cpp)

# The kernels are compiled once for each width of vector register, in bytes.
set(widths 16)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND widths 32 64)
  target_compile_definitions(_compiled PRIVATE HAS_X86_KERNELS)
endif()
foreach(width IN LISTS widths)
  add_library(kernels_${width} OBJECT instruction_set.cpp)
  target_compile_definitions(kernels_${width} PRIVATE REGISTER_BYTES=${width})
  target_link_libraries(kernels_${width} PRIVATE "$<TARGET_PROPERTY:_compiled,LINK_LIBRARIES>")
  set_target_properties(kernels_${width} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(_compiled PRIVATE $<TARGET_OBJECTS:kernels_${width}>)
  add_dependencies(_compiled kernels_${width})
endforeach()

# The binary records the hash of each source file, and `__init__.py` compares them on import.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} [a-z]*.[ch]pp CMakeLists.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
foreach(source IN LISTS sources)
  file(SHA256 ${PROJECT_SOURCE_DIR}/${source} hash)
  string(APPEND hashes "${source}=${hash},")
endforeach()
set_property(SOURCE module.cpp PROPERTY COMPILE_DEFINITIONS SOURCE_HASHES="${hashes}")
