// Attributes and defaulted constructors whose effect on a layout differs by compiler.
using Wide = int __attribute__((aligned(16)));
struct Aliased { char tag; Wide value; };
struct Inner { char tag; struct { char kind; int count; } __attribute__((packed)) first, second; };

struct CopyOnly { int count; char kind; CopyOnly(const CopyOnly&) = default; };
struct AlsoDefault { int count; char kind; AlsoDefault(const AlsoDefault&) = default; AlsoDefault() = default; };
struct InPadding : CopyOnly { char more; };
struct AfterPadding : AlsoDefault { char more; };

extern "C" __global__ void attributed(Aliased, Inner) {}
extern "C" __global__ void derived(InPadding, AfterPadding) {}
