// Reading feature dicts by CRFsuite's conventions, through Python's public C API.
//
// With = as the separator, {"a": 2, "b": "x", "c": {"d": True}, "e": ["f"]} has the attribute a
// with the value 2, and the attributes b=x, c=d and e=f with the value 1. A loop in Python over the
// entries would take longer than all the rest of tagging.

#pragma once

#include "potentials.hpp"

// Names, numbered in the order in which they were added, in a hash table with open addressing.
class NameTable {
public:
    Index size() const { return bounds_.size() - 1; }
    std::string_view name(Index number) const {
        return {&text_[bounds_[number]], bounds_[number + 1] - bounds_[number]};
    }

    // The name's number, or -1.
    int32_t find(std::string_view name) const { return slots_[probe(name, hash(name))].number; }

    // The name's number, which is the next one if the name is new.
    int32_t add(std::string_view name) {
        const uint32_t code = hash(name);
        Slot& slot = slots_[probe(name, code)];
        if (slot.number >= 0) return slot.number;
        slot = {code, int32_t(size())};
        text_ += name;
        bounds_.push_back(text_.size());
        if (size_t(2 * size()) > slots_.size()) grow();
        return size() - 1;
    }

private:
    struct Slot {
        uint32_t code = 0;
        int32_t number = -1;  // -1 marks a free slot
    };

    static uint32_t hash(std::string_view name) { return std::hash<std::string_view>()(name); }

    // The slot that holds the name, or else the free one where it belongs.
    size_t probe(std::string_view wanted, uint32_t code) const {
        for (size_t i = code;; i++) {
            const Slot& slot = slots_[i &= slots_.size() - 1];
            if (slot.number < 0 || (slot.code == code && name(slot.number) == wanted)) return i;
        }
    }

    void grow() {
        const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
        for (const Slot& slot : old)
            if (slot.number >= 0) slots_[probe(name(slot.number), slot.code)] = slot;
    }

    std::vector<Slot> slots_ = std::vector<Slot>(16);  // their number is a power of 2
    std::string text_;
    std::vector<size_t> bounds_ = {0};
};

// How dicts are read. `tagging/feature_dicts.py` builds it and describes its fields.
struct Conventions : Record {
    std::string separator;
    nb::object number_types, plain_item, plain_key, plain_value, refuse_nesting;

    bool read(const Fields& field) {
        return field("separator", separator) && field("number_types", number_types) &&
               field("plain_item", plain_item) && field("plain_key", plain_key) &&
               field("plain_value", plain_value) && field("refuse_nesting", refuse_nesting);
    }
};

// Walks items, and calls `found(name, value)` for each attribute.
//
// It knows dicts, lists, tuples, strings and numbers. Any other object goes to a function in
// Python, which gives one of those in its place or raises an error. That function could change what
// is being read, so the reader holds a reference to each object for as long as it needs it.
template <class Found>
class ItemReader {
public:
    ItemReader(const Conventions& conventions, bool with_zeros, Found found)
        : conventions_(conventions), with_zeros_(with_zeros), found_(found) {}

    void read(nb::handle item) {
        if (is_container(item)) read_container(item, 0, 0);
        else read_container(conventions_.plain_item(item), 0, 0);
    }

private:
    static constexpr int MOST_LEVELS = 100;

    static bool is_container(nb::handle object) {
        return PyDict_Check(object.ptr()) || PyList_Check(object.ptr()) ||
               PyTuple_Check(object.ptr());
    }

    // The UTF-8 text of a string. Its data is null for another object, or a string that has no
    // UTF-8.
    static std::string_view utf8(nb::handle object) {
        if (!PyUnicode_Check(object.ptr())) return {};
        Py_ssize_t size;
        const char* text = PyUnicode_AsUTF8AndSize(object.ptr(), &size);
        if (text) return {text, size_t(size)};
        PyErr_Clear();
        return {};
    }

    // Write text into the name from position `at` on, and return the name's new length.
    size_t write(size_t at, std::string_view text) {
        if (name_.size() <= at + text.size()) name_.resize(2 * (at + text.size()) + 1);
        std::memcpy(&name_[at], text.data(), text.size());
        return at + text.size();
    }

    size_t write_separator(size_t at) {
        name_[at] = conventions_.separator[0];  // `write` leaves room for it
        return at + 1;
    }

    // The first `prefix` characters of the name are those of the dicts around this container.
    void read_container(nb::handle container, size_t prefix, int level) {
        if (level > MOST_LEVELS) conventions_.refuse_nesting();
        if (PyDict_Check(container.ptr())) {
            PyObject *key, *value;
            for (Py_ssize_t position = 0; PyDict_Next(container.ptr(), &position, &key, &value);)
                read_entry(nb::borrow(key), nb::borrow(value), prefix, level);
        } else {
            for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(container.ptr()); i++)
                read_entry(nb::borrow(PySequence_Fast_GET_ITEM(container.ptr(), i)), Py_True,
                           prefix, level);
        }
    }

    void read_entry(nb::handle key, nb::handle value, size_t prefix, int level) {
        if (value.is(Py_False) && !with_zeros_ && PyUnicode_Check(key.ptr()))
            return;  // the commonest entry
        const std::string_view text = utf8(key);
        if (text.data()) read_value(value, write(prefix, text), level);
        else read_entry(conventions_.plain_key(key), value, prefix, level);
    }

    // The name so far has this `length`.
    void read_value(nb::handle value, size_t length, int level) {
        double number;
        if (const std::string_view text = utf8(value); text.data()) {
            length = write(write_separator(length), text);
            found_(std::string_view(name_.data(), length), 1.0);
        } else if (is_container(value)) {
            read_container(value, write_separator(length), level + 1);
        } else if (as_number(value, number)) {
            if (number != 0 || with_zeros_) found_(std::string_view(name_.data(), length), number);
        } else {
            read_value(conventions_.plain_value(nb::str(name_.data(), length), value), length,
                       level);
        }
    }

    bool as_number(nb::handle value, double& number) const {
        if (PyBool_Check(value.ptr())) {
            number = value.is(Py_True);
            return true;
        }
        if (!PyFloat_Check(value.ptr()) && !nb::isinstance(value, conventions_.number_types))
            return false;
        number = PyFloat_AsDouble(value.ptr());
        if (number != -1 || !PyErr_Occurred()) return true;
        PyErr_Clear();
        return false;
    }

    const Conventions& conventions_;
    const bool with_zeros_;
    Found found_;
    std::string name_;
};

// A matrix in compressed sparse rows, which grows as items are read.
template <class Column, class Real>
struct GrowingRows {
    std::vector<int64_t> starts = {0};
    std::vector<Column> columns;
    std::vector<Real> values;

    void add(Column column, double value) {
        columns.push_back(column);
        values.push_back(value);
    }
    void end_row() { starts.push_back(columns.size()); }
};

// The attributes of a model or a training set, each with its column.
class AttributeIndex {
public:
    AttributeIndex(const Conventions& conventions, nb::iterable names) : conventions_(conventions) {
        for (nb::handle name : names) {
            Py_ssize_t size;
            const char* text = PyUnicode_AsUTF8AndSize(name.ptr(), &size);
            if (!text) throw nb::python_error();
            const Index column = table_.size();
            if (table_.add({text, size_t(size)}) != column)
                throw nb::value_error("an attribute is listed twice");
        }
    }

    nb::list names() const {
        nb::list names;
        for (Index i = 0; i < table_.size(); i++)
            names.append(nb::str(table_.name(i).data(), table_.name(i).size()));
        return names;
    }

    // Return the starts, columns and values of a row for each item. If `grow`, a new attribute gets
    // the next column and zeros are kept. Otherwise both are left out.
    nb::tuple rows(nb::list items, bool grow) {
        GrowingRows<int32_t, double> rows;
        ItemReader reader(conventions_, grow, [&](std::string_view name, double value) {
            const int32_t column = grow ? table_.add(name) : table_.find(name);
            if (column >= 0) rows.add(column, value);
        });
        for (size_t i = 0; i < items.size(); i++) {
            reader.read(nb::object(items[i]));
            rows.end_row();
        }
        return nb::make_tuple(to_numpy(std::move(rows.starts)), to_numpy(std::move(rows.columns)),
                              to_numpy(std::move(rows.values)));
    }

    const Conventions& conventions() const { return conventions_; }
    const NameTable& table() const { return table_; }

private:
    Conventions conventions_;
    NameTable table_;
};

// Computes the potentials of feature dicts under a linear model, in one call. Building a `Design`
// in Python would take longer than tagging a sentence does.
//
// The layout's source 0 is the constant, and its source 1 the attributes of the index.
template <class Real>
class DictPotentials {
public:
    DictPotentials(Vector<const Real> w, const Design<Real>& layout, const AttributeIndex& index)
        : w_(w), layout_(layout), index_(index) {}

    // Return the number of known attributes that the items have, and then their potentials.
    // Return None if a value is not finite as a float.
    nb::object operator()(nb::list items, Vector<const int64_t> offsets) const {
        const Index count = offsets[offsets.size - 1];
        GrowingRows<uint32_t, Real> rows;
        rows.starts.reserve(2 * count + 1);
        rows.columns.reserve(16 * count);
        rows.values.reserve(16 * count);
        for (Index i = 0; i < count; i++) {
            rows.add(0, 1);
            rows.end_row();
        }
        bool finite = true;
        ItemReader reader(index_.conventions(), false, [&](std::string_view name, double value) {
            const int32_t column = index_.table().find(name);
            if (column < 0) return;
            if (std::abs(value) <= std::numeric_limits<float>::max()) rows.add(column, value);
            else finite = false;
        });
        for (Index i = 0; i < count; i++) {
            reader.read(nb::object(items[i]));
            rows.end_row();
        }
        if (!finite) return nb::none();

        Design<Real> design = layout_;
        design.offsets = offsets;
        design.starts = {rows.starts.data(), Index(rows.starts.size())};
        design.columns = {rows.columns.data(), Index(rows.columns.size())};
        design.values = {rows.values.data(), Index(rows.values.size())};
        return nb::make_tuple(rows.columns.size() - count, all_potentials(w_, design));
    }

private:
    Vector<const Real> w_;
    Design<Real> layout_;
    const AttributeIndex& index_;
};

template <class Real>
void bind_dict_potentials(nb::module_ module, const char* name) {
    // It points into its three arguments, so it keeps them alive, and takes no converted copies.
    nb::class_<DictPotentials<Real>>(module, name)
        .def(nb::init<Vector<const Real>, const Design<Real>&, const AttributeIndex&>(),
             nb::arg().noconvert(), nb::arg().noconvert(), nb::arg(), nb::keep_alive<1, 2>(),
             nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>())
        .def("__call__", &DictPotentials<Real>::operator());
}

inline void bind_feature_dicts(nb::module_ module) {
    nb::class_<AttributeIndex>(module, "AttributeIndex")
        .def(nb::init<const Conventions&, nb::iterable>())
        .def("names", &AttributeIndex::names)
        .def("rows", &AttributeIndex::rows);
    bind_dict_potentials<float>(module, "DictPotentials32");
    bind_dict_potentials<double>(module, "DictPotentials64");
}
