// Where clang and nvcc read the same class differently.
struct Standard { char tag; alignas(16) union { int i; float f; }; };
struct Nested { char tag; alignas(8) struct { int i; float f; }; char end; };
struct Gnu { char tag; __attribute__((aligned(16))) union { int i; float f; }; };
extern "C" __global__ void anonymous(Standard a, Nested b, Gnu c) {}

struct Defaulted { explicit Defaulted() = default; int i; char c; };
struct Deleted { explicit Deleted(int) = delete; Deleted() = default; int i; char c; };
struct OnDefaulted : Defaulted { char tail; };
struct OnDeleted : Deleted { char tail; };
extern "C" __global__ void explicit_bases(OnDefaulted a, OnDeleted b) {}
