// Lanes<T, N> is a short vector of N floats or doubles that a kernel holds in registers.
//
// A row over labels is too short for the compiler's own vectoriser, whose main loop it would never
// enter. So kernels load a row's lanes, combine them with the arithmetic operators, and store them.
// N is the same on every processor, and only the number of registers that hold the lanes differs.
// The order of every sum is therefore fixed, and all instruction sets give the same bits.

#pragma once

// Rows over labels are padded to a multiple of LANES; `chain/padding.py` has the same constants.
constexpr int LANES = 32;
constexpr int HALF_LANES = 16;
constexpr int NARROW_LANES = 8;  // for few labels, where most of 32 lanes would be padding

inline Index padded(Index length, Index lanes = LANES) {
    return (length + lanes - 1) / lanes * lanes;
}

#define INLINE inline __attribute__((always_inline))

template <class T, int Width>
struct Native {
    typedef T Register __attribute__((vector_size(Width * sizeof(T))));
    typedef T Unaligned
        __attribute__((vector_size(Width * sizeof(T)), aligned(sizeof(T)), may_alias));
};

template <class T, int N = LANES>
struct Lanes {
    static constexpr int WIDTH = std::min<int>(N, REGISTER_BYTES / sizeof(T));
    static constexpr int REGISTERS = N / WIDTH;
    using Scalar = T;
    using Register = typename Native<T, WIDTH>::Register;

    Register part[REGISTERS];

#define FOR_EACH_REGISTER _Pragma("GCC unroll 16") for (int r = 0; r < REGISTERS; r++)

    Lanes() = default;

    // The same value in every lane. This conversion lets a scalar stand on either side of an
    // operator.
    INLINE Lanes(T value) { FOR_EACH_REGISTER part[r] = value - Register{}; }

    template <class Stored>
    static INLINE Lanes load(const Stored* source) {
        auto* registers =
            reinterpret_cast<const typename Native<Stored, WIDTH>::Unaligned*>(source);
        Lanes lanes;
        FOR_EACH_REGISTER lanes.part[r] = __builtin_convertvector(registers[r], Register);
        return lanes;
    }

    template <class Stored>
    INLINE void store(Stored* target) const {
        using Converted = typename Native<Stored, WIDTH>::Register;
        auto* registers = reinterpret_cast<typename Native<Stored, WIDTH>::Unaligned*>(target);
        FOR_EACH_REGISTER registers[r] = __builtin_convertvector(part[r], Converted);
    }

#define LANEWISE(name, expression)                         \
    INLINE Lanes name(const Lanes& other) const {          \
        Lanes result;                                      \
        FOR_EACH_REGISTER {                                \
            const Register a = part[r], b = other.part[r]; \
            result.part[r] = expression;                   \
        }                                                  \
        return result;                                     \
    }
    LANEWISE(operator+, a + b)
    LANEWISE(operator-, a - b)
    LANEWISE(operator*, a* b)
    LANEWISE(operator/, a / b)
    LANEWISE(max, a > b ? a : b)
    LANEWISE(zero_below, a < b ? Register{} : a)
#undef LANEWISE

    // Where `other` is greater, take its value, and write `tag` to that lane of `tags`.
    INLINE void raise_to(const Lanes& other, const Lanes& tag, Lanes& tags) {
        FOR_EACH_REGISTER tags.part[r] = other.part[r] > part[r] ? tag.part[r] : tags.part[r];
        *this = other.max(*this);
    }

    INLINE Lanes abs() const { return max(*this * T(-1)); }

    // Reductions combine the lower half of the lanes with the upper half, until one is left.
    INLINE Lanes<T, N / 2> folded() const { return half(0) + half(1); }

    INLINE T sum() const {
        if constexpr (N == 2) return part[0][0] + part[0][1];
        else return folded().sum();
    }

    INLINE T largest() const {
        if constexpr (N == 2) return part[0][0] > part[0][1] ? part[0][0] : part[0][1];
        else return half(0).max(half(1)).largest();
    }

    // e^x for doubles below 700, as 2^n e^r with |r| <= ln(2) / 2. It is 0 below -700.
    INLINE Lanes exp() const {
        constexpr double LN2 = 0.6931471805599453;
        // Adding this rounds a double to an integer n, and leaves n + 1023 in its lowest bits.
        constexpr double ROUNDER = 0x1.8p52 + 1023;
        constexpr double TAYLOR[] = {1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320,
                                     1. / 5040,     1. / 720,     1. / 120,    1. / 24,
                                     1. / 6,        1. / 2,       1.,          1.};
        using Bits = typename Native<uint64_t, WIDTH>::Register;
        const Lanes x = max(-705.0), rounded = x * (1 / LN2) + ROUNDER;
        const Lanes remainder = x - (rounded - ROUNDER) * LN2;
        Lanes series = TAYLOR[0], power_of_two;
#pragma GCC unroll 11
        for (int i = 1; i < 12; i++) series = series * remainder + TAYLOR[i];
        FOR_EACH_REGISTER power_of_two.part[r] = (Register)((Bits)rounded.part[r] << 52);
        return (series * power_of_two).zero_below(1e-304);
    }

private:
    INLINE Lanes<T, N / 2> half(int which) const {
        Lanes<T, N / 2> result;
        if constexpr (REGISTERS > 1) {
#pragma GCC unroll 8
            for (int r = 0; r < REGISTERS / 2; r++)
                result.part[r] = part[which * REGISTERS / 2 + r];
        } else {
            const Register whole = part[0];
            std::memcpy(result.part, reinterpret_cast<const char*>(&whole) + which * sizeof result,
                        sizeof result);
        }
        return result;
    }
#undef FOR_EACH_REGISTER
};
