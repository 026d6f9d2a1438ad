// The arrays that kernels work on, and how they pass between NumPy and C++.
//
// An array that a kernel writes must have the right type and layout, and one that it only reads is
// converted to them. Its size and the indices in it are Python's to
// validate, before it calls a kernel.

#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

namespace nb = nanobind;

using Index = int64_t;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

constexpr double INF = std::numeric_limits<double>::infinity();
constexpr Index CACHE_LINE = 64;

// A view of a contiguous one-dimensional array.
template <class T>
struct Vector {
    T* data = nullptr;
    Index size = 0;

    T& operator[](Index i) const { return data[i]; }
    T* begin() const { return data; }
    T* end() const { return data + size; }
    operator Vector<const T>() const { return {data, size}; }
    Vector slice(Index start, Index end) const { return {data + start, end - start}; }
};

// A view of a contiguous two-dimensional array, stored by rows.
template <class T>
struct Matrix {
    T* data = nullptr;
    Index rows = 0, columns = 0;

    T* operator[](Index row) const { return data + row * columns; }
    Index size() const { return rows * columns; }
    T* begin() const { return data; }
    T* end() const { return data + size(); }
    Matrix slice(Index start, Index end) const { return {(*this)[start], end - start, columns}; }
    void fill(T value) const { std::fill(begin(), end(), value); }
};

// A matrix that owns its memory, starts at zero, and is aligned to a cache line.
template <class T>
class Table : public Matrix<T> {
public:
    Table(Index rows, Index columns)
        : memory_(PyMem_RawCalloc(size_t(rows * columns) * sizeof(T) + CACHE_LINE, 1)) {
        if (!memory_) throw std::bad_alloc();
        size_t skip = -reinterpret_cast<uintptr_t>(memory_.get()) % CACHE_LINE;
        this->data = reinterpret_cast<T*>(static_cast<char*>(memory_.get()) + skip);
        this->rows = rows;
        this->columns = columns;
    }

    static Table copy_of(const Matrix<T>& source) {
        Table copy(source.rows, source.columns);
        std::copy(source.begin(), source.end(), copy.data);
        return copy;
    }

    // Hand the memory over to a NumPy array. This needs the GIL.
    nb::ndarray<nb::numpy, T> release() {
        nb::capsule owner(memory_.get(), [](void* memory) noexcept { PyMem_RawFree(memory); });
        memory_.release();
        return {this->data, {size_t(this->rows), size_t(this->columns)}, owner};
    }

private:
    struct Free {
        void operator()(void* memory) const { PyMem_RawFree(memory); }
    };
    std::unique_ptr<void, Free> memory_;
};

// Move a vector into a NumPy array. This needs the GIL.
template <class T>
nb::ndarray<nb::numpy, T> to_numpy(std::vector<T>&& values) {
    values.reserve(1);  // so that even an empty array has an address
    auto* moved = new std::vector<T>(std::move(values));
    nb::capsule owner(moved, [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
    return {moved->data(), {moved->size()}, owner};
}

// A struct that derives from Record is filled from the attributes of a Python object, such as a
// named tuple. Its method `bool read(const Fields&)` says which. It keeps no reference to
// the arrays, so each must be a stored attribute, and not one that a property makes anew.
struct Record {};

struct Fields {
    nb::handle object;
    uint32_t flags;
    nb::detail::cleanup_list* cleanup;

    template <class T>
    bool operator()(const char* name, T& field) const {
        nb::detail::make_caster<T> caster;
        if (!caster.from_python(nb::getattr(object, name, nb::none()), flags, cleanup))
            return false;
        field = caster.value;
        return true;
    }
};

// nanobind's type casters, which let a kernel take views and records as its arguments.
namespace nanobind::detail {

// An array that is only read may be converted to the right type. One that is written never is.
template <class T, size_t Rank>
struct array_caster : make_caster<ndarray<T, ndim<Rank>, c_contig, device::cpu>> {
    bool import(handle source, uint32_t flags, cleanup_list* cleanup) noexcept {
        return this->from_python(source, std::is_const_v<T> ? flags : 0, cleanup);
    }
};

template <class T>
struct type_caster<Vector<T>> {
    NB_TYPE_CASTER(Vector<T>, (array_caster<T, 1>::Name))

    bool from_python(handle source, uint32_t flags, cleanup_list* cleanup) noexcept {
        array_caster<T, 1> array;
        if (!array.import(source, flags, cleanup)) return false;
        value = {array.value.data(), Index(array.value.shape(0))};
        return true;
    }
};

template <class T>
struct type_caster<Matrix<T>> {
    NB_TYPE_CASTER(Matrix<T>, (array_caster<T, 2>::Name))

    bool from_python(handle source, uint32_t flags, cleanup_list* cleanup) noexcept {
        array_caster<T, 2> array;
        if (!array.import(source, flags, cleanup)) return false;
        value = {array.value.data(), Index(array.value.shape(0)), Index(array.value.shape(1))};
        return true;
    }
};

template <class T>
struct type_caster<T, enable_if_t<std::is_base_of_v<Record, T>>> {
    NB_TYPE_CASTER(T, const_name("object"))

    bool from_python(handle source, uint32_t flags, cleanup_list* cleanup) noexcept {
        return value.read(Fields{source, flags, cleanup});
    }
};

}  // namespace nanobind::detail
