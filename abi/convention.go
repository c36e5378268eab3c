package abi

// Placement says who decides where each argument goes.
type Placement uint8

// The placements.
const (
	ByDriver        Placement = iota // the driver copies the parameter's size from each argument's address
	InOneBuffer                      // the caller packs one buffer, so one wrong size moves all that follows
	InHostRegisters                  // the host's C ABI
	InDeviceParams                   // two PTX headers, joined by a linker
	Converted                        // the launcher converts scalars to a declared signature, and passes arrays as they are
)

// Severity is how much a difference matters.
type Severity uint8

// The severities, in rising order.
const (
	Harmless Severity = iota // the library's ordinary, working idiom
	Warning                  // the sides disagree, and it works by luck or for some values
	Error                    // wrong bits, a failed link or a crash whenever it is reached
)

func (s Severity) String() string {
	return [...]string{Harmless: "off", Warning: "warning", Error: "error"}[s]
}

// A Convention is all that tells one way of calling from another.
type Convention struct {
	Name      string
	Placement Placement

	// Wider is the severity of an integer wider than its parameter, of which the low bytes are read.
	Wider Severity
	// Extends is set where the bytes after a narrow integer are filled in, so that most values survive.
	Extends bool
	// UntypedBytes is set where a buffer of bytes is the usual way to pass storage of any type.
	UntypedBytes bool
	// Surplus is the severity of an argument too many.
	Surplus Severity
	// OnSurplus and OnMissing say what happens with an argument too many or too few.
	OnSurplus, OnMissing string
}

const (
	surplusIgnored = "The surplus is ignored."
	readsPastList  = "The driver reads past the end of the argument list, so the launch crashes, fails or gets garbage."
	invalidValue   = "The launch fails with CUDA_ERROR_INVALID_VALUE."
	staleRegister  = "The function reads whatever its register or stack slot happens to hold."
)

// The conventions of the libraries and linkers that abilsp knows.
var (
	CuPy = &Convention{Name: "CuPy", Extends: true, Surplus: Warning, OnSurplus: surplusIgnored,
		OnMissing: "The driver reads past the end of the argument list, and Python dies with a segmentation fault."}
	CudaCore     = &Convention{Name: "cuda.core", Surplus: Warning, OnSurplus: surplusIgnored, OnMissing: invalidValue}
	CudaBindings = &Convention{Name: "cuda.bindings", Surplus: Warning, OnSurplus: surplusIgnored, OnMissing: invalidValue}
	PyCUDA       = &Convention{Name: "PyCUDA", Placement: InOneBuffer, Wider: Error, Surplus: Error,
		OnSurplus: `The launch fails with "too many resources requested for launch".`,
		OnMissing: "There is no error: the parameters left over read 0."}
	NumbaLaunch = &Convention{Name: "Numba", Placement: Converted, Surplus: Warning, OnSurplus: surplusIgnored, OnMissing: readsPastList}
	Ctypes      = hostCall("ctypes", true)

	Cudarc       = rustLauncher("cudarc")
	Cust         = rustLauncher("cust")
	DriverLaunch = rustLauncher("cuLaunchKernel")
	OxideLaunch  = rustLauncher("cuda-oxide")
	RustExtern   = hostCall("Rust", false)

	DeviceLink = &Convention{Name: "the caller", Placement: InDeviceParams, Wider: Warning, Extends: true, UntypedBytes: true, Surplus: Error}
	KernelLink = &Convention{Name: "the caller", Wider: Warning, UntypedBytes: true, Surplus: Warning,
		OnSurplus: surplusIgnored, OnMissing: readsPastList}
)

func rustLauncher(name string) *Convention {
	return &Convention{Name: name, Wider: Warning, UntypedBytes: true,
		Surplus: Warning, OnSurplus: surplusIgnored, OnMissing: readsPastList}
}

func hostCall(name string, extends bool) *Convention {
	return &Convention{Name: name, Placement: InHostRegisters, Wider: Warning, Extends: extends, UntypedBytes: true,
		Surplus: Warning, OnSurplus: surplusIgnored, OnMissing: staleRegister}
}
